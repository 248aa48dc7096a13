"""NumPy's short forms of other functions. They are as lazy as those."""

import operator
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, Scalar, call
from treadle._creation import arange
from treadle._generated.arrays import broadcast_shapes, moveaxis
from treadle._manipulation import split
from treadle._typing import DTypeLike, Operand

__all__ = [
    "array_equiv", "array_split", "asarray_chkfinite", "atleast_1d", "atleast_2d", "atleast_3d", "delete", "dsplit",
    "hsplit", "insert", "iscomplexobj", "isfortran", "isrealobj", "isscalar", "ndim", "require", "shape", "size",
    "vsplit",
]  # fmt: skip


def _with_ndim(x: Array, least: int) -> Array:
    return x if x.ndim >= least else x[(None,) * (least - x.ndim)]


def ndim(a: Operand) -> int:
    """The number of axes."""
    return unfixed(a).ndim


def shape(a: Operand) -> tuple[int, ...]:
    """The size of each axis."""
    return unfixed(a).shape


def size(a: Operand, axis: int | None = None) -> int:
    """The number of items, in all or along an axis."""
    return unfixed(a).size if axis is None else moveaxis(a, axis, 0).shape[0]


def iscomplexobj(x: Operand) -> bool:
    """Whether the dtype is complex."""
    return unfixed(x).dtype.kind == "c"


def isrealobj(x: Operand) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


def isscalar(element: object) -> bool:
    """Whether it is a Scalar, or anything that NumPy calls one. An array with no axes is not."""
    return isinstance(element, Scalar) or numpy.isscalar(element)


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _with_depth(x: Array) -> Array:
    return _with_ndim(x, 2)[..., None] if x.ndim < 3 else x


def atleast_1d(*arrays: Operand) -> Any:
    """Each array, with an axis if it had none. Several give a tuple."""
    return _one_or_all([_with_ndim(asarray(a), 1) for a in arrays])


def atleast_2d(*arrays: Operand) -> Any:
    """Each array, with axes of size 1 in front if it had fewer than two. Several give a tuple."""
    return _one_or_all([_with_ndim(asarray(a), 2) for a in arrays])


def atleast_3d(*arrays: Operand) -> Any:
    """atleast_2d(), with an axis of size 1 at the end if it had fewer than three."""
    return _one_or_all([_with_depth(asarray(a)) for a in arrays])


def _places(obj: Operand | slice, x: Array, axis: int | None) -> Array:
    return arange(*obj.indices(size(x, axis)), device=x.device) if isinstance(obj, slice) else unfixed(obj)


def delete(arr: Operand, obj: Operand | slice, axis: int | None = None) -> Array:
    """The array without the places along an axis that indices, a slice or a mask name. With None it is flattened."""
    x = asarray(arr)
    return call("delete", x, _places(obj, x, axis), axis)


def insert(arr: Operand, obj: Operand | slice, values: Operand, axis: int | None = None) -> Array:
    """The array with values before the given places along an axis. Several places cost a sort. It waits to check them."""
    x = asarray(arr)
    added = asarray(values, x.dtype, device=None if isinstance(values, Array) else "auto")
    return call("insert", x, _places(obj, x, axis), added, axis)


def array_equiv(a1: Operand, a2: Operand) -> bool:
    """Whether the two broadcast together, and are then equal. It waits for the answer."""
    first, second = unfixed(a1), unfixed(a2)
    shapes = first.shape, second.shape
    try:
        broadcast_shapes(*shapes)
    except ValueError:
        return False
    return bool((first == second).all())


def asarray_chkfinite(a: Operand, dtype: DTypeLike | None = None, order: str | None = None) -> Array:
    """asarray(), which waits and raises ValueError if an item is NaN or infinite."""
    x = asarray(a, dtype, order)
    if not call("isfinite", x).all():
        raise ValueError("asarray_chkfinite: the array holds NaN or an infinity")
    return x


def isfortran(a: Array) -> bool:
    """Whether it is contiguous in column-major order, and not in row-major order."""
    return a.flags.f_contiguous and not a.flags.c_contiguous


def require(a: Operand, dtype: DTypeLike | None = None, requirements: Sequence[str] | None = None) -> Array:
    """asarray(), copied if it is not "C" or "F" contiguous, "W"riteable or the "O"wner of its items, as required."""
    letters = {requirement[:1].upper() for requirement in requirements or ()}
    if not letters <= set("ACEFOW") or letters >= {"C", "F"}:
        raise ValueError(f"require: takes one of 'C' and 'F', and any of 'A', 'E', 'O' and 'W', not {requirements}")
    x = asarray(a, dtype, "C" if "C" in letters else "F" if "F" in letters else None)
    must_copy = ("W" in letters and not x.flags.writeable) or ("O" in letters and not x.flags.owndata)
    return x.copy("A") if must_copy else x


def array_split(ary: Operand, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Array]:
    """split(), but if the parts cannot be equal the first ones have an item more."""
    if unfixed(indices_or_sections).ndim != 0:
        return split(ary, indices_or_sections, axis)
    parts = operator.index(indices_or_sections)  # type: ignore[arg-type]
    if parts < 1:
        raise ValueError(f"array_split: the number of parts must be positive, not {parts}")
    least, longer = divmod(size(ary, axis), parts)
    cuts = list(accumulate(least + (k < longer) for k in range(parts)))
    return split(ary, cuts, axis)[:-1]


def hsplit(ary: Operand, indices_or_sections: int | Sequence[int]) -> list[Array]:
    """split() along the second axis, or the only one."""
    return split(ary, indices_or_sections, 1 if _ndim_at_least("hsplit", ary, 1) > 1 else 0)


def vsplit(ary: Operand, indices_or_sections: int | Sequence[int]) -> list[Array]:
    """split() along the first of at least two axes."""
    _ndim_at_least("vsplit", ary, 2)
    return split(ary, indices_or_sections, 0)


def dsplit(ary: Operand, indices_or_sections: int | Sequence[int]) -> list[Array]:
    """split() along the third axis."""
    _ndim_at_least("dsplit", ary, 3)
    return split(ary, indices_or_sections, 2)


def _ndim_at_least(caller: str, a: Operand, least: int) -> int:
    if (count := ndim(a)) < least:
        raise ValueError(f"{caller}: takes an array of at least {least} axes, not {count}")
    return count
