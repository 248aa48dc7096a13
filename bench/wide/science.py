"""Calls that SciPy has, moving windows and random distributions."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.ndimage
import scipy.signal
from calls import IMAGE, N, f64, u8
from inputs import Maker, Row, changed, integers, normal, row, uniform
from portable import scipy_module


def of(module: str, program: Callable[..., Any], *makers: Maker) -> Row:
    """The program takes that module of SciPy, or the library's own version of it, in place of `xp`."""

    def run(xp: Any, *arrays: Any) -> Any:
        return program(scipy_module(xp, module), *arrays)

    return row(run, *makers, jit=False)


def coefficients_beside(x: Any, numbers: Any) -> Any:
    """Of the libraries, only CuPy refuses coefficients on the host."""
    return importlib.import_module("cupy").asarray(numbers) if type(x).__module__.startswith("cupy") else numbers


def blobs(level: float) -> Maker:
    """A mask of regions about ten pixels across."""
    return changed(normal(*IMAGE), lambda x: scipy.ndimage.gaussian_filter(x, 3) > level / 10)


def labels_of(mask: Any) -> Any:
    return scipy.ndimage.label(mask)[0]


LOW_PASS = scipy.signal.butter(4, 0.1)
SECTIONS = scipy.signal.butter(6, [0.05, 0.2], "bandpass", output="sos")
RECORDING = normal(N // 4, dtype=f64)
REGIONS = uniform(*IMAGE), changed(blobs(1), labels_of), lambda rng, shrink: np.arange(1, 5_000 // shrink)
DISC = np.hypot(*np.ogrid[-3:4, -3:4]) <= 3.2

SIGNALS = {
    "dct_rows": of("fft", lambda sp, x: sp.dct(x, norm="ortho"), normal(10_007, 1_000)),
    "dst_columns_f64": of("fft", lambda sp, x: sp.idst(x, axis=0), normal(360, 20_011, dtype=f64, along=1)),
    "dct_2d": of("fft", lambda sp, x: sp.dctn(x), normal(2_160, 3_840)),
    "filtfilt": of(
        "signal", lambda sp, x: sp.filtfilt(*(coefficients_beside(x, half) for half in LOW_PASS), x), RECORDING
    ),
    "sosfiltfilt": of(
        "signal", lambda sp, x: sp.sosfiltfilt(coefficients_beside(x, SECTIONS), x), normal(33, 200_003, dtype=f64)
    ),
    "resample": of("signal", lambda sp, x: sp.resample(x, 44_100, axis=1), normal(201, 48_000)),
    "resample_poly": of("signal", lambda sp, x: sp.resample_poly(x, 147, 160), normal(N // 2)),
    "upfirdn": of("signal", lambda sp, h, x: sp.upfirdn(h, x, 3, 2), normal(91, along=None), normal(N // 2)),
    "decimate": of("signal", lambda sp, x: sp.decimate(x, 5), RECORDING),
    "istft": of("signal", lambda sp, z: sp.istft(z)[1], normal(129, 20_011, dtype=np.complex64, along=1)),
    "oaconvolve": of("signal", lambda sp, x, h: sp.oaconvolve(x, h, "same"), normal(N // 2), normal(301, along=None)),
    "csd": of("signal", lambda sp, x, y: sp.csd(x, y, nperseg=1_000)[1], normal(N // 4), normal(N // 4)),
    "medfilt": of("signal", lambda sp, x: sp.medfilt(x, 9), normal(N // 2)),
    "savgol_filter": of("signal", lambda sp, x: sp.savgol_filter(x, 31, 3), normal(N // 2, dtype=f64)),
    "find_peaks": of("signal", lambda sp, x: sp.find_peaks(x, height=1)[0], normal(N // 2, dtype=f64)),
    "prominent_peaks": of(
        "signal", lambda sp, x: sp.find_peaks(x, prominence=3, width=1)[0], normal(N // 20, dtype=f64)
    ),
    "chirp": of("signal", lambda sp, t: sp.chirp(t, 20, 1, 9e3, "logarithmic"), uniform(N // 2, dtype=f64)),
}

IMAGES = {
    "median_filter_3": of("ndimage", lambda sp, x: sp.median_filter(x, 3), normal(*IMAGE)),
    "median_filter_9_u8": of("ndimage", lambda sp, x: sp.median_filter(x, 9), integers(256, 1_081, 1_921, dtype=u8)),
    "maximum_filter_15": of("ndimage", lambda sp, x: sp.maximum_filter(x, 15), normal(*IMAGE)),
    "grey_opening_disc": of(
        "ndimage",
        lambda sp, x: sp.grey_opening(x, footprint=coefficients_beside(x, DISC)),
        integers(256, *IMAGE, dtype=u8),
    ),
    "binary_closing": of("ndimage", lambda sp, x: sp.binary_closing(x, iterations=2, brute_force=True), blobs(0.5)),
    "binary_fill_holes": of("ndimage", lambda sp, x: sp.binary_fill_holes(x), blobs(-0.1)),
    "label": of("ndimage", lambda sp, x: sp.label(x)[0], blobs(0.5)),
    "mean_by_label": of("ndimage", lambda sp, *regions: sp.mean(*regions), *REGIONS),
    "maximum_by_label": of("ndimage", lambda sp, *regions: sp.maximum(*regions), *REGIONS),
    "distance_transform": of("ndimage", lambda sp, x: sp.distance_transform_edt(x), blobs(-1)),
    "distance_to_few": of(
        "ndimage", lambda sp, x: sp.distance_transform_edt(x), changed(uniform(*IMAGE), lambda x: x > 1e-5)
    ),
    "zoom_cubic": of("ndimage", lambda sp, x: sp.zoom(x, 1.9, mode="mirror"), normal(1_081, 1_921)),
    "rotate_linear": of("ndimage", lambda sp, x: sp.rotate(x, 17, order=1), normal(*IMAGE)),
    "map_coordinates_3d": of(
        "ndimage",
        lambda sp, x, at: sp.map_coordinates(x, at, order=1),
        normal(131, 151, 171, along=None),
        changed(uniform(3, N // 4, along=1), lambda at: 130 * at),
    ),
}


def moving(name: str, window: int, theirs: Callable[..., Any], maker: Maker) -> Row:
    """The peers have no such function, and take the fastest form that they do have."""

    def run(xp: Any, x: Any) -> Any:
        return getattr(xp, f"moving_{name}")(x, window) if xp.__name__ == "treadle" else theirs(xp, x, window)

    return row(run, maker, jit=False)


def by_filter(name: str) -> Callable[..., Any]:
    def run(xp: Any, x: Any, window: int) -> Any:
        filtered = of("ndimage", lambda sp: getattr(sp, name)(x, window)).program(xp)
        return filtered[window // 2 : -(window // 2)]

    return run


def mean_by_sums(xp: Any, x: Any, window: int) -> Any:
    sums = xp.cumsum(xp.concatenate([xp.zeros(1, x.dtype), x]))
    return (sums[window:] - sums[:-window]) / window


def deviation_by_sums(xp: Any, x: Any, window: int) -> Any:
    return xp.sqrt(mean_by_sums(xp, x * x, window) - mean_by_sums(xp, x, window) ** 2)


def running_integral(xp: Any, y: Any) -> Any:
    return xp.cumulative_trapezoid(y) if xp.__name__ == "treadle" else xp.cumsum((y[1:] + y[:-1]) / 2)


def most_common(xp: Any, x: Any) -> Any:
    if xp.__name__ == "treadle":
        return xp.mode(x).mode
    values, counts = xp.unique(x, return_counts=True)
    return values[counts.argmax()]


WINDOWS = {
    "moving_mean_9": moving("mean", 9, by_filter("uniform_filter1d"), normal(N)),
    "moving_mean_1001": moving("mean", 1_001, mean_by_sums, normal(N // 2, dtype=f64)),
    "moving_max_101": moving("max", 101, by_filter("maximum_filter1d"), normal(N)),
    "moving_std_101": moving("std", 101, deviation_by_sums, normal(N // 2, dtype=f64)),
    "moving_median_101": moving("median", 101, by_filter("median_filter"), normal(N // 8)),
    "cumulative_trapezoid": row(running_integral, uniform(N, dtype=f64)),
    "mode": row(most_common, integers(50_000, N // 2), jit=False),
}

POSITIVE = changed(uniform(N // 2, dtype=f64), lambda x: 30 * x + 0.01)

SPECIAL = {
    "ndtr": of("special", lambda sp, x: sp.ndtr(x), normal(N)),
    "ndtri_f64": of("special", lambda sp, p: sp.ndtri(p), changed(POSITIVE, lambda x: x / 31)),
    "expit": of("special", lambda sp, x: sp.expit(x), normal(N)),
    "logsumexp": of("special", lambda sp, x: sp.logsumexp(x, axis=1), normal(20_011, 1_001)),
    "digamma_f64": of("special", lambda sp, x: sp.digamma(x), POSITIVE),
    "gammainc_f64": of("special", lambda sp, a, x: sp.gammainc(a, x), POSITIVE, POSITIVE),
    "bessel_j0_f64": of("special", lambda sp, x: sp.j0(x), POSITIVE),
    "bessel_i1_f64": of("special", lambda sp, x: sp.i1(x), POSITIVE),
}


@functools.cache
def generator(xp: Any) -> Any:
    return xp.random.default_rng(1)


def draws(program: Callable[[Any, Any], Any]) -> Row:
    """Libraries draw different numbers, so the check is of their mean and deviation, to the precision of float16."""
    made = row(lambda xp, x: program(generator(xp), x), POSITIVE, jit=False)
    return made._replace(summary=lambda x: np.array([x.mean(), x.std()], np.float16))


DISTRIBUTIONS = {
    "random_gamma": draws(lambda rng, x: rng.gamma(2.5, 1.0, x.size)),
    "random_beta": draws(lambda rng, x: rng.beta(0.7, 3.0, x.size)),
    "random_chisquare": draws(lambda rng, x: rng.chisquare(5.0, x.size)),
    "random_poisson_rates": draws(lambda rng, x: rng.poisson(x, x.size)),
    "random_binomial": draws(lambda rng, x: rng.binomial(100, 0.3, x.size)),
}

PROGRAMS: dict[str, Row] = SIGNALS | IMAGES | WINDOWS | SPECIAL | DISTRIBUTIONS
