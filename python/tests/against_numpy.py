"""Runs one expression in NumPy and in Treadle, and compares."""

import warnings

import numpy as np

import treadle as td

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
DTYPES = ["bool", *INTEGERS, *FLOATS, *COMPLEX]


def sample(shape, dtype="float32", seed=0):
    """Small numbers of both signs."""
    rng = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return rng.integers(-9 if kind == "i" else 0, 2 if kind == "b" else 10, shape).astype(dtype)
    return np.asarray(rng.normal(size=shape) + (1j * rng.normal(size=shape) if kind == "c" else 0), dtype)


def assert_same(ours, theirs, ulps=8, atol=0.0, label=""):
    if isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs), label
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, ulps, atol, label)
        return
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), label
    if theirs.dtype.kind in "fc":
        info = np.finfo(theirs.dtype)
        wide = np.result_type(theirs, np.float64)
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(
                ours.astype(wide), theirs.astype(wide), ulps * float(info.eps), atol + float(info.tiny), err_msg=label
            )
    else:
        np.testing.assert_array_equal(ours, theirs, err_msg=label)


def assert_close(ours, theirs, epsilons=8, label=""):
    """Within so many of our type's epsilons of their largest item, as suits sums of many terms."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape, label
    largest = np.max(abs(theirs), initial=0, where=np.isfinite(theirs))
    np.testing.assert_allclose(ours, theirs, 0, epsilons * np.finfo(ours.dtype).eps * largest, err_msg=label)


def compare(expression, *arrays, device="interpreter", **tolerances):
    """`expression` is source text in xp, the module, and x, y and z, the arrays."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = eval(expression, {"xp": np, "np": np, **dict(zip("xyz", arrays, strict=False))})
    uploaded = (td.asarray(array, device=device) for array in arrays)
    ours = eval(expression, {"xp": td, "np": np, **dict(zip("xyz", uploaded, strict=False))})
    assert_same(ours, theirs, label=f"{expression} of {[str(array.dtype) for array in arrays]}", **tolerances)
