"""Distinct values, in sorted order, and histograms. How many values there are stays on the device."""

from collections.abc import Sequence
from typing import NamedTuple

from treadle._core import Array, call, call_any, call_many
from treadle._typing import Operand

__all__ = [
    "bincount", "histogram", "intersect1d", "isin", "setdiff1d", "setxor1d", "union1d", "unique", "unique_all",
    "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: Operand, /) -> UniqueAllResult:
    """The distinct values, where each first occurs, each item's place among them, and their counts. NaNs differ."""
    return UniqueAllResult(*call_any("unique_all", x, None, False))


def unique_counts(x: Operand, /) -> UniqueCountsResult:
    """The distinct values and how often each occurs. NaNs differ."""
    return UniqueCountsResult(*call_any("unique_counts", x, False))


def unique_inverse(x: Operand, /) -> UniqueInverseResult:
    """The distinct values and each item's place among them. NaNs differ."""
    found = unique_all(x)
    return UniqueInverseResult(found.values, found.inverse_indices)


def unique_values(x: Operand, /) -> Array:
    """The distinct values. NaNs differ."""
    return call("unique_values", x, False)


def unique(
    ar: Operand,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
) -> Array | tuple[Array, ...]:
    """The distinct values, or slices along an axis, and whichever parts of unique_all() are asked for."""
    asked = (True, return_index, return_inverse, return_counts)
    if axis is None and not (return_index or return_inverse):
        return call_many("unique_counts", ar, equal_nan) if return_counts else call("unique_values", ar, equal_nan)
    parts: list[Array] = [
        part for part, wanted in zip(call_any("unique_all", ar, axis, equal_nan), asked, strict=True) if wanted
    ]
    return parts[0] if len(parts) == 1 else tuple(parts)


def isin(x1: Operand, x2: Operand, /, assume_unique: bool = False, invert: bool = False) -> Array:
    """Whether each item of x1 is among those of x2. The result is the same whatever is assumed."""
    return call("isin", x1, x2, invert)


def union1d(ar1: Operand, ar2: Operand) -> Array:
    """The distinct values that are in either."""
    return call("union1d", ar1, ar2)


def intersect1d(ar1: Operand, ar2: Operand) -> Array:
    """The distinct values that are in both."""
    return call("intersect1d", ar1, ar2)


def setdiff1d(ar1: Operand, ar2: Operand) -> Array:
    """The distinct values of ar1 that are not in ar2."""
    return call("setdiff1d", ar1, ar2)


def setxor1d(ar1: Operand, ar2: Operand) -> Array:
    """The distinct values that are in only one."""
    return call("setxor1d", ar1, ar2)


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 up occurs, or the sum of its weights."""
    return call("bincount", x, weights, minlength)


def histogram(
    a: Operand,
    bins: Operand = 10,
    range: Sequence[float] | None = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, Array]:
    """The count in each bin, and the edges. bins is the edges, or the number of even bins over the range."""
    if isinstance(bins, str):
        raise TypeError(f"histogram: Treadle has no estimator {bins!r}; give the number of bins, or their edges")
    counts, edges = call_any("histogram", a, bins, range, weights, bool(density))
    return counts, edges
