"""Random items of each dtype, for each variation of values."""

import numpy as np


def draw(rng, shape, dtype, values, subnormals):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < (0.2 if values == "zeros" else 0.5))
    if dtype.kind in "iu":
        return np.asarray(_integers(rng, shape, np.iinfo(dtype), values), dtype)
    items = np.empty(shape, dtype)
    items.real = _floats(rng, shape, np.finfo(dtype), values, subnormals)
    if dtype.kind == "c":
        items.imag = _floats(rng, shape, np.finfo(dtype), values, subnormals)
    return items


def _among(rng, items, special, share):
    """The items, with that share of them replaced by special ones."""
    return np.where(rng.random(items.shape) < share, rng.choice(special, items.shape), items)


def _integers(rng, shape, info, values):
    small = rng.integers(max(info.min, -9), 10, shape, info.dtype)
    if values == "huge":
        return rng.integers(info.min // 2, info.max // 2, shape, info.dtype)
    if values == "scattered":
        wide = rng.integers(info.min, info.max, shape, info.dtype, endpoint=True)
        return wide >> rng.integers(0, info.bits, shape, info.dtype)
    if values == "limits":
        ends = [info.min, info.min + 1, info.max - 1, info.max, info.max // 2 + 1, -1 if info.min else 1]
        return _among(rng, small, np.array(ends, info.dtype), 0.8)
    if values in ("zeros", "tiny"):
        return _among(rng, small, np.array([0, 0, 0, 1], info.dtype), 0.8)
    return small


def _floats(rng, shape, info, values, subnormals):
    # Some halves and whole numbers make ties for rounding and sorting.
    ordinary = _among(rng, rng.normal(0, 2, shape), np.arange(-6, 7) / 2, 0.25)
    near_one = rng.choice([-1, 1], shape) * rng.uniform(1, 2, shape)
    # Five eighths of the exponent range: a square is out of range, and a sum of many items is not.
    reach = info.maxexp * 5 // 8
    if values == "huge":
        return np.ldexp(near_one, reach)
    if values == "tiny":
        return np.ldexp(near_one, -reach)
    if values == "scattered":
        return np.ldexp(near_one, rng.integers(-reach, reach, shape, endpoint=True))
    if values == "limits":
        largest, least = float(info.max), float(info.smallest_normal)
        ends = [largest, float(np.nextafter(info.max, 0)), 0.75 * largest, 0.5 * largest, least, 3 * least]
        ends += [float(info.smallest_subnormal), least / 4] if subnormals else []
        return _among(rng, ordinary, np.outer(ends, [1, -1]).ravel(), 0.8)
    if values == "nonfinite":
        return _among(rng, ordinary, [np.nan, np.inf, -np.inf], rng.choice([0.15, 0.5]))
    if values == "zeros":
        return _among(rng, ordinary, [0.0, -0.0], 0.75)
    return ordinary
