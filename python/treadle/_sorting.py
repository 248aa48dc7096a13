"""Sorting, searching and order statistics. Sorts are stable, and NaN comes last."""

from collections.abc import Sequence

from treadle._core import Array, call
from treadle._output import stored
from treadle._typing import Axes, Operand, Out, ShapeLike

__all__ = [
    "argpartition", "argsort", "lexsort", "median", "nanmedian", "nanpercentile", "nanquantile", "partition",
    "percentile", "quantile", "searchsorted", "sort",
]  # fmt: skip


def _check_kind(kind: str | None) -> None:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f"sort kind must be 'quicksort', 'mergesort', 'heapsort' or 'stable', not {kind!r}")


def sort(
    x: Operand, /, axis: int | None = -1, kind: str | None = None, *, descending: bool = False, stable: bool = True
) -> Array:
    """The items in order along an axis. Every kind is the same stable sort."""
    _check_kind(kind)
    return call("sort", x, axis, descending)


def argsort(
    x: Operand, /, axis: int | None = -1, kind: str | None = None, *, descending: bool = False, stable: bool = True
) -> Array:
    """The indices that sort along an axis. Equal items keep their order."""
    _check_kind(kind)
    return call("argsort", x, axis, descending)


def lexsort(keys: Sequence[Operand] | Array, axis: int = -1) -> Array:
    """The indices that sort by the last key, then by the one before it, and so on."""
    return call("lexsort", list(keys), axis)


def partition(a: Operand, kth: ShapeLike, axis: int | None = -1) -> Array:
    """The items with each kth in its sorted place, none greater before it and none less after it."""
    return call("partition", a, kth, axis)


def argpartition(a: Operand, kth: ShapeLike, axis: int | None = -1) -> Array:
    """The indices that partition along an axis."""
    return call("argpartition", a, kth, axis)


def searchsorted(x1: Operand, x2: Operand, /, side: str = "left", sorter: Operand | None = None) -> Array:
    """Where each of x2 would go in the sorted x1: before its equals, or after them for side="right"."""
    return call("searchsorted", x1, x2, side, sorter)


def median(a: Operand, axis: Axes = None, out: Out = None, *, keepdims: bool = False) -> Array:
    """The middle item, or the mean of the two middle ones."""
    return stored("median", call("median", a, axis, keepdims), out, "unsafe")


def nanmedian(a: Operand, axis: Axes = None, out: Out = None, *, keepdims: bool = False) -> Array:
    """The median of the items that are not NaN."""
    return stored("nanmedian", call("nanmedian", a, axis, keepdims), out, "unsafe")


def quantile(
    a: Operand, q: Operand, axis: Axes = None, out: Out = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The quantiles q, from 0 to 1, by the method "linear", "lower", "higher", "midpoint" or "nearest"."""
    return stored("quantile", call("quantile", a, q, axis, keepdims, method), out, "unsafe")


def nanquantile(
    a: Operand, q: Operand, axis: Axes = None, out: Out = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The quantiles of the items that are not NaN."""
    return stored("nanquantile", call("nanquantile", a, q, axis, keepdims, method), out, "unsafe")


def percentile(
    a: Operand, q: Operand, axis: Axes = None, out: Out = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """quantile(), with q from 0 to 100."""
    return stored("percentile", call("percentile", a, q, axis, keepdims, method), out, "unsafe")


def nanpercentile(
    a: Operand, q: Operand, axis: Axes = None, out: Out = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """nanquantile(), with q from 0 to 100."""
    return stored("nanpercentile", call("nanpercentile", a, q, axis, keepdims, method), out, "unsafe")
