"""Zero-phase filters, changes of rate, inverse and cross spectra and cosine transforms, on longer signals than the sweep's."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from against_numpy import assert_close, sample
from counting import spending

import treadle as td


def compare(call, x, device="interpreter", epsilons=64):
    ours, theirs = (
        eval(call, {"sp": sp, "np": np, "x": own}) for sp, own in [(td, td.asarray(x, device=device)), (scipy, x)]
    )
    assert ours.dtype == theirs.dtype, call
    assert_close(ours, theirs, epsilons, call)


@pytest.mark.parametrize(
    "call",
    [
        "sp.signal.sosfiltfilt(sp.signal.butter(3, 0.2, output='sos'), x)",
        "sp.signal.resample_poly(x, 3, 7, axis=1)",
        "sp.signal.oaconvolve(x, x[:1, :40], 'same', axes=1)",
        "sp.signal.savgol_filter(x, 11, 3, 1)",
        "sp.fft.idct(sp.fft.dct(x[:, :64], norm='ortho') * 2)",
    ],
)
def test_only_coefficients_are_read_on_the_host(call):
    x = sample((2, 3001), "float64")
    compare(call, x, epsilons=256)
    uploaded = td.asarray(x, device="interpreter")
    with spending() as spent:
        td.eval(eval(call, {"sp": td, "x": uploaded}))
    assert spent["readback_bytes"] < 500


@pytest.mark.parametrize(("up", "down"), [(1, 1), (1, 9), (5, 1), (37, 40), (300, 7)])
def test_upfirdn_along_each_axis_of_signals_with_an_interior(up, down):
    for axis, shape in (0, (20, 35)), (1, (2, 400)), (1, (2, 100, 3)):
        compare(f"sp.signal.upfirdn(np.cos(np.arange(45)), x, {up}, {down}, {axis})", sample(shape, "float64"))


def test_a_polyphase_filter_on_each_device(device):
    compare("sp.signal.upfirdn(np.cos(np.arange(31, dtype='f4')), x, 3, 7)", sample((2, 3001)), device)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    "shapes", [((2500,), (9,)), ((30,), (2200,)), ((300, 5), (4, 3)), ((270, 280), (3, 2))], ids=str
)
def test_blocks_of_a_convolution_join(mode, shapes):
    a, b = sample(shapes[0], "float64"), sample(shapes[1], "float64", 1)
    assert_close(
        td.signal.oaconvolve(td.asarray(a, device="interpreter"), b, mode), scipy.signal.oaconvolve(a, b, mode), 64
    )


@pytest.mark.parametrize(
    "mode", ["constant", "edge", "wrap", "symmetric", "reflect", "antisymmetric", "antireflect", "smooth", "line"]
)
@pytest.mark.parametrize("length", [4, 40])
def test_upfirdn_extends_a_signal_that_is_shorter_than_the_filter(mode, length):
    compare(f"sp.signal.upfirdn(np.cos(np.arange(31)), x, 2, 3, 0, '{mode}', 1.5)", sample((length, 2), "float64"))


@pytest.mark.parametrize(
    "options", ["", "n=3", "n=5, zero_phase=False", "ftype='fir'", "n=9, ftype='fir', zero_phase=False"]
)
def test_decimate_designs_scipys_filters(options):
    compare(f"sp.signal.decimate(x, 5, {options})", sample(203, "float64"), epsilons=1024)


@pytest.mark.parametrize(
    "framing", ["nperseg=16", "nperseg=15, noverlap=11", "nperseg=12, noverlap=11, nfft=20, scaling='psd'"]
)
def test_istft_undoes_stft(framing):
    x = sample((2, 100), "float64")
    options = eval(f"dict({framing})")
    _, _, values = td.signal.stft(td.asarray(x, device="interpreter"), **options)
    assert_close(td.signal.istft(values, **options)[1][:, :100], x)


def test_a_polynomial_of_high_degree_passes_a_long_savgol_filter_unchanged():
    x = np.polynomial.chebyshev.chebval(np.linspace(-1, 1, 400), np.ones(13))
    assert_close(td.signal.savgol_filter(td.asarray(x, device="interpreter"), 201, 12), x, 256)


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_cosine_and_sine_transforms_of_even_and_odd_lengths(name, kind):
    for length, norm in (2, "ortho"), (3, "forward"), (10, "backward"), (15, "ortho"):
        compare(f"sp.fft.{name}(x, {kind}, axis=0, norm='{norm}')", sample((length, 2), "float64"))


def test_filter_design_is_scipys_own():
    assert td.signal.butter is scipy.signal.butter and td.signal.firwin is scipy.signal.firwin
    assert not hasattr(td.signal, "wiener")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("filtfilt([1, 1], [1, 0.5], x, method='gust')", "gust"),
        ("filtfilt([1, 1], [1, -1], x)", "pole at 1"),
        ("filtfilt([1, 1], [1, 0.5], x, padlen=20)", "padlen is 20"),
        ("upfirdn([1], x, 2**62)", "at most 2\\^48"),
        ("upfirdn([1], x, mode='mirror')", "no mode 'mirror'"),
        ("resample_poly(x, 2, 1, window='parzen')", "parzen"),
        ("decimate(x, 2, ftype='cic')", "cic"),
        ("savgol_filter(x, 21, 2)", "'interp' needs"),
        ("medfilt(x, 4)", "odd"),
    ],
)
def test_bad_and_missing_options_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        eval(f"td.signal.{call}", {"td": td, "x": td.ones(20, device="interpreter")})
