"""Reading and writing at indices. A bad index in an array raises IndexError at a write, or when the result is read."""

from collections.abc import Sequence

import numpy

from treadle._conversion import as_index
from treadle._core import Array, call, call_any, call_many
from treadle._objects import as_items_of
from treadle._output import stored
from treadle._typing import Operand, Out, ShapeLike

__all__ = [
    "argwhere", "flatnonzero", "nonzero", "put", "put_along_axis", "ravel_multi_index", "take", "take_along_axis",
    "unravel_index",
]  # fmt: skip


def _indices(indices: Operand) -> Operand:
    """Indices from the host are checked at the call. An empty list holds integers here."""
    holds_integers = isinstance(indices, numpy.ndarray) and indices.dtype.kind in "iu"
    return as_index(indices) if holds_integers or isinstance(indices, list | tuple) else indices


def _values(x: Array, values: Operand) -> Operand:
    return as_items_of(values, x.dtype) if isinstance(x, Array) else values


def take(x: Operand, /, indices: Operand, axis: int | None = None, out: Out = None, mode: str = "raise") -> Array:
    """The items at indices along an axis, or in row-major order. One out of range may "raise", "wrap" or "clip"."""
    items = call("take", x, _indices(indices), axis, mode)
    return items if out is None else stored("take", items, out, "unsafe")


def take_along_axis(x: Operand, /, indices: Operand, axis: int | None = -1) -> Array:
    """The items of each line along an axis, at that line's own indices."""
    return call("take_along_axis", x, indices, axis)


def put(x: Array, /, ind: Operand, v: Operand, mode: str = "raise") -> None:
    """Assigns v, repeated if it is too short, at positions in row-major order. Where one repeats, the last wins."""
    call_any("put", x, _indices(ind), _values(x, v), mode)


def put_along_axis(x: Array, /, indices: Operand, values: Operand, axis: int | None) -> None:
    """Assigns to the items that take_along_axis() would give."""
    call_any("put_along_axis", x, indices, _values(x, values), axis)


def nonzero(x: Operand, /) -> tuple[Array, ...]:
    """The coordinates of the items that are not 0, as an array for each axis. Their count stays on the device."""
    return call_many("nonzero", x)


def flatnonzero(x: Operand, /) -> Array:
    """The positions, in row-major order, of the items that are not 0."""
    return call("flatnonzero", x)


def argwhere(x: Operand, /) -> Array:
    """A row of coordinates for each item that is not 0. Their count is read back."""
    return call("argwhere", x)


def ravel_multi_index(multi_index: Sequence[Operand] | Array, dims: ShapeLike, mode: str = "raise") -> Array:
    """Coordinates as positions in row-major order."""
    return call("ravel_multi_index", list(multi_index), dims, mode)


def unravel_index(indices: Operand, shape: ShapeLike) -> tuple[Array, ...]:
    """Positions in row-major order as coordinates."""
    return call_many("unravel_index", indices, shape)
