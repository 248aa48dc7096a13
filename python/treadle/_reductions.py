"""Reductions over any axes. Each nan form skips NaN as it reads, with no mask in memory."""

from typing import Protocol

from treadle._core import Array, call
from treadle._naming import named
from treadle._typing import Axes, DTypeLike, Operand

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min", "nanargmax", "nanargmin",
    "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "prod", "std", "sum", "var", "vecdot",
]  # fmt: skip


class _Plain(Protocol):
    def __call__(self, x: Operand, /, axis: Axes = None, *, keepdims: bool = False) -> Array: ...


class _Typed(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> Array: ...


class _Spread(Protocol):
    def __call__(
        self,
        x: Operand,
        /,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        *,
        correction: float = 0.0,
        ddof: float = 0.0,
        keepdims: bool = False,
    ) -> Array: ...


def _plain(name: str, doc: str) -> _Plain:
    def function(x: Operand, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return call(name, x, axis, keepdims)

    return named(function, name, doc)


def _typed(name: str, doc: str) -> _Typed:
    def function(x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
        return call(name, x, axis, keepdims, dtype)

    return named(function, name, doc)


def _spread(name: str, doc: str) -> _Spread:
    def function(
        x: Operand,
        /,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        *,
        correction: float = 0.0,
        ddof: float = 0.0,
        keepdims: bool = False,
    ) -> Array:
        if correction and ddof:
            raise ValueError(f"{name}: ddof is another name for correction; give one of them")
        return call(name, x, axis, keepdims, correction or ddof, dtype)

    return named(function, name, f"{doc} The squared deviations are divided by their count less correction, or ddof.")


sum = _typed("sum", "The sum. With no dtype, bools and integers are added in 64 bits.")
prod = _typed("prod", "The product. With no dtype, bools and integers are multiplied in 64 bits.")
mean = _typed("mean", "The mean, which is NaN for no items.")
var = _spread("var", "The variance.")
std = _spread("std", "The standard deviation.")
min = amin = _plain("min", "The least item, or NaN if there is one. No items is an error.")
max = amax = _plain("max", "The greatest item, or NaN if there is one. No items is an error.")
argmin = _plain("argmin", "The index of the first NaN or else the first least item, along one axis or all.")
argmax = _plain("argmax", "The index of the first NaN or else the first greatest item, along one axis or all.")
any = _plain("any", "Whether some item is not 0.")
all = _plain("all", "Whether no item is 0.")
count_nonzero = _plain("count_nonzero", "How many items are not 0.")

nansum = _typed("nansum", "sum() with NaN as 0.")
nanprod = _typed("nanprod", "prod() with NaN as 1.")
nanmean = _typed("nanmean", "The mean of the items that are not NaN, in one pass.")
nanvar = _spread("nanvar", "The variance of the items that are not NaN.")
nanstd = _spread("nanstd", "The standard deviation of the items that are not NaN.")
nanmin = _plain("nanmin", "The least number, or NaN if all are.")
nanmax = _plain("nanmax", "The greatest number, or NaN if all are.")
nanargmin = _plain("nanargmin", "The index of the first least number. If all are NaN, reading it is an error.")
nanargmax = _plain("nanargmax", "The index of the first greatest number. If all are NaN, reading it is an error.")


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """sum(conj(x1) * x2) along an axis of each. The other axes broadcast."""
    return call("vecdot", x1, x2, axis)
