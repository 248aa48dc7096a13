"""NumPy's functions that write to some of an array's items."""

import math
from typing import Any

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, Scalar, call, call_any
from treadle._creation import arange
from treadle._objects import as_items_of
from treadle._output import dtype_of_out, require_cast, stored_elementwise
from treadle._typing import Casting, Operand

__all__ = ["copyto", "fill_diagonal", "place", "putmask"]


def copyto(
    dst: Array | numpy.ndarray[Any, Any], src: Operand, casting: Casting = "same_kind", where: Operand = True
) -> None:
    """dst[...] = src, where `where` is true, if `casting` allows it."""
    dtype = dtype_of_out("copyto", dst)
    if type(src) in (int, float, complex):
        src = asarray(src, call_any("result_type", [call("zeros", (), dtype, "auto"), src]), device="auto")
    items = unfixed(src)
    require_cast("copyto", "the source", items.dtype, dtype, casting)
    while items.ndim > dst.ndim and len(items) == 1:
        items = items[0]
    stored_elementwise("copyto", items, dst, "unsafe", where)


def fill_diagonal(a: Array, val: Operand, wrap: bool = False) -> None:
    """Assigns val, repeated if it is too short, to the main diagonal. With wrap, a tall matrix gets several."""
    _require_array("fill_diagonal", a)
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) != 1):
        raise ValueError(f"fill_diagonal: takes a matrix, or more axes of one length, not the shape {a.shape}")
    step = sum(math.prod(a.shape[axis + 1 :]) for axis in range(a.ndim))
    a.flat[: a.shape[1] ** 2 if a.ndim == 2 and not wrap else None : step] = val


def putmask(a: Array, /, mask: Operand, values: Operand) -> None:
    """a.flat[n] = values[n] wherever mask.flat[n] is true. The values repeat if they are too few."""
    chosen, items = _mask_and_values("putmask", a, mask, values)
    if items.size != 0:
        _assign_chosen(a, chosen, items, arange(a.size, device=a.device))


def place(arr: Array, mask: Operand, vals: Operand) -> None:
    """Assigns the first values, in order, to the items whose mask is true. The values repeat if they are too few."""
    chosen, items = _mask_and_values("place", arr, mask, vals)
    if items.size != 0:
        _assign_chosen(arr, chosen, items, call("cumsum", chosen, 0) - 1)
    elif chosen.any():
        raise ValueError("place: there are items to assign to, and no values")


def _require_array(caller: str, a: object) -> None:
    if isinstance(a, Scalar) or not isinstance(a, Array):
        raise TypeError(f"{caller}: can only change a treadle.Array, not a {type(a).__name__}")


def _mask_and_values(caller: str, a: Array, mask: Operand, values: Operand) -> tuple[Array, Array]:
    """Both with one axis."""
    _require_array(caller, a)
    chosen = asarray(unfixed(mask), bool).reshape(-1)
    if chosen.size != a.size:
        raise ValueError(f"{caller}: the mask has {chosen.size} items, and the array {a.size}")
    return chosen, flat_values(values, a)


def flat_values(values: Operand, target: Array) -> Array:
    """Values that go into the target, as a vector of its dtype."""
    fitting = as_items_of(values, target.dtype)
    return asarray(fitting, target.dtype, device=None if isinstance(fitting, Array) else "auto").reshape(-1)


def _assign_chosen(a: Array, chosen: Array, items: Array, positions: Array) -> None:
    new = items[0] if items.size == 1 else call("take", items, positions, 0, "wrap").reshape(a.shape)
    a[...] = call("where", chosen.reshape(a.shape), new, a)
