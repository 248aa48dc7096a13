"""Windows, convolution and filters against SciPy's and NumPy's."""

import itertools

import numpy as np
import pytest
import scipy.signal
from against_numpy import assert_close, assert_same, sample

import treadle as td

MODES = ["full", "same", "valid"]
WINDOWS = [
    "boxcar", "hann", "hamming", "blackman", "bartlett", "hann_symmetric", ("kaiser", 0), ("kaiser", 8.6), 45.0,
    ("tukey", 0), ("tukey", 0.3), ("tukey", 2), ("general_cosine", [1, 1.9, 1.3, 0.4, 0.03]),
]  # fmt: skip


def check(name, *arrays, device="interpreter", epsilons=16, modules=(td.signal, scipy.signal), **options):
    ours = getattr(modules[0], name)(*(td.asarray(array, device=device) for array in arrays), **options)
    theirs = getattr(modules[1], name)(*arrays, **options)
    label = f"{name} of {[(array.shape, array.dtype.name) for array in arrays]} with {options}"
    for own, other in zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]:
        assert own.dtype == other.dtype, label
        assert_close(own, other, epsilons, label) if other.dtype.kind in "fc" else assert_same(own, other, label=label)


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_windows(window):
    for length, periodic, dtype in itertools.product([1, 2, 7, 64], [False, True], ["float32", "float64"]):
        ours = td.signal.get_window(window, length, periodic, dtype=dtype, device="interpreter")
        theirs = scipy.signal.get_window(window, length, periodic).astype(dtype)
        assert_same(ours, theirs, atol=32 * np.finfo(dtype).eps, label=f"{length} {periodic} {dtype}")


def test_windows_on_each_device(device):
    windows = td.signal.windows
    assert windows.blackman(1, device=device).tolist() == [1]
    assert windows.blackman(0, device=device).tolist() == []
    assert windows.hann(2, device=device).tolist() == [0, 0]
    assert_close(windows.kaiser(33, 14, sym=False, device=device), scipy.signal.windows.kaiser(33, 14, sym=False), 16)


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("dtype", ["float32", "complex128", "int32"])
def test_convolution_in_each_mode_by_each_method(name, dtype):
    pairs = [(1, 1), (13, 4), (4, 13), (6, 6), (5, 1), ((7, 6), (2, 5)), ((2, 3), (5, 4)), ((3, 4, 5), (2, 1, 4))]
    for (first, second), mode in itertools.product(pairs, MODES):
        a, b = sample(first, dtype), sample(second, dtype, 1)
        check(name, a, b, mode=mode, method="direct")
        check(name, a, b, mode=mode, method="fft")
        if a.ndim == 1:
            check(name, a, b, mode=mode, modules=(td, np))


@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
def test_boundaries_of_matrices(name):
    for shape, mode, boundary in itertools.product([(3, 3), (2, 4), (7, 8)], MODES, ["fill", "wrap", "symm"]):
        check(name, sample((6, 7)), sample(shape, seed=1), mode=mode, boundary=boundary, fillvalue=2)
    check(name, sample((6, 7), "complex64"), sample((3, 2), "complex64", 1))


def test_fftconvolve_broadcasts_other_axes():
    for mode in MODES:
        check("fftconvolve", sample((3, 41)), sample((1, 7)), mode=mode, axes=1)
        check("fftconvolve", sample((9, 3)), sample((4, 3)), mode=mode, axes=0)
        check("fftconvolve", sample((1, 5), "int32"), sample((4, 2), "int32"), mode=mode)
    assert td.signal.fftconvolve(sample(0), sample(3)).shape == (0,)


def test_convolution_on_each_device(device):
    check("convolve2d", sample((5, 1100)), sample((3, 6)), mode="same", device=device)
    check("convolve", sample(50, "int64"), sample(5, "int64"), device=device)
    check("correlate", sample(4000), sample(4000, seed=1), device=device)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize("length", [1, 17, 512, 513, 2311])
def test_filters_with_and_without_states(dtype, length):
    x = sample((2, length, 3), dtype)
    for taps, poles in [(1, 1), (5, 1), (1, 3), (4, 3), (50, 3)]:
        b, a = sample(taps, dtype), 2 * np.array(np.poly(0.3 * sample(poles - 1, dtype, 1)), dtype, ndmin=1)
        check("lfilter", b, a, x, axis=1)
        if max(taps, poles) > 1:
            check("lfilter", b, a, x, axis=1, zi=sample((2, max(taps, poles) - 1, 1), dtype))
    for order in [2, 20]:
        sos = scipy.signal.butter(order, 0.4, output="sos").astype(dtype)
        check("sosfilt", sos, x, axis=1, epsilons=64)
        check("sosfilt", sos, x, axis=1, epsilons=64, zi=sample((order // 2, 2, 2, 3), dtype))


def test_filters_on_each_device(device):
    sos = scipy.signal.ellip(6, 1, 60, 0.2, output="sos").astype("float32")
    check("sosfilt", sos, sample(20_011), device=device, epsilons=128, zi=sample((3, 2)))
    check("lfilter", np.ones(1), np.array([1.0, -1]), sample((2, 9001), "float64"), device=device, epsilons=128)


def test_a_filter_is_causal_and_keeps_its_state_over_no_samples():
    x = np.zeros(5000)
    x[4990] = 1
    check("lfilter", np.ones(1), np.array([1.0, -3]), x)
    x[700] = np.nan
    check("lfilter", np.ones(2), np.array([1.0, -0.5]), x)
    y, state = td.signal.lfilter([1, 2], [1, 0.5], td.zeros(0, device="interpreter"), zi=[3.0])
    assert (y.tolist(), state.tolist()) == ([], [3])


@pytest.mark.parametrize("length", [1, 2, 37, 64])
def test_hilbert_and_detrend(length):
    for dtype in ["float32", "float64"]:
        x = sample((length, 3), dtype)
        check("hilbert", x, axis=0)
        check("hilbert", x.T, N=10)
        for kind in ["constant", "linear"]:
            ours = td.signal.detrend(td.asarray(x, device="interpreter"), 0, kind)
            assert_same(ours, scipy.signal.detrend(x, 0, kind), atol=32 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda x: td.signal.get_window("chebwin", 8), "chebwin"),
        (lambda x: td.signal.get_window("kaiser", 8), "parameters"),
        (lambda x: td.convolve(x, x[:0]), "empty"),
        (lambda x: td.signal.convolve(x, x, "most"), "mode"),
        (lambda x: td.signal.convolve(x.reshape(2, 3), x.reshape(3, 2), "valid"), "cover"),
        (lambda x: td.signal.lfilter([1], [0, 1], x), r"a\[0\]"),
        (lambda x: td.signal.lfilter([1], [1, 1], x, zi=[1, 2]), "zi"),
        (lambda x: td.signal.sosfilt([[1, 0, 0, 2, 0, 0]], x), "a0"),
        (lambda x: td.signal.detrend(x, bp=[2]), "bp"),
        (lambda x: td.signal.hilbert(x * 1j), "real"),
    ],
)
def test_what_is_wrong_or_lacking_is_named(call, named):
    with pytest.raises((ValueError, TypeError), match=named):
        call(td.ones(6, device="interpreter"))


def test_a_nan_reaches_only_its_own_sums_in_numpys_correlate():
    x = np.ones(20000)
    x[5] = np.nan
    ours = td.correlate(td.asarray(x, device="cpu"), np.ones(500))
    np.testing.assert_array_equal(np.asarray(ours), np.correlate(x, np.ones(500)))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_a_tap_beyond_the_edge_adds_nothing_even_if_it_is_not_finite(dtype, device):
    x, taps = abs(sample(1500)).astype(dtype), np.array([np.nan, 1, 2, 3, np.inf], dtype)
    for own in taps[1:], taps[:-1]:
        ours, theirs = np.asarray(td.convolve(td.asarray(x, device=device), own)), np.convolve(x, own)
        np.testing.assert_array_equal(np.isfinite(ours), np.isfinite(theirs))
        assert_same(ours[np.isfinite(ours)], theirs[np.isfinite(theirs)])


def test_a_tap_beyond_any_edge_of_a_matrix_adds_nothing(device):
    taps = np.array([[np.inf, 1], [1, 1]])
    expected = scipy.signal.convolve(np.ones((3, 4)), np.isfinite(taps).astype(float), method="direct")
    expected[:3, :4] = np.inf
    assert_same(td.signal.convolve(td.ones((3, 4), device=device), taps), expected)


@pytest.mark.parametrize(("taps", "results"), [(4000, 300), (300_000, 3)])
def test_a_long_direct_sum_does_not_drift(taps, results, device):
    x = td.full(taps + results - 1, 0.1, td.float32, device=device)
    expected = np.full(results, taps * float(np.float32(0.1)) ** 2)
    np.testing.assert_allclose(np.asarray(td.correlate(x, x[:taps])), expected, 5e-6)


@pytest.mark.parametrize("dtype", ["int8", "complex64"])
def test_a_few_long_sums(dtype):
    check("convolve", sample(5010, dtype), sample(5000, dtype, 1), mode="valid", modules=(td, np))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_the_default_method_keeps_nan_and_infinities_in_their_own_sums(dtype, device):
    x, taps = sample(16_000, dtype), sample(1000, dtype, 1)
    x[[2000, 5000, 9000, 9400]], taps[7] = [np.nan, np.inf, -np.inf, np.inf], 0
    ours, theirs = np.asarray(td.signal.convolve(td.asarray(x, device=device), taps)), np.convolve(x, taps)
    if dtype == "complex128":
        ours, theirs = (np.where(np.isfinite(y), y, np.nan) for y in (ours, theirs))
    assert_close(ours, theirs, 16)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_first_sample_far_from_the_rest_costs_detrending_no_digits(dtype, device):
    x = sample(20_000, dtype)
    x[0] = 1e4
    ours = np.asarray(td.signal.detrend(td.asarray(x, device=device), type="constant"))
    assert_close(ours[1:], (x - x.mean(dtype=np.longdouble))[1:], 2)


def test_frame_sizes_may_be_whole_floats():
    x = np.sin(np.arange(100.0))
    _, ours = td.signal.welch(td.asarray(x, device="interpreter"), nperseg=16.0, noverlap=12.0, nfft=32.0)
    np.testing.assert_allclose(np.asarray(ours), scipy.signal.welch(x, nperseg=16, noverlap=12, nfft=32)[1], atol=1e-12)


@pytest.mark.parametrize(("dtype", "taps"), [("float32", 31), ("complex64", 5), ("float32", 600)])
def test_direct_convolution_over_several_tiles(device, dtype, taps):
    x, weights = sample(2501, dtype), sample(taps, dtype, seed=1)
    ours = td.convolve(td.asarray(x, device=device), weights)
    assert_close(ours, np.convolve(x, weights))


def test_wide_matrices_convolve_in_tiles_and_skip_infinite_taps_past_the_edge():
    x, weights, device = sample((4, 1200)), sample((3, 11), seed=1), "interpreter"
    assert_close(td.signal.convolve2d(td.asarray(x, device=device), weights), scipy.signal.convolve2d(x, weights))
    weights[0, 0] = np.inf
    assert_close(td.convolve(td.asarray(x[0], device=device), weights[0]), np.convolve(x[0], weights[0]))
