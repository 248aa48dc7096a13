"""Products of matrices and tensors."""

from collections.abc import Sequence

from treadle._core import Array, call
from treadle._output import stored
from treadle._reduction_options import accumulator_dtype
from treadle._typing import Casting, DTypeLike, Operand, Out, ShapeLike
from treadle._ufuncs.call import cast_for_loop, outputs

__all__ = ["matmul", "tensordot", "trace", "vecdot"]


def matmul(
    x1: Operand,
    x2: Operand,
    /,
    out: Out | tuple[Out] = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """The matrix product over the last two axes. The others broadcast, and a vector is a row or a column."""
    if out is None and dtype is None and casting == "same_kind":
        return call("matmul", x1, x2)
    product = call("matmul", *cast_for_loop("matmul", (x1, x2), dtype, casting))
    return stored("matmul", product, outputs("matmul", out, 1)[0], casting)


def vecdot(
    x1: Operand,
    x2: Operand,
    /,
    out: Out | tuple[Out] = None,
    *,
    axis: int = -1,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """sum(conj(x1) * x2) along an axis of each. The other axes broadcast."""
    if out is None and dtype is None and casting == "same_kind":
        return call("vecdot", x1, x2, axis)
    product = call("vecdot", *cast_for_loop("vecdot", (x1, x2), dtype, casting), axis)
    return stored("vecdot", product, outputs("vecdot", out, 1)[0], casting)


def tensordot(x1: Operand, x2: Operand, /, axes: int | Sequence[ShapeLike] = 2) -> Array:
    """Sums products over the last `axes` axes of x1 and the first of x2, or over a pair of lists of axes."""
    if not isinstance(axes, Sequence):
        return call("tensordot", x1, x2, axes)
    first, second = axes
    return call("tensordot_along", x1, x2, first, second)


def trace(
    a: Operand, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None, out: Out = None
) -> Array:
    """The sum of a diagonal."""
    total = call("trace", a, offset, axis1, axis2, accumulator_dtype("trace", a, dtype, out))
    return stored("trace", total, out, "unsafe")
