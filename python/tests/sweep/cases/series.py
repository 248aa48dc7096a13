"""Cosine transforms, zero-phase filters, resampling, peaks, moving windows, interpolation and the mode."""

import numpy as np
import scipy.interpolate
import scipy.stats

from sweep import COMPLEX, INEXACT, INTEGERS, REAL, Case, Operand, each
from sweep.cases.signal import BY_FFT, FRAMING, MODES, NORMS, POINTS, SECTIONS, denominator, spectrum, transformed

SAMPLES = "int16 uint32 float32 float64 " + COMPLEX
LINES = Operand("m n", fixed=True)
LONG = {"n": (31, 40), "m": (2, 3)}
# Where partial sums overflow, and how far an infinity spreads as NaN, depend on the algorithm.
SUMMED = {"without": "empty limits nonfinite", "scale": "largest", "ulps": 64}

COSINES = {
    "x": LINES,
    "lengths": POINTS,
    "kind": [2, 3, 4, 1, 2],
    "norm": NORMS,
    "even": [None, None, True, None, False],
}
TRANSFORMS = [
    *each("sp.fft.{}(x, kind, size, axis, norm, orthogonalize=even)", "dct idct dst idst", **COSINES, **SUMMED,
          size=[5, 12, 2], axis=[-1, 0]),
    *each("sp.fft.{}(x, kind, sides, axes, norm, orthogonalize=even)", "dctn idctn dstn idstn", **SUMMED,
          **COSINES | {"lengths": {}}, sides=[None, (4, 5), None], axes=[None, (1, 0), (1,)]),
    Case(transformed("sp.signal.oaconvolve(x, y, mode, axes)"), x="m n", y="m k", mode=MODES, axes=[None, 1],
         dtypes="float32 float64 " + COMPLEX, without="empty limits", scale=BY_FFT),
]  # fmt: skip

# SciPy extends the ends in the samples' own type, where integers wrap and float32 rounds.
PADDED = {"x": LINES, "lengths": LONG, "dtypes": "float64 complex128", **SUMMED,
          "padding": ["odd", "even", "constant", None], "width": [20, 0, 5]}  # fmt: skip
RATES = {"x": LINES, "dtypes": SAMPLES, "up": [3, 1, 2, 4, 2], "down": [2, 3, 1, 6, 2], "axis": [0, -1], **SUMMED}
FILTERS = [
    Case("sp.signal.filtfilt(b, a, x, -1, padding, width, 'pad')", **PADDED, a=denominator("3"),
         b=Operand("k", "float64", "ordinary", fixed=True)),
    Case("sp.signal.sosfiltfilt(sos, x.T, 0, padding, width)", **PADDED,
         sos=Operand("2 6", "float64", "ordinary", SECTIONS.then, fixed=True)),
    Case("sp.signal.savgol_filter(x, window, degree, order, 0.5, axis, mode, 2)", x=LINES, lengths={"m": (9, 12), "n": (9, 20)},
         window=[5, 6, 9, 1], degree=[2, 3, 2, 0], order=[0, 1, 2, 0, 0], axis=[-1, 0], dtypes="int16 float32 float64",
         mode=["interp", "interp", "mirror", "constant", "nearest", "wrap", "interp"], without="empty limits nonfinite",
         scale="abs(x).max() + 2", ulps=512),
    Case("sp.signal.resample(x, count, np.arange(9) / 3, axis, window, domain)", x=LINES, count=[4, 7, 12, 1, 9],
         axis=[0, -1], window=[None, None, "hann"], domain=["time", "time", "time", "freq"], dtypes="int16 float64 complex128",
         **SUMMED | {"scale": "abs(x).max() + 3"}),
    Case("sp.signal.upfirdn(h, x, up, down, axis, mode, 2)", h=Operand("k", "float32 float64 int8 complex64", "ordinary", fixed=True),
         mode=["constant", "wrap", "smooth", "antireflect", "line", "symmetric"], **RATES),
    Case("sp.signal.resample_poly(x, up, down, axis, window, padding, None)", **RATES | {"dtypes": "float32 float64 complex64"},
         window=[("kaiser", 5.0), "hamming", [0.25, 0.5, 0.25, 0]], padding=["constant", "mean", "line", "reflect"]),
    Case("sp.signal.decimate(x, q, order, kind, -1, zero_phase)", x=LINES, lengths=LONG, q=[2, 3], order=[None, 3, 4],
         kind=["iir", "fir"], zero_phase=[True, True, False, False, True], dtypes=SAMPLES, **SUMMED | {"ulps": 512}),
    Case("sp.signal.chirp(t, 1.5, 2, f1, method, 30, vertex, complex=is_complex)", t=Operand("n", values="ordinary"),
         f1=[1.25, 1.5, 1.75], method=["linear", "quadratic", "log", "hyp", "q"], vertex=[True, False],
         is_complex=[False, False, True], dtypes="int8 float64", scale="np.full(1, 1e3)"),
]  # fmt: skip

PAIRED = FRAMING | {"y": "2 n", "dtypes": "int16 float32 float64", "detrend": ["constant", False]}
SPECTRA = [
    spectrum("csd(x, y, fs, 'hann', 8, noverlap, nfft, detrend, onesided, scaling, -1, average)", "huge tiny scattered nonfinite 0-d scalar",
             **PAIRED, scaling=["density", "spectrum"], onesided=[True, True, False], average=["mean", "mean", "median"]),
    spectrum("coherence(x, y, fs, 'hann', 8, noverlap, nfft, detrend, -1)", "huge tiny scattered nonfinite zeros 0-d scalar mixed", **PAIRED),
    spectrum("periodogram(x, fs, window, nfft, 'constant', onesided, scaling, -1)", "0-d scalar", x="2 n", fs=[1, 50],
             window=["boxcar", "hann"], nfft=[None, 11, 64], onesided=[True, True, False], scaling=["density", "spectrum"]),
    Case("sp.signal.istft(z, fs, 'hamming', 8, noverlap, nfft, onesided, boundary, *axes, scaling)", fs=[1, 30],
         z=Operand("8 2 n", fixed=True), noverlap=[None, 0, 7, 5], nfft=[None, 9, None], onesided=[True, True, False],
         boundary=[True, False], axes=[(-1, 0), (1, 0)], scaling=["spectrum", "psd", "psd"], dtypes=SAMPLES, **SUMMED),
    Case("sp.signal.istft(z, time_axis=0, freq_axis=1, scaling='psd')", z=Operand("n 5", fixed=True), dtypes=COMPLEX, **SUMMED),
]  # fmt: skip

SIGNAL = {"x": Operand("n", fixed=True), "lengths": {"n": (5, 30, 70)}, "dtypes": REAL, "without": "limits nonfinite"}
FOUND = "peaks = sp.signal.find_peaks(x)[0]"
PEAKS = [
    # Which of two equal peaks within the distance SciPy keeps depends on its sort.
    Case("peaks, more = sp.signal.find_peaks(x, height, threshold, 1, prominence, width, wlen, share, plateau); "
         "peaks, list(more), list(more.values())", height=[None, 0, (-1, 3)], threshold=[None, None, 0.5, (None, 4)],
         prominence=[None, 1], width=[None, 0, (1, 3)], wlen=[None, 5], share=[0.5, 1], plateau=[None, None, 1, 2, None],
         **SIGNAL | {"without": "limits"}),
    Case(f"{FOUND}; sp.signal.peak_prominences(x, peaks, wlen)", wlen=[None, 3, 8.5], **SIGNAL),
    Case(f"{FOUND}; sp.signal.peak_widths(x, peaks, share, None if wlen else sp.signal.peak_prominences(x, peaks), wlen)",
         wlen=[None, 4], share=[0.5, 0.1, 1], **SIGNAL),
]  # fmt: skip


def by_windows(name, x, window, axis, mode, skip_nan, min_count, **options):
    """NumPy's reduction of each window in turn."""
    x = np.moveaxis(x, axis, 0)
    before = {"valid": 0, "trailing": window - 1, "centered": window // 2}[mode]
    results = []
    for first in range(-before, len(x) - (window - 1 if mode == "valid" else before)):
        items = x[max(first, 0) : first + window]
        result = getattr(np, "nan" * skip_nan + name)(items, axis=0, **options)
        count = (~np.isnan(items) | (not skip_nan)).sum(0)
        results.append(result if min_count is None else np.where(count < min_count, np.nan, result))
    return np.moveaxis(np.array(results), 0, axis)


WINDOWS = {"x": LINES, "lengths": {"m": (40, 45), "n": (2,)}, "window": [3, 36, 1, 12, 40], "by_windows": by_windows,
           "mode": ["valid", "trailing", "centered"], "skip": [False, True], "least": [None, None, None, 1]}  # fmt: skip
MOVING = "xp.moving_{}(x, window, 0, mode=mode, skip_nan=skip, min_count=least"
NUMPYS = "by_windows('{}', x, window, 0, mode, skip, least"
LARGEST = "np.nan_to_num(abs(x), posinf=0).max()"


def interpolated(x, knots, y, method, extrapolate):
    beyond = "extrapolate" if extrapolate and method == "linear" else (y[0], y[-1])
    return scipy.interpolate.interp1d(knots, y.astype(float), method, bounds_error=False, fill_value=beyond)(x)


STATISTICS = [
    *each(f"{MOVING})", "sum mean", theirs=f"{NUMPYS})", **WINDOWS, without="empty limits", scale=f"{LARGEST} * window"),
    *each(f"{MOVING})", "min max median", theirs=f"{NUMPYS})", **WINDOWS, dtypes=REAL, without="empty"),
    *each(f"{MOVING}, correction=ddof)", "var std", theirs=f"{NUMPYS}, ddof=ddof)", ddof=[0, 0, 1], **WINDOWS, ulps=64,
          dtypes="bool int8 uint16 float32 float64", without="empty limits huge tiny scattered"),
    Case("xp.interp(x, knots, y, method=method, extrapolate=beyond)", theirs="interpolated(x, knots, y, method, beyond)",
         x=Operand("m", values="ordinary"), knots=np.array([-2, -1.5, 0, 1, 3]), y=Operand("5", fixed=True),
         method=["nearest", "linear", "previous", "next"], beyond=[False, True, True], interpolated=interpolated,
         dtypes="int16 float32 float64", without="limits nonfinite", scale="abs(y).max() * 20"),
    Case("xp.cumulative_trapezoid(y, x, dx, axis, initial)", theirs="sp.integrate.cumulative_trapezoid(y, x, dx, axis, initial)",
         y=Operand("4 4", fixed=True), x=[None, np.array([0, 1, 2.5, 2]), np.arange(16.0).reshape(4, 4) ** 2], dx=[1.0, 0.25],
         axis=[-1, 0], initial=[None, 0, 0, None, None], dtypes=INEXACT, without="limits", ulps=16,
         scale="np.nan_to_num(abs(y), posinf=0).sum() * 200"),
    Case("xp.mode(x, axis, keepdims=keep)", theirs="scipy.stats.mode(x, axis, keepdims=keep)", x=LINES, axis=[0, -1, None],
         keep=[False, True], dtypes=INTEGERS + "float32 float64", without="empty", ulps=0),
]  # fmt: skip

CASES = TRANSFORMS + FILTERS + SPECTRA + PEAKS + STATISTICS
