"""Fourier transforms, windows, convolution, filters and spectra."""

import numpy as np

from sweep import COMPLEX, FLOATS, INEXACT, INTEGERS, REAL, Case, Operand, each

MODES = ["full", "same", "valid"]
NORMS = ["backward", "ortho", "forward", None]
NUMBERS = INTEGERS + INEXACT  # SciPy refuses most convolutions of bools.
POINTS = {"n": (1, 2, 6, 7, 16, 37)}  # The last takes Bluestein's method.
FRAMED = {"n": (24, 41)}


def transformed(expression, axis=None):
    """Where an infinity becomes NaN, and which results of its line escape it, depend on the transform's algorithm."""
    return f"y = {expression}; xp.where(xp.isfinite(y).all({axis}, keepdims=True), y, np.nan)"


def transforms(call, names, without="", **options):
    """Near the largest float, the partial sums of any FFT overflow, each in its own places.

    NumPy's real results of float16 are float16, and ours and SciPy's float32.
    """
    axis = "axis" if "axis" in options else None
    ours, theirs = (transformed(f"{module}.fft.{call}", axis) for module in ("xp", "sp"))
    return each(ours, names, theirs=theirs, without=f"limits {without}", scale="largest", ulps=16, **options)


def spectrum(call, without="", axis=1, **options):
    """SciPy refuses NaN in a window or a fitted line, and no samples give it errors of any kind."""
    # With one frequency's power overflowed, the rest of its frame have no scale to be judged by.
    is_finite = "xp.isfinite(y).all(axis, keepdims=True)"
    return Case(f"*labels, y = sp.signal.{call}; labels, xp.where({is_finite}, y, np.nan)", lengths=FRAMED, axis=axis,
                without=f"limits empty {without}", scale="largest", ulps=64, **options)  # fmt: skip


def summed_directly(name, x, y, mode):
    """signal.convolve or correlate of matrices, which unlike SciPy's multiplies no padding."""
    y = np.conj(y[::-1, ::-1]) if name == "correlate" else y
    full = np.zeros(np.add(x.shape, y.shape) - 1, np.result_type(x, y))
    for (row, column), tap in np.ndenumerate(y):
        full[row : row + x.shape[0], column : column + x.shape[1]] += tap * x
    shape = {"full": full.shape, "same": x.shape, "valid": abs(np.subtract(x.shape, y.shape)) + 1}[mode]
    top, left = np.subtract(full.shape, shape) // 2
    return full[top : top + shape[0], left : left + shape[1]]


def less_a_line(x, axis):
    """detrend in the precision of x. SciPy's has at most that of float64."""
    x = np.moveaxis(x, axis, -1)
    time = np.arange(x.shape[-1]) - (x.shape[-1] - 1) / 2
    return np.moveaxis(x - x.mean(-1, keepdims=True) - (x @ time / (time @ time))[..., None] * time, -1, axis)


def stable(a):
    """A denominator whose first coefficient outweighs the others."""
    a[..., :1] = 32
    return a


def sections(sos):
    """Stable ones, whose a0 is 1."""
    sos[..., 3] = 1
    sos[..., 4:] /= 16
    return sos


def denominator(length):
    return Operand(length, values="ordinary", then=stable)


TRANSFORMS = [
    # Where an axis is empty, NumPy's real results are whatever its memory held.
    *transforms("{}(x, size, axis, norm)", "fft ifft rfft irfft hfft ihfft", "empty", x="m n", lengths=POINTS,
                size=[None, 5, 12], axis=[-1, 0], norm=NORMS),
    *each("xp.fft.{}(x, size)", "fft rfft", x="m n", size=[None, 4], without="limits nonfinite", scale="largest"),
    # Over no axes we still give complex numbers.
    *transforms("{}(x, sides, axes, norm)", "fftn ifftn rfftn irfftn", "empty 0-d scalar", x="m 3 n",
                sides=[None, (4, 5), None], axes=[None, (2, 0), (1,)], norm=NORMS),
    *transforms("{}(x, sides, axes, norm)", "fft2 ifft2 rfft2 irfft2", "empty", x="m n", sides=[None, (4, 5), (-1, 3)],
                axes=[(-2, -1), (1, 0)], norm=NORMS),
    *each("xp.fft.{}(x, axes)", "fftshift ifftshift", x=Operand("m n", fixed=True), axes=[None, 0, (1, 0), (0, 0)],
          ulps=0, signed_zeros=True),
    *each("xp.fft.{}(n, d)", "fftfreq rfftfreq", n=[1, 2, 7, 8], d=[1, 0.1, -3, 1e-300, 1e300, np.inf, np.nan],
          dtypes="float64"),
    *each("xp.fft.{}(7, 0.1, dtype=dtype, device=device)", "fftfreq rfftfreq", theirs="np.fft.{}(7, 0.1).astype(dtype)",
          dtypes=FLOATS),
    Case("sp.fft.next_fast_len(n, real)", n=[0, 1, 13, 1021, 10**9 + 7], real=[False, True], dtypes="int64"),
    Case(transformed("sp.signal.hilbert(x, size, axis)", "axis"), x="m n", size=[None, 5, 12], axis=[-1, 0], lengths=POINTS,
         without="limits", scale="largest", ulps=16),
]  # fmt: skip

WINDOW = {"n": [1, 2, 7, 16, 33, 0], "sym": [True, False, False, True, True], "dtypes": "float64"}
OPEN_WINDOW_CALLS = [
    *(f"windows.{name}(9" for name in ("boxcar", "hann", "hamming", "blackman", "bartlett", "tukey")),
    "windows.kaiser(9, 2", "windows.general_cosine(9, [1, 0.5]", "get_window('hann', 9",
]  # fmt: skip
WINDOWS = [
    *each("sp.signal.windows.{}(n, sym)", "boxcar hann hamming blackman bartlett", **WINDOW, scale="np.ones(1)"),
    Case("sp.signal.windows.kaiser(n, beta, sym)", **WINDOW, beta=[0, -3, 1e-200, 19.9, 20.1, 1, 0, np.nan, 700, 8.6],
         scale="np.ones(1) + abs(beta)"),
    Case("sp.signal.windows.tukey(n, alpha, sym)", **WINDOW, alpha=[0.5, 0.5, -1, 0, 0.1, 1, 2, np.inf, 1, 0.5],
         scale="np.full(1, 4)"),
    # The cosine of a right angle is 0 here and 6e-17 in SciPy, which an infinite weight tells apart.
    Case("sp.signal.windows.general_cosine(n, a, sym)", a=Operand("m", host=True, fixed=True), **WINDOW,
         without="nonfinite limits", scale="abs(a).sum()", ulps=32),
    *(Case(f"sp.signal.{call}, dtype=dtype, device=device)", theirs=f"sp.signal.{call}).astype(dtype)", dtypes=FLOATS,
           scale="np.ones(1)") for call in OPEN_WINDOW_CALLS),
    Case("sp.signal.get_window(window, n, sym)", **WINDOW | {"n": [8, 9, 1]}, scale="np.ones(1)",
         window=["hann", "hamming_symmetric", ("tukey", 0.3), ("kaiser", 4), 4.0, ("general_cosine", [1, 0.5])]),
]  # fmt: skip

# Given an empty array, SciPy raises in some modes and gives an empty one in others.
DIRECT = {"mode": MODES, "dtypes": NUMBERS, "without": "empty"}
SIZES = "sp.signal.{}(abs(x), abs(y), mode, 'direct')"
BY_FFT = "abs(x).max(initial=0) * abs(y).sum()"
CONVOLUTIONS = [
    Case("xp.convolve(x, y, mode)", x="n", y="m", mode=MODES, scale="np.convolve(abs(x), abs(y), mode)"),
    Case("xp.correlate(x, y, mode)", x=Operand("n", fixed=True), y=Operand("m", fixed=True), mode=MODES,
         scale="np.correlate(abs(x), abs(y), mode)"),
    *each("sp.signal.{}(x, y, mode)", "convolve correlate", x="n", y="m", **DIRECT, scale=SIZES, direct=summed_directly,
          exact="direct('{}', np.atleast_2d(x), np.atleast_2d(y), mode)[0]"),
    *each("sp.signal.{}(x, y, mode, 'direct')", "convolve correlate", x="m n", y="k 3", **DIRECT, scale=SIZES,
          direct=summed_directly, exact="direct('{}', x, y, mode)"),
    *each(transformed("sp.signal.{}(x, y, mode, 'fft')"), "convolve correlate", x="m n", y="2 2", mode=MODES,
          dtypes=INEXACT, without="empty limits", scale=BY_FFT),
    # Transforms hold integers exactly only below 2^53.
    Case("sp.signal.convolve(x, y, mode, 'fft')", x="m n", y="2 2", mode=MODES, dtypes="bool " + INTEGERS,
         without="empty huge limits scattered", exact="direct('convolve', x, y, mode)",
         direct=summed_directly, scale=BY_FFT),
    Case(transformed("sp.signal.fftconvolve(x, y, mode, axes)"), x="m n", y="m k", mode=MODES, axes=[None, 1],
         without="empty limits", scale=BY_FFT),
    # Where products of the largest float16 cancel, the order of their sum decides whether it overflows.
    *each("sp.signal.{}(x, y, mode, boundary, fill)", "convolve2d correlate2d", x="m n", y="2 2",
          **DIRECT | {"without": "empty limits"},
          boundary=["fill", "wrap", "symm", "fill"], fill=[0, 1, 1, 3, 2],
          scale="sp.signal.{}(abs(x), abs(y), mode, boundary, fill)"),
]  # fmt: skip

# SciPy refuses filters whose arrays are all integers, and some with no samples.
FILTER = {"without": "empty", "scale": "largest"}
SECTIONS = Operand("k 6", dtypes=INEXACT, values="ordinary", then=sections)
FILTERS = [
    Case("sp.signal.lfilter(b, a, x, axis)", b=Operand("k", dtypes=INEXACT, values="ordinary"), a=denominator("j"),
         x="m n", axis=[-1, 0], dtypes=NUMBERS, **FILTER),
    Case("sp.signal.lfilter([1, 2], [1.0, -0.5], x)", x="m n", **FILTER),
    Case("sp.signal.lfilter(b, a, x, zi=z)", b=Operand("3", values="ordinary"), a=denominator("3"), x="m n", z="m 2",
         dtypes="float32 float64 " + COMPLEX, **FILTER),
    Case("sp.signal.lfilter(b, a, x, zi=z)", b="4", a=denominator("1"), x="m n", z="m 3",
         dtypes="float32 float64 " + COMPLEX, **FILTER),
    Case("sp.signal.sosfilt(sos, x, axis)", sos=SECTIONS, x="m n", axis=[-1, 0], **FILTER),
    Case("sp.signal.sosfilt(sos, x, zi=z)", sos=SECTIONS, x="m n", z="k m 2", **FILTER),
    Case("sp.signal.detrend(x, axis, 'constant')", x="m n", axis=[-1, 0], scale="np.nan_to_num(abs(x), posinf=0).max(initial=0)"),
    # SciPy refuses to fit a line to NaN, or to no samples.
    Case("sp.signal.detrend(x, axis)", x="m n", axis=[-1, 0], without="nonfinite empty", scale="abs(x).max()",
         exact="less_a_line(x, axis)", less_a_line=less_a_line),
]  # fmt: skip

FRAMING = {"x": "2 n", "fs": [1, 1e-3, 48000], "noverlap": [None, 0, 5, 7, 3], "nfft": [None, 11, 16, None]}
SPECTRA = [
    spectrum("welch(x, fs, window, 8, noverlap, nfft, detrend, onesided, scaling, -1, average)", **FRAMING,
             window=["hann", ("kaiser", 5)], detrend=["constant", False, "constant"], scaling=["density", "spectrum"],
             onesided=[True, True, False, True, False], average=["mean", "mean", "median", "mean", "median"]),
    spectrum("welch(x, window=w, axis=axis)", "nonfinite", axis=0, x="n 2",
             w=Operand("8", dtypes=REAL, values="ordinary", then=lambda w: w + (w == 0), fixed=True)),
    # The frames do not overlap, and only the last is spoiled.
    Case("sp.signal.welch(xp.append(x, x[:8] * np.nan), nperseg=8, noverlap=0, skip_nan=True)", dtypes=INEXACT,
         theirs="sp.signal.welch(x, nperseg=8, noverlap=0)", x=Operand("24", values="ordinary", fixed=True),
         scale="largest", ulps=64),
    *(spectrum(f"{name}(x, nperseg=8, detrend='linear')", "nonfinite", x="2 n") for name in ("welch", "stft")),
    spectrum("spectrogram(x, fs, ('tukey', 0.25), 8, noverlap, nfft, detrend, True, scaling, -1, mode)", **FRAMING,
             detrend=["constant", False], scaling=["density", "spectrum"], mode=["psd", "complex", "magnitude"]),
    spectrum("stft(x, fs, 'hann', 8, noverlap, nfft, detrend, onesided, boundary, padded, -1, scaling)", **FRAMING,
             detrend=[False, False, "constant"], onesided=[True, True, False], scaling=["spectrum", "psd"],
             boundary=["zeros", "even", "odd", "constant", None], padded=[True, True, True, False]),
]  # fmt: skip

CASES = TRANSFORMS + WINDOWS + CONVOLUTIONS + FILTERS + SPECTRA
