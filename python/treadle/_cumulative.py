"""Running results along an axis, and differences."""

from typing import Any, Literal, Protocol, overload

from treadle._core import Array, call, call_any, call_many
from treadle._naming import named
from treadle._output import stored
from treadle._reduction_options import accumulator_dtype
from treadle._typing import Axes, DTypeLike, Operand, Out

__all__ = [
    "cummax", "cummin", "cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "diff", "gradient", "nancummax",
    "nancummin", "nancumprod", "nancumsum",
]  # fmt: skip


class _Total(Protocol):
    def __call__(
        self, x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None
    ) -> Array: ...


class _Extreme(Protocol):
    @overload
    def __call__(self, x: Operand, /, axis: int | None = None, *, return_index: Literal[False] = False) -> Array: ...
    @overload
    def __call__(
        self, x: Operand, /, axis: int | None = None, *, return_index: Literal[True]
    ) -> tuple[Array, Array]: ...


def _total(name: str, doc: str) -> _Total:
    def function(x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None) -> Array:
        if out is None:
            return call(name, x, axis, dtype)
        return stored(name, call(name, x, axis, accumulator_dtype(name, x, dtype, out)), out, "unsafe")

    return named(function, name, f"{doc} With no axis it runs over all items in row-major order.")


def _extreme(name: str, doc: str) -> _Extreme:
    with_indices = f"{name.removeprefix('nan')}_with_indices"

    def function(x: Operand, /, axis: int | None = None, *, return_index: bool = False) -> Any:
        return call_any(with_indices, x, axis, name.startswith("nan")) if return_index else call(name, x, axis)

    return named(function, name, f"{doc} return_index also gives the index at which each first came.")


cumsum = _total("cumsum", "The running sum.")
cumprod = _total("cumprod", "The running product.")
nancumsum = _total("nancumsum", "The running sum, with NaN as 0.")
nancumprod = _total("nancumprod", "The running product, with NaN as 1.")
cummin = _extreme("cummin", "The least item so far. NaN spreads.")
cummax = _extreme("cummax", "The greatest item so far. NaN spreads.")
nancummin = _extreme("nancummin", "The least number so far, or NaN before the first.")
nancummax = _extreme("nancummax", "The greatest number so far, or NaN before the first.")


def cumulative_sum(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    include_initial: bool = False,
) -> Array:
    """The running sum, which may start with 0. An array of several axes needs one named."""
    dtype = accumulator_dtype("cumulative_sum", x, dtype, out)
    return stored("cumulative_sum", call("cumulative_sum", x, axis, dtype, include_initial), out, "unsafe")


def cumulative_prod(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    include_initial: bool = False,
) -> Array:
    """The running product, which may start with 1. An array of several axes needs one named."""
    dtype = accumulator_dtype("cumulative_prod", x, dtype, out)
    return stored("cumulative_prod", call("cumulative_prod", x, axis, dtype, include_initial), out, "unsafe")


def diff(
    x: Operand, /, n: int = 1, axis: int = -1, prepend: Operand | None = None, append: Operand | None = None
) -> Array:
    """Each item less the one before, n times over. Bools give whether they differ."""
    if n == 0 and isinstance(x, Array):
        return x
    return call("diff", x, n, axis, prepend, append)


def gradient(f: Operand, *spacings: Operand, axis: Axes = None, edge_order: int = 1) -> Array | tuple[Array, ...]:
    """Central differences along each axis, as one array if there is one axis. A spacing is a step or coordinates."""
    slopes = call_many("gradient", f, spacings, axis, edge_order)
    return slopes[0] if len(slopes) == 1 else slopes
