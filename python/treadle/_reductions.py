"""Reductions over any axes. Each nan form skips NaN as it reads, with no mask in memory.

`where` chooses the items, `initial` is one more, and `out` takes the result in any dtype.
"""

from typing import Protocol

from treadle._core import Array, call
from treadle._naming import named
from treadle._output import stored
from treadle._reduction_options import mean_with_options, reduce_with_options, spread_where
from treadle._typing import Axes, DTypeLike, Operand, Out

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "max", "mean", "min", "nanargmax", "nanargmin", "nanmax",
    "nanmean", "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "prod", "std", "sum", "var",
]  # fmt: skip


class _Total(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None,
        keepdims: bool = False, initial: Operand | None = None, where: Operand = True,
    ) -> Array: ...  # fmt: skip


def _total(name: str, doc: str) -> _Total:
    def function(
        x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None,
        keepdims: bool = False, initial: Operand | None = None, where: Operand = True,
    ) -> Array:  # fmt: skip
        if out is None and initial is None and where is True:
            return call(name, x, axis, keepdims, dtype)
        return reduce_with_options(name, x, axis, dtype, out, keepdims, initial, where)

    return named(function, name, doc)


class _Extreme(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False,
        initial: Operand | None = None, where: Operand = True,
    ) -> Array: ...  # fmt: skip


def _extreme(name: str, doc: str) -> _Extreme:
    def function(
        x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False,
        initial: Operand | None = None, where: Operand = True,
    ) -> Array:  # fmt: skip
        if out is None and initial is None and where is True:
            return call(name, x, axis, keepdims)
        return reduce_with_options(name, x, axis, None, out, keepdims, initial, where)

    return named(function, name, doc)


class _Truth(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, where: Operand = True
    ) -> Array: ...  # fmt: skip


def _truth(name: str, doc: str) -> _Truth:
    def function(
        x: Operand, /, axis: Axes = None, out: Out = None, keepdims: bool = False, *, where: Operand = True
    ) -> Array:  # fmt: skip
        if out is None and where is True:
            return call(name, x, axis, keepdims)
        return reduce_with_options(name, x, axis, None, out, keepdims, None, where)

    return named(function, name, doc)


class _Position(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, out: Out = None, *, keepdims: bool = False
    ) -> Array: ...  # fmt: skip


def _position(name: str, doc: str) -> _Position:
    def function(
        x: Operand, /, axis: Axes = None, out: Out = None, *, keepdims: bool = False
    ) -> Array:  # fmt: skip
        index = call(name, x, axis, keepdims)
        return index if out is None else stored(name, index, out, "unsafe")

    return named(function, name, doc)


class _Mean(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None,
        keepdims: bool = False, *, where: Operand = True,
    ) -> Array: ...  # fmt: skip


def _mean(name: str, doc: str) -> _Mean:
    def function(
        x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None,
        keepdims: bool = False, *, where: Operand = True,
    ) -> Array:  # fmt: skip
        if out is None and where is True:
            return call(name, x, axis, keepdims, dtype)
        return mean_with_options(name, x, axis, dtype, out, keepdims, where)

    return named(function, name, doc)


class _Spread(Protocol):
    def __call__(
        self, x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0.0,
        keepdims: bool = False, *, where: Operand = True, correction: float = 0.0,
    ) -> Array: ...  # fmt: skip


def _spread(name: str, doc: str) -> _Spread:
    def function(
        x: Operand, /, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0.0,
        keepdims: bool = False, *, where: Operand = True, correction: float = 0.0,
    ) -> Array:  # fmt: skip
        if correction and ddof:
            raise ValueError(f"{name}: ddof is another name for correction; give one of them")
        if where is True:
            spread = call(name, x, axis, keepdims, correction or ddof, dtype)
        else:
            spread = spread_where(name, x, axis, dtype, correction or ddof, keepdims, where)
        return spread if out is None else stored(name, spread, out, "unsafe")

    return named(function, name, f"{doc} The squared deviations are divided by their count less correction, or ddof.")


sum = _total("sum", "The sum. With no dtype, bools and integers are added in 64 bits.")
prod = _total("prod", "The product. With no dtype, bools and integers are multiplied in 64 bits.")
mean = _mean("mean", "The mean, which is NaN for no items.")
var = _spread("var", "The variance.")
std = _spread("std", "The standard deviation.")
min = amin = _extreme("min", "The least item, or NaN if there is one. No items is an error.")
max = amax = _extreme("max", "The greatest item, or NaN if there is one. No items is an error.")
argmin = _position("argmin", "The index of the first NaN or else the first least item, along one axis or all.")
argmax = _position("argmax", "The index of the first NaN or else the first greatest item, along one axis or all.")
any = _truth("any", "Whether some item is not 0.")
all = _truth("all", "Whether no item is 0.")

nansum = _total("nansum", "sum() with NaN as 0.")
nanprod = _total("nanprod", "prod() with NaN as 1.")
nanmean = _mean("nanmean", "The mean of the items that are not NaN, in one pass.")
nanvar = _spread("nanvar", "The variance of the items that are not NaN.")
nanstd = _spread("nanstd", "The standard deviation of the items that are not NaN.")
nanmin = _extreme("nanmin", "The least number, or NaN if all are.")
nanmax = _extreme("nanmax", "The greatest number, or NaN if all are.")
nanargmin = _position("nanargmin", "The index of the first least number. If all are NaN, reading it is an error.")
nanargmax = _position("nanargmax", "The index of the first greatest number. If all are NaN, reading it is an error.")
