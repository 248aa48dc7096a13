"""Fourier transforms against NumPy's, which are taken in float64."""

import numpy as np
import pytest
import scipy.fft
from against_numpy import assert_close, sample

import treadle as td


def check(name, x, device="interpreter", **options):
    ours = getattr(td.fft, name)(td.asarray(x, device=device), **options)
    theirs = getattr(np.fft, name)(x.astype(np.result_type(x, np.float64)), **options)
    assert ours.dtype == getattr(np.fft, name)(x, **options).dtype
    assert_close(ours, theirs, 6, f"{name} of {x.shape} {x.dtype} with {options}")


def check_all_kinds(shape, axis, real, device="interpreter"):
    complex_type = np.result_type(real, np.complex64)
    check("fft", sample(shape, complex_type), device, axis=axis)
    check("rfft", sample(shape, real), device, axis=axis)
    check("irfft", sample(shape, complex_type), device, axis=axis, n=shape[axis])


@pytest.mark.parametrize("real", ["float32", "float64"])
def test_every_short_length_and_each_kind_of_long_one(real):
    for n in [*range(1, 41), 49, 97, 121, 250, 256, 1000, 1021, 2310, 3125, 4096, 4099, 8192, 10000, 2 * 4099]:
        check_all_kinds((3, n), 1, real)


@pytest.mark.parametrize("shape", [(2, 12, 3), (2, 30, 17), (1, 1200, 5), (2, 74, 6), (2, 5000, 2)])
def test_a_middle_axis(shape):
    check_all_kinds(shape, 1, "float32")


@pytest.mark.parametrize(
    ("shape", "axis", "real"),
    [((9, 60), 1, "float32"), ((5, 37), 1, "float64"), ((2, 24, 19), 1, "float32"), ((12288,), 0, "float32")],
)
def test_each_form_on_each_device(device, shape, axis, real):
    check_all_kinds(shape, axis, real, device)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_norms_cropping_and_padding(name):
    x = sample((3, 10), "float32" if name in ("rfft", "ihfft") else "complex64")
    for norm in ["backward", "ortho", "forward", None]:
        for n in [None, 1, 7, 24]:
            check(name, x, n=n, norm=norm)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "fft2", "ifft2", "rfft2", "irfft2"])
def test_several_axes(name):
    x = sample((4, 7, 6), "float64" if name.startswith("r") else "complex128")
    check(name, x)
    check(name, x, axes=(2, 0), norm="ortho")
    check(name, x, s=(3, 9), axes=(0, 1))
    check(name, x, s=(-1, 4), axes=(1, 2))


def test_views_integers_and_empty_batches():
    x = sample((12, 20), "complex64")
    assert_close(td.fft.fft(td.asarray(x, device="interpreter").T[::-2, 1::2]), np.fft.fft(x.T[::-2, 1::2]), 6)
    check("fft", sample(12, "int16"))
    check("ifft", sample(12, "float32"))
    check("rfft", sample((0, 8)))
    check("fft", sample((2, 0), "complex64"), n=4)


@pytest.mark.parametrize("side", [17, 19, 23, 34])
def test_a_square_of_ones_has_one_frequency(side):
    check("fft2", np.ones((side, side), np.complex64))


@pytest.mark.parametrize("n", [2**21, 2**24, 1_000_003])
def test_long_transforms_stay_accurate(n):
    x = np.random.default_rng(0).standard_normal(2 * n, np.float32).view(np.complex64)
    exact = scipy.fft.fft(x.astype(np.complex128))
    assert np.linalg.norm(np.asarray(td.fft.fft(td.asarray(x, device="cpu"))) - exact) < 1e-6 * np.linalg.norm(exact)


def test_nan_stays_in_its_line(device):
    x = sample((9, 60))
    x[4, 7] = np.nan
    assert np.isnan(np.asarray(td.fft.rfft(td.asarray(x, device=device)))).any(axis=1).tolist() == [
        k == 4 for k in range(9)
    ]


def test_framing_windowing_and_magnitudes_are_one_launch():
    x, window = sample(1000), sample(64)
    ours = [td.asarray(array, device="interpreter") for array in (x, window)]
    td.eval(*ours)
    before = td.counters()["launches"]
    power = np.asarray(td.abs(td.fft.rfft(td.sliding_window_view(ours[0], 64)[::32] * ours[1])) ** 2)
    assert td.counters()["launches"] == before + 1
    assert_close(power, abs(np.fft.rfft(np.lib.stride_tricks.sliding_window_view(x, 64)[::32] * window)) ** 2, 8)


def test_frequencies_shifts_and_fast_lengths():
    for n in [1, 2, 7, 8]:
        assert_close(td.fft.fftfreq(n, 0.1, device="interpreter"), np.fft.fftfreq(n, 0.1))
        assert_close(td.fft.rfftfreq(n, 0.1, device="interpreter"), np.fft.rfftfreq(n, 0.1))
    for axes in [None, 0, (1,)]:
        check("fftshift", sample((5, 4)), axes=axes)
        check("ifftshift", sample((5, 4)), axes=axes)
    for n in [*range(200), 1_000_003, 2**40 + 1]:
        assert [td.fft.next_fast_len(n, real) for real in (False, True)] == [
            scipy.fft.next_fast_len(n, real) for real in (False, True)
        ]


def test_wrong_calls_say_what_is_wrong():
    x = td.ones(4, device="interpreter")
    with pytest.raises(ValueError, match="at least one point"):
        td.fft.fft(x[:0])
    with pytest.raises(td.UnsupportedError, match=r"2\^27"):
        td.fft.fft(x, n=2**27 + 1)
    with pytest.raises(ValueError, match="norm"):
        td.fft.fft(x, norm="both")
    with pytest.raises(TypeError, match="real"):
        td.fft.rfft(x * 1j)
    with pytest.raises(TypeError, match="workers"):
        td.fft.fft(x, workers=2)
