"""Arrays made of other arrays' items. Each is a view where NumPy's is, and no other copies until a result is needed."""

from collections.abc import Sequence

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call, call_any, call_many
from treadle._dtypes import as_dtype
from treadle._generated.arrays import permute_dims
from treadle._objects import listed
from treadle._order import axes_in_order, order_named
from treadle._output import dtype_of_out, require_cast, stored
from treadle._promotion import result_type
from treadle._typing import Casting, DTypeLike, Operand, Out, ShapeLike

__all__ = [
    "concat", "concatenate", "hstack", "ravel", "repeat", "reshape", "row_stack", "split", "stack", "transpose",
    "vstack",
]  # fmt: skip


def _parts(
    caller: str, arrays: Sequence[Operand] | Array, out: Out, dtype: DTypeLike | None, casting: Casting
) -> Sequence[Operand]:
    """What is to be joined, each part cast to the result's dtype if that is given."""
    if out is None and dtype is None and casting == "same_kind":
        return listed(arrays)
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


transpose = permute_dims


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


row_stack = vstack


def repeat(x: Operand, /, repeats: Operand, axis: int | None = None) -> Array:
    """Repeats each item, all equally or each by a count of its own. The sum of such counts is read back."""
    return call("repeat", x, repeats, axis)
