"""Spectra of frames against SciPy's."""

import numpy as np
import pytest
import scipy.signal
from against_numpy import assert_close, sample

import treadle as td

FRAMINGS = [
    {},
    {"nperseg": 1},
    {"nperseg": 37, "noverlap": 30, "detrend": "linear", "fs": 50.0},
    {"nperseg": 20, "nfft": 64, "window": ("kaiser", 5), "detrend": False},
    {"nperseg": 15, "nfft": 16, "noverlap": 0, "scaling": "spectrum", "detrend": "constant"},
    {"nperseg": 12, "window": np.arange(1.0, 13), "noverlap": 5, "return_onesided": False},
]


def check(name, x, device="interpreter", **options):
    if x.dtype.kind == "c":
        options["return_onesided"] = False
    ours = getattr(td.signal, name)(td.asarray(x, device=device), **options)
    theirs = getattr(scipy.signal, name)(x, **options)
    for own, other in zip(ours, theirs, strict=True):
        assert own.dtype == other.dtype
        assert_close(own, other, 32, f"{name} with {options}")


@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_each_framing(name, dtype):
    for framing in FRAMINGS:
        check(name, sample((2, 601), dtype), **framing)
    check(name, sample((2, 90, 3), dtype), nperseg=16, axis=1)


def test_each_option():
    x = sample((2, 200), "float64")
    for boundary in ["even", "odd", "constant", None]:
        check("stft", x, nperseg=31, boundary=boundary, padded=boundary == "odd", scaling="psd")
    for mode in ["complex", "magnitude"]:
        check("spectrogram", x, nperseg=32, mode=mode)
    check("spectrogram", x + 1j * x[::-1], nperseg=4, mode="angle", detrend=False)
    check("welch", x, nperseg=32, average="median")
    check("welch", sample(40_000), nperseg=10_000)
    check("welch", sample((0, 8), "float64"))
    with pytest.warns(UserWarning, match="nperseg"):
        assert td.signal.welch(td.asarray(x, device="interpreter"))[1].shape == (2, 101)


@pytest.mark.parametrize("detrend", ["constant", False])
def test_welch_skips_just_the_frames_with_gaps(device, detrend):
    x = sample((3, 3000)) + np.float32(1e6 if detrend else 0)
    x[0, [0, 777, 2000]] = np.nan
    x[1] = np.nan
    ours = np.asarray(td.signal.welch(td.asarray(x, device=device), nperseg=128, detrend=detrend, skip_nan=True)[1])
    frames = scipy.signal.spectrogram(x[::2].astype("float64"), 1, "hann", 128, 64, detrend=detrend)[2]
    assert_close(ours[::2], np.nanmean(frames, -1), 32)
    assert np.isnan(ours[1]).all()


def test_welch_is_exact_about_frames_that_start_with_a_spike(device):
    # The window is 0 there, so only the frames' means show the spikes.
    x = sample(4096)
    x[::1024] = 1e3
    ours = td.signal.welch(td.asarray(x, device=device), nperseg=1024, noverlap=0)[1]
    theirs = scipy.signal.welch(x.astype("float64"), nperseg=1024, noverlap=0)[1]
    assert_close(ours[2:], theirs[2:], 8)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_size_of_a_window_does_not_matter(size):
    x, window = sample(100), np.arange(1.0, 13)
    ours = td.signal.welch(td.asarray(x, device="interpreter"), window=size * window)[1]
    assert_close(ours, scipy.signal.welch(x, window=window)[1], 32)


def test_a_mean_power_near_the_largest_float_is_finite(device):
    check("welch", sample(20_000) * np.float32(3e18), device, nperseg=64)


def test_welch_stores_no_frames():
    x = td.asarray(sample(2**17), device="interpreter")
    td.eval(x)
    td.reset_peak_bytes()
    before = td.counters()["peak_bytes"]
    np.asarray(td.signal.welch(x, nperseg=512, skip_nan=True)[1])
    assert td.counters()["peak_bytes"] - before < x.nbytes / 4


@pytest.mark.parametrize(
    ("name", "options", "named"),
    [
        ("spectrogram", {"mode": "phase"}, "phase"),
        ("stft", {"detrend": abs}, "detrend"),
        ("stft", {"boundary": "wrap"}, "boundary"),
        ("welch", {"noverlap": 8}, "noverlap"),
        ("welch", {"nfft": 4}, "nfft"),
        ("welch", {"scaling": "psd"}, "scaling"),
        ("welch", {"average": "median", "skip_nan": True}, "skip_nan"),
    ],
)
def test_what_is_wrong_or_lacking_is_named(name, options, named):
    with pytest.raises((ValueError, TypeError), match=named):
        getattr(td.signal, name)(td.ones(64, device="interpreter"), nperseg=8, **options)
