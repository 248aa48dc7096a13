"""Arrays made of other arrays' items. Each is a view where NumPy's is, and no other copies until a result is needed."""

from collections.abc import Sequence

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call, call_any, call_many
from treadle._dtypes import as_dtype
from treadle._objects import as_items_of
from treadle._order import axes_in_order, order_named
from treadle._output import dtype_of_out, require_cast, stored
from treadle._promotion import result_type
from treadle._typing import Axes, Casting, DTypeLike, Operand, Out, ShapeLike

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "concatenate", "diag", "diagonal", "expand_dims",
    "flip", "hstack", "kron", "matrix_transpose", "moveaxis", "pad", "permute_dims", "ravel", "repeat", "reshape",
    "roll", "sliding_window_view", "split", "squeeze", "stack", "swapaxes", "tile", "transpose", "tril", "triu",
    "unstack", "vstack",
]  # fmt: skip


def _listed(arrays: Sequence[Operand] | Array) -> Sequence[Operand]:
    """An array stands for its rows."""
    return arrays if isinstance(arrays, list | tuple) else list(arrays)


def _parts(
    caller: str, arrays: Sequence[Operand] | Array, out: Out, dtype: DTypeLike | None, casting: Casting
) -> Sequence[Operand]:
    """What is to be joined, each part cast to the result's dtype if that is given."""
    if out is None and dtype is None and casting == "same_kind":
        return _listed(arrays)
    if out is not None and dtype is not None:
        raise TypeError(f"{caller}: takes `out` or `dtype`, not both")
    parts = [unfixed(part) for part in arrays]
    wanted = dtype_of_out(caller, out) if out is not None else result_type(*parts) if dtype is None else as_dtype(dtype)
    for part in parts:
        require_cast(caller, "an operand", part.dtype, wanted, casting)
    return [asarray(part, wanted) for part in parts]


def reshape(x: Operand, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same items in another shape, read and placed in the order "C", "F" or "A". One length may be -1.

    It is a view if strides can express it. `copy=True` always copies, and `copy=False` raises ValueError instead.
    """
    if order == "C" and copy is None:
        return call("reshape", x, shape)
    items = asarray(x)
    axes = axes_in_order(items, order_named("reshape", order, "CFA"))
    is_column_major = axes != sorted(axes) or order in ("F", "f")
    if is_column_major:
        items, shape = call("permute_dims", items, None), numpy.atleast_1d(shape).tolist()[::-1]
    result = call("reshape", call("detach", items) if copy else items, shape)
    if copy is False and items.size != 0 and not call_any("may_share_memory", items, result):
        raise ValueError(f"reshape: these strides need a copy to take the shape {result.shape}, and copy is False")
    return call("permute_dims", result, None) if is_column_major else result


def ravel(x: Operand, /, order: str = "C") -> Array:
    """The items along one axis, in the order "C", "F", "A" or "K". It is a view if they are adjacent in that order."""
    if order == "C":
        return call("ravel", x)
    items = asarray(x)
    return call("ravel", call("permute_dims", items, axes_in_order(items, order_named("ravel", order))))


def permute_dims(x: Operand, /, axes: Axes = None) -> Array:
    """The array with its axes in the given order, or reversed."""
    return call("permute_dims", x, axes)


transpose = permute_dims


def matrix_transpose(x: Operand, /) -> Array:
    """The array with its last two axes exchanged."""
    return call("matrix_transpose", x)


def swapaxes(x: Operand, /, axis1: int, axis2: int) -> Array:
    """The array with two axes exchanged."""
    return call("swapaxes", x, axis1, axis2)


def moveaxis(x: Operand, /, source: ShapeLike, destination: ShapeLike) -> Array:
    """Moves some axes. The others keep their order."""
    return call("moveaxis", x, source, destination)


def squeeze(x: Operand, /, axis: Axes = None) -> Array:
    """Removes the given axes of size 1, or all of them."""
    return call("squeeze", x, axis)


def expand_dims(x: Operand, /, axis: ShapeLike = 0) -> Array:
    """Adds axes of size 1, at these places in the result."""
    return call("expand_dims", x, axis)


def flip(x: Operand, /, axis: Axes = None) -> Array:
    """Reverses the given axes, or all."""
    return call("flip", x, axis)


def broadcast_to(x: Operand, /, shape: ShapeLike) -> Array:
    """Repeats the array along its axes of size 1, and along new ones in front."""
    return call("broadcast_to", x, shape)


def broadcast_arrays(*arrays: Operand) -> tuple[Array, ...]:
    """The arrays with one shape."""
    return call_many("broadcast_arrays", arrays)


def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    """The shape that all of these broadcast to."""
    return tuple(call_any("broadcast_shapes", shapes))


def sliding_window_view(x: Operand, /, window_shape: ShapeLike, axis: Axes = None) -> Array:
    """Every window of that shape along the given axes, or all. The window's axes come last."""
    return call("sliding_window_view", x, window_shape, axis)


def diagonal(x: Operand, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A diagonal of two axes, as the last axis."""
    return call("diagonal", x, offset, axis1, axis2)


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The array at each index of an axis."""
    return call_many("unstack", x, axis)


def split(x: Operand, /, indices_or_sections: ShapeLike, axis: int = 0) -> list[Array]:
    """Cuts an axis into a number of equal parts, or before each of some indices."""
    cuts = numpy.asarray(indices_or_sections)
    return list(call_many("split" if cuts.ndim == 0 else "split_at", x, cuts, axis))


def concat(
    arrays: Sequence[Operand] | Array,
    /,
    axis: int | None = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays along an axis. With None they are flattened first."""
    return stored("concatenate", call("concatenate", _parts("concatenate", arrays, out, dtype, casting), axis), out)


concatenate = concat


def stack(
    arrays: Sequence[Operand] | Array,
    /,
    axis: int = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> Array:
    """Joins arrays of one shape along a new axis."""
    return stored("stack", call("stack", _parts("stack", arrays, out, dtype, casting), axis), out)


def hstack(
    arrays: Sequence[Operand] | Array, /, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> Array:
    """Joins arrays along their second axis, or their only one."""
    return call("hstack", _parts("hstack", arrays, None, dtype, casting))


def vstack(
    arrays: Sequence[Operand] | Array, /, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> Array:
    """Joins arrays along their first axis, with vectors as rows."""
    return call("vstack", _parts("vstack", arrays, None, dtype, casting))


def roll(x: Operand, /, shift: ShapeLike, axis: Axes = None) -> Array:
    """Moves items along the axes, and round from the end. With None they move in row-major order."""
    return call("roll", x, shift, axis)


def tile(x: Operand, /, reps: ShapeLike) -> Array:
    """Repeats the whole array along each axis."""
    return call("tile", x, reps)


def repeat(x: Operand, /, repeats: Operand, axis: int | None = None) -> Array:
    """Repeats each item, all equally or each by a count of its own. The sum of such counts is read back."""
    return call("repeat", x, repeats, axis)


def pad(
    x: Operand,
    /,
    pad_width: ShapeLike | Sequence[ShapeLike],
    mode: str = "constant",
    *,
    constant_values: Operand | None = None,
) -> Array:
    """Extends each axis at both ends, in the mode "constant", "edge", "reflect", "symmetric" or "wrap"."""
    if constant_values is not None and mode != "constant":
        raise ValueError(f"pad: the mode {mode!r} does not take constant_values")
    array = asarray(x)
    widths = numpy.broadcast_to(numpy.asarray(pad_width), (array.ndim, 2)).reshape(-1)
    return call(
        "pad", array, widths, mode, False if constant_values is None else as_items_of(constant_values, array.dtype)
    )


def diag(x: Operand, /, k: int = 0) -> Array:
    """Diagonal k of a matrix, or the matrix that has a vector there."""
    return call("diag", x, k)


def tril(x: Operand, /, k: int = 0) -> Array:
    """The array with zeros above diagonal k of its last two axes."""
    return call("tril", x, k)


def triu(x: Operand, /, k: int = 0) -> Array:
    """The array with zeros below diagonal k of its last two axes."""
    return call("triu", x, k)


def kron(a: Operand, b: Operand) -> Array:
    """The Kronecker product: a block of b for each item of a, scaled by it."""
    return call("kron", a, b)
