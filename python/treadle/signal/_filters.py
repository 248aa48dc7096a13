"""Convolution and filters. `mode` is "full", "same" as the first array, or "valid" where the two wholly overlap."""

from typing import overload

from treadle._core import Array, call_many
from treadle._typing import Operand

__all__ = ["lfilter", "sosfilt"]


@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def lfilter(
    b: Operand, a: Operand, x: Operand, axis: int = -1, zi: Operand | None = None
) -> Array | tuple[Array, Array]:
    """Filters by the numerator b and the denominator a. Given the state zi, it also returns the final state."""
    y, zf = call_many("signal.lfilter", b, a, x, axis, zi)
    return y if zi is None else (y, zf)


@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: Operand | None = None) -> Array | tuple[Array, Array]:
    """Filters by rows of second-order sections. Given the state zi, it also returns the final state.

    As in SciPy, float64 sections make the result float64.
    """
    y, zf = call_many("signal.sosfilt", sos, x, axis, zi)
    return y if zi is None else (y, zf)
