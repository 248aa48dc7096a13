"""Products of matrices and tensors."""

from collections.abc import Sequence

from treadle._core import Array, call
from treadle._typing import DTypeLike, Operand, ShapeLike

__all__ = ["cross", "dot", "inner", "matmul", "outer", "tensordot", "trace"]


def matmul(x1: Operand, x2: Operand, /) -> Array:
    """The matrix product over the last two axes. The others broadcast, and a vector is a row or a column."""
    return call("matmul", x1, x2)


def tensordot(x1: Operand, x2: Operand, /, axes: int | Sequence[ShapeLike] = 2) -> Array:
    """Sums products over the last `axes` axes of x1 and the first of x2, or over a pair of lists of axes."""
    if not isinstance(axes, Sequence):
        return call("tensordot", x1, x2, axes)
    first, second = axes
    return call("tensordot_along", x1, x2, first, second)


def dot(a: Operand, b: Operand) -> Array:
    """Sums products over the last axis of a and the last but one of b."""
    return call("dot", a, b)


def inner(a: Operand, b: Operand, /) -> Array:
    """Sums products over the last axis of each."""
    return call("inner", a, b)


def outer(a: Operand, b: Operand) -> Array:
    """The product of each item of a with each of b, as a matrix."""
    return call("outer", a, b)


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The cross product of vectors of 3 along an axis."""
    return call("cross", x1, x2, axis)


def trace(a: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal."""
    return call("trace", a, offset, axis1, axis2, dtype)
