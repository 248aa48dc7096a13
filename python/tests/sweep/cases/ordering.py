"""Sorting, searching, order statistics, sets and histograms."""

import numpy as np

from sweep import COMPLEX, FLOATS, INEXACT, INTEGERS, REAL, Case, Operand, each

SORTED = Operand("n", then=np.sort)
MATRIX = Operand("m n", fixed=True)
SIDES = ["left", "right"]
METHODS = ["linear", "lower", "higher", "midpoint", "nearest"]
AXES = {"axis": [None, 0, -1, (0, 1)], "keep": [False, False, True]}
LARGEST = "np.max(abs(x), initial=0, where=np.isfinite(x))"
NUMBERS = [0.7, -1, 300, 2**63, 2**53 + 1, 1e300, np.nan, True]


def bounded(x):
    """Infinities as numbers beyond float64. NumPy interpolates beside an infinity as NaN, even with a weight of 0."""
    return np.clip(x, -(far := np.finfo(x.dtype).max / 4), far) if np.asarray(x).dtype == np.longdouble else x


def promoted(*arrays):
    return [np.asarray(x, np.result_type(*map(np.asarray, arrays))) for x in arrays]


def quantiles(names, arguments, **options):
    """NumPy refuses bools, and on no items its two forms disagree."""
    exact = f"np.{{}}(bounded(x), {arguments})"
    shared = {"dtypes": INTEGERS + INEXACT, "without": "empty", "scale": LARGEST, "exact": exact, "bounded": bounded}
    return each(f"xp.{{}}(x, {arguments})", names, **shared, **options)


CASES = [
    Case("xp.sort(x, axis=axis, kind=kind)", x="m n", axis=[-1, 0, None, 2], kind=[None, "stable", "heapsort"], ulps=0),
    Case("xp.argsort(x, axis=axis, kind='stable')", x="m n", axis=[-1, 0, None, 2]),
    Case("xp.sort(x, descending=True, stable=True)", theirs="np.flip(np.sort(x), -1)", x="n", ulps=0),
    Case(
        "xp.argsort(x, descending=True, stable=True)",
        theirs="n - 1 - np.argsort(x[::-1], stable=True)[::-1]",
        x=Operand("n", fixed=True),
    ),
    Case("xp.lexsort((x, y), axis=axis)", x="m n", y="m n", axis=[-1, 0]),
    Case("xp.take(xp.partition(x, kth=k, axis=axis), k, axis)", x="m n", k=[1, -1, 5], axis=[0, -1, None], ulps=0),
    Case("xp.take_along_axis(x, xp.argpartition(x, kth=1, axis=0), 0)[1]", x=Operand("m n", fixed=True), ulps=0),
    Case("xp.searchsorted(x, y, side=side), xp.searchsorted(x, x, side)", x=SORTED, y="m 2", side=SIDES),
    Case("xp.searchsorted(x, y, sorter=xp.argsort(x))", x="n", y="m"),
    Case(
        "xp.searchsorted(x, k), xp.searchsorted(x, k, 'right')",
        x=SORTED,
        k=NUMBERS,
        exact="[np.searchsorted(x.astype(np.clongdouble), k, side) for side in ('left', 'right')]",
    ),
    Case("xp.digitize(y, x, right=flag), xp.digitize(y, xp.flip(x), flag)", x=SORTED, y="m", flag=[False, True]),
    *each("xp.{}(x, axis=axis, keepdims=keep)", "median nanmedian", x="m n", **AXES, refuses=COMPLEX),
    *quantiles("quantile nanquantile", "q, axis=axis, keepdims=keep", x=MATRIX, q=[0.3, 0, 1, (0.5, 0.9), 1.5], **AXES),
    *quantiles(
        "percentile nanpercentile", "q, axis=axis, keepdims=keep", x=MATRIX, q=[30, 100, (2.5, 50), -1, 0], **AXES
    ),
    *quantiles("quantile nanquantile", "0.375, method=method", x="n", method=METHODS, refuses=COMPLEX),
    *quantiles("percentile nanpercentile", "37.5, method=method", x="n", method=METHODS, refuses=COMPLEX),
    Case("xp.unique(x, equal_nan=flag)", x="m n", flag=[True, False], ulps=0),
    Case(
        "xp.unique(x, return_index=True, return_inverse=True, return_counts=True, axis=axis)",
        x="m 2",
        axis=[None, 0, -1],
        ulps=0,
    ),
    *each("xp.{}(x)", "unique_all unique_counts", x="m n", ulps=0),
    # NumPy leaves the order of NaNs open here.
    Case("values, inverse = xp.unique_inverse(x); values, values[inverse]", x="m n", ulps=0),
    Case("xp.sort(xp.unique_values(x))", x="m n", ulps=0),
    Case("xp.isin(x, y, assume_unique=False, invert=flag)", x="m n", y="k", flag=[False, True]),
    Case("xp.isin(x, k), xp.isin(k, x), xp.isin(x, [k, 1])", x="n", k=NUMBERS),
    Case("xp.union1d(x, y), xp.union1d(x, 0.7)", x=Operand("m", fixed=True), y=MATRIX, ulps=0),
    Case("xp.setdiff1d(x, y)", x="m", y="n 2", ulps=0),
    # NumPy takes distinct integers that round to one float for an item of both arrays.
    *each(
        "xp.{}(x, y)",
        "intersect1d setxor1d",
        theirs="np.{}(*promoted(x, y))",
        x="m",
        y="n 2",
        promoted=promoted,
        ulps=0,
    ),
    Case("xp.bincount(x, minlength=k)", x=Operand("n", values="ordinary"), k=[0, 3, 20, -1]),
    Case(
        "xp.bincount(abs(x), weights=w)",
        x=Operand("n", dtypes=INTEGERS, values="ordinary"),
        w="n",
        without="empty",
        scale="np.bincount(abs(x).astype(int), abs(w).astype(float))",
    ),
    # An item within a rounding of an edge may fall on either side, but the counts must suit the edges that are given.
    Case(
        "counts, edges = xp.histogram(x, bins=k); counts - np.histogram(np.asarray(x), np.asarray(edges))[0], edges",
        x="m n",
        k=[1, 4, 10, 0],
        scale="largest",
        refuses=COMPLEX,
    ),
    Case(
        "xp.histogram(x, 5, range=ends, density=flag)",
        x="m n",
        ends=[(-2, 3), (0.1, 0.7), (1, 1), (2, 1)],
        flag=[False, False, True],
        scale="largest",
        refuses=COMPLEX,
    ),
    Case(
        "xp.histogram(x, edges, density=flag)",
        x="m",
        edges=Operand("4", then=np.sort, fixed=True),
        flag=[False, True],
        refuses=COMPLEX,
    ),
    Case("xp.histogram(x, edges)", x="m", edges=Operand("4", values="ordinary", fixed=True), dtypes=REAL),
    Case(
        "xp.histogram(x, 3, (-3, 3), weights=w)",
        x=Operand("n", dtypes=FLOATS, values="ordinary"),
        w="n",
        dtypes=INEXACT,
        scale="np.nansum(abs(w))",
    ),
    Case(
        "xp.histogram(x, [-3, 0, 1, 3], weights=w)",
        x="n",
        w=Operand("n", dtypes="int8 uint64 float32", values="ordinary"),
        dtypes=REAL,
        scale="np.sum(abs(w))",
    ),
]
