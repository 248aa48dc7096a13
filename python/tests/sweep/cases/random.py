"""Random numbers are not NumPy's, so these compare what does not depend on the stream."""

import numpy as np

import treadle as td
from sweep import FLOATS, INTEGERS, Case, Operand, each

RNG = "rng = xp.random.default_rng(seed=7); "
PARAMETER = Operand("n", fixed=True)
INTEGER_RANGES = [(0, 2), (-3, 0), (126, 128), (255, 256), (2**63 - 2, 2**63), (2**64 - 1, 2**64), (3, 3), (3, 2)]


def standard(name, length, dtype):
    """The draws that a distribution shifts and scales."""
    return np.asarray(getattr(td.random.default_rng(7), f"standard_{name}")((3, length), dtype))


def lies_between(draws, ends):
    x, (low, high) = np.asarray(draws), np.asarray(ends)
    return (low <= x) & ((x < high) | (x == low))


def scaled_cases(like):
    shared = {"x": PARAMETER, "dtypes": like, "without": "mixed", "like": [like], "standard": standard}
    return [
        Case(
            RNG + "rng.normal(loc=y, scale=abs(x), size=(3, n), dtype=dtype)",
            theirs="y + abs(x) * standard('normal', n, like)",
            scale="abs(y)",
            y=PARAMETER,
            **shared,
        ),
        Case(
            RNG + "rng.exponential(scale=abs(x), size=(3, n), dtype=dtype)",
            theirs="abs(x) * standard('exponential', n, like)",
            **shared,
        ),
    ]


CASES = [
    Case("xp.random.default_rng(7, device=device).random().shape", theirs="()", dtypes="float64"),
    *each(
        RNG + "x = rng.{}(size=size, dtype=dtype); x.dtype, x.shape",
        "random standard_normal standard_exponential",
        # NumPy draws no float16.
        dtypes="int32 float32 float64 complex64",
        size=[5, (2, 0), (3, 4), -1],
    ),
    Case(
        RNG + "lies_between(rng.uniform(low=ends[0], high=ends[1], size=(40, n), dtype=dtype), ends)",
        theirs="np.ones((40, n), bool)",
        ends=Operand("2 n", then=lambda x: np.sort(x, 0), fixed=True),
        dtypes=FLOATS,
        without="nonfinite",
        lies_between=lies_between,
    ),
    *[case for like in FLOATS.split() for case in scaled_cases(like)],
    Case(
        RNG + "xp.unique(rng.integers(ends[0], high=ends[1], size=200, dtype=dtype, endpoint=flag))",
        ends=INTEGER_RANGES,
        flag=[False, True, False],
        dtypes="bool " + INTEGERS,
    ),
    Case(RNG + "xp.sort(rng.permutation(x, axis=axis), axis)", x=Operand("m n", fixed=True), axis=[0, 1, 2], ulps=0),
    Case(RNG + "rng.shuffle(x, axis=axis); xp.sort(x, axis)", x=Operand("m n", fixed=True), axis=[0, -1], ulps=0),
    Case(RNG + "xp.sort(rng.choice(x, size=n, replace=False, axis=1))", x=Operand("m n", fixed=True), ulps=0),
    Case(RNG + "rng.choice(x, (2, 3), p=p)", x=Operand("3", fixed=True), p=[[0, 1, 0], [0.5, 0, 0], [1, 0]], ulps=0),
]
