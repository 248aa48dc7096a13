"""NumPy's short forms of other functions. They are as lazy as those."""

import math
import operator
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, Scalar, call, call_any
from treadle._creation import arange, linspace, ones
from treadle._cumulative import cumsum
from treadle._manipulation import broadcast_to, concat, flip, moveaxis, split, swapaxes
from treadle._output import scalar_if_0d, stored
from treadle._promotion import promote_types
from treadle._sorting import argsort
from treadle._typing import Axes, DeviceLike, DType, DTypeLike, Operand, Out

__all__ = [
    "append", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "column_stack", "delete", "digitize", "dsplit",
    "dstack", "fliplr", "flipud", "hsplit", "insert", "iscomplexobj", "isrealobj", "isscalar", "logspace", "ndim",
    "ptp", "rot90", "select", "shape", "sinc", "size", "unwrap", "vdot", "vsplit",
]  # fmt: skip


def _with_ndim(x: Array, least: int) -> Array:
    return x if x.ndim >= least else x[(None,) * (least - x.ndim)]


def _widened(x: Array, dtype: DType) -> Array:
    """The items in the type in which a result of an inexact dtype is computed, so that it rounds once."""
    return asarray(x, promote_types(dtype, "float32"))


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


def append(arr: Operand, values: Operand, axis: int | None = None) -> Array:
    """Joins two arrays along an axis. With None they are flattened first."""
    return concat([unfixed(arr), unfixed(values)], axis)


def column_stack(tup: Sequence[Operand]) -> Array:
    """Joins arrays along their second axis, with vectors as columns."""
    return concat([x.reshape(-1, 1) if x.ndim < 2 else x for x in map(unfixed, tup)], 1)


def dstack(tup: Sequence[Operand]) -> Array:
    """Joins arrays along their third axis, with vectors as rows."""
    return concat([_with_depth(unfixed(x)) for x in tup], 2)


def _along_first(arr: Operand, axis: int | None) -> Array:
    return call("ravel", arr) if axis is None else moveaxis(arr, axis, 0)


def _places(caller: str, obj: Operand | slice, x: Array) -> Array:
    """Indices or a mask along the first axis."""
    places = arange(*obj.indices(len(x)), device=x.device) if isinstance(obj, slice) else unfixed(obj)
    if places.dtype.kind == "b" and places.shape == x.shape[:1]:
        return places
    if places.dtype.kind not in "iu" and places.size != 0:
        raise TypeError(f"{caller}: the places are integers, a slice, or a mask as long as the axis")
    return asarray(places, "int64")


def delete(arr: Operand, obj: Operand | slice, axis: int | None = None) -> Array:
    """The array without the places along an axis that indices, a slice or a mask name. With None it is flattened."""
    x = _along_first(arr, axis)
    is_kept = ones(len(x), bool, device=x.device)
    is_kept[_places("delete", obj, x)] = False
    return moveaxis(x[is_kept], 0, axis) if axis else x[is_kept]


def insert(arr: Operand, obj: Operand | slice, values: Operand, axis: int | None = None) -> Array:
    """The array with values before the given places along an axis. Several places cost a sort. It waits to check them."""
    x = _along_first(arr, axis)
    places = _places("insert", obj, x)
    if places.dtype.kind == "b":
        places = call("flatnonzero", places)
    if places.ndim > 1:
        raise ValueError(f"insert: the places have at most one axis, not the shape {places.shape}")
    if ((places < -len(x)) | (places > len(x))).any():
        raise IndexError(f"insert: a place is out of range for an axis of length {len(x)}")
    new = _with_ndim(asarray(values, x.dtype, device=None if isinstance(values, Array) else "auto"), x.ndim)
    # Beside a plain integer, NumPy takes the values' first axis as the one that grows.
    if places.ndim == 1:
        new = moveaxis(new, axis or 0, 0)
    if places.size == 1:
        place = int(places.item())
        return moveaxis(concat([x[:place], broadcast_to(new, (len(new), *x.shape[1:])), x[place:]]), 0, axis or 0)
    joined = concat([broadcast_to(new, (places.size, *x.shape[1:])), x])
    order = argsort(concat([places + len(x) * (places < 0), arange(len(x), device=x.device)]), stable=True)
    return moveaxis(joined[order], 0, axis or 0)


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


def flipud(m: Operand) -> Array:
    """Reverses the first axis."""
    return flip(m, 0)


def fliplr(m: Operand) -> Array:
    """Reverses the second axis."""
    return flip(m, 1)


def rot90(m: Operand, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """Turns the array by k right angles, from the first of two axes towards the second."""
    first, second = axes
    both = flip(m, (first, second))
    if k % 2 == 0:
        return both if k % 4 == 2 else asarray(m)[...]
    return swapaxes(flip(m, second if k % 4 == 1 else first), first, second)


def logspace(
    start: Operand,
    stop: Operand,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """base ** linspace()."""
    return asarray(call("pow", base, linspace(start, stop, num, endpoint, device=device)), dtype)


def select(condlist: Sequence[Operand], choicelist: Sequence[Operand], default: Operand = 0) -> Array:
    """The choice of the first condition that is true, or else the default."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(
            f"select: each of one or more conditions needs a choice, not {len(condlist)} and {len(choicelist)}"
        )
    conditions = [unfixed(condition) for condition in condlist]
    if any(condition.dtype.kind != "b" for condition in conditions):
        raise TypeError("select: the conditions must be arrays of bools")
    # A Python number takes the type of all the choices, and not only of its neighbor.
    result = call("astype", default, call_any("result_type", [*choicelist, default]))
    for condition, choice in zip(reversed(conditions), reversed(choicelist), strict=True):
        result = call("where", condition, choice, result)
    return result


def ptp(a: Operand, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Array:
    """max() less min(), in one pass."""
    x = asarray(a)
    return stored("ptp", call("max", x, axis, keepdims) - call("min", x, axis, keepdims), out)


def sinc(x: Operand) -> Array:
    """sin(pi x) / (pi x), and 1 at 0."""
    items = asarray(x)
    dtype = (math.pi * items).dtype
    angle = math.pi * _widened(items, dtype)
    ratio = call("sin", angle) / angle
    if dtype.kind == "f":
        # The angle of one of the largest floats overflows.
        ratio = call("where", call("isinf", angle) & call("isfinite", items), 0, ratio)
    return scalar_if_0d(asarray(call("where", angle == 0, 1, ratio), dtype))


def unwrap(p: Operand, discont: float | None = None, axis: int = -1, *, period: float = math.tau) -> Array:
    """Adds whole periods, so that no step along the axis exceeds half of one, or `discont` if that is more."""
    x = moveaxis(p, axis, -1)
    if x.dtype.kind not in "if":
        raise TypeError(f"unwrap: takes signed integers and real floats, not {x.dtype}")
    dtype = (x * period).dtype
    # Steps between narrow integers would wrap, and float16 cannot count many turns.
    x = _widened(x, dtype) if dtype.kind == "f" else asarray(x, "int64")
    steps = x[..., 1:] - x[..., :-1]
    if dtype.kind == "f":
        turns = call("where", call("isinf", steps), math.nan, call("ceil", abs(steps) / period - 0.5))
    else:
        turns = (abs(steps) + (period - 1) // 2) // period
    # Whole turns add up exactly, where the corrections themselves would drift.
    counts = asarray(cumsum(call("where", abs(steps) < (discont or 0), 0, call("sign", steps) * turns), -1), x.dtype)
    return asarray(moveaxis(concat([x[..., :1], x[..., 1:] - period * counts], -1), -1, axis), dtype)


def vdot(a: Operand, b: Operand, /) -> Array:
    """vecdot() of the flattened arrays."""
    return call("vecdot", call("ravel", a), call("ravel", b), -1)


def digitize(x: Operand, bins: Operand, right: bool = False) -> Array:
    """The index of each item's bin, between edges that rise or fall. It waits to learn which they do."""
    edges, side = unfixed(bins), "left" if right else "right"
    if iscomplexobj(x) or iscomplexobj(edges):
        raise TypeError("digitize: takes real numbers")
    if edges.ndim != 1:
        raise ValueError(f"digitize: the edges must have one axis, not the shape {edges.shape}")
    # NaN is greatest, as in a sort.
    if ((edges[1:] >= edges[:-1]) | call("isnan", edges[1:])).all():
        return call("searchsorted", edges, x, side, None)
    if ((edges[1:] <= edges[:-1]) | call("isnan", edges[:-1])).all():
        return edges.size - call("searchsorted", edges[::-1], x, side, None)
    raise ValueError("digitize: the edges must all rise or all fall")
