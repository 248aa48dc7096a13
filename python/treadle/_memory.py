"""Copies, and questions about where an array's items lie."""

from collections.abc import Sequence

import numpy

from treadle._conversion import array, asarray
from treadle._core import Array, call, call_any
from treadle._typing import DTypeLike, Operand

__all__ = ["as_strided", "ascontiguousarray", "asfortranarray", "copy", "may_share_memory", "shares_memory"]


def copy(a: Operand, order: str = "K") -> Array:
    """An array with the same items. Memory is copied only when one of the two is written."""
    return asarray(a, order=order, copy=True)


def ascontiguousarray(a: Operand, dtype: DTypeLike | None = None) -> Array:
    """asarray() in row-major order, with at least one axis."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Operand, dtype: DTypeLike | None = None) -> Array:
    """asarray() in column-major order, with at least one axis."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def as_strided(
    x: Operand, shape: Sequence[int] | None = None, strides: Sequence[int] | None = None, *, writeable: bool = True
) -> Array:
    """A view from the first item of x, with strides in bytes. One that leaves the base's memory raises ValueError."""
    items = asarray(x)
    if strides is None:
        strides = items.strides if shape is None or not items.flags.c_contiguous else _row_major(shape, items.itemsize)
    view = call("as_strided", items, items.shape if shape is None else shape, strides)
    return view if writeable else call("read_only", view)


def _row_major(shape: Sequence[int], itemsize: int) -> list[int]:
    strides = [itemsize] * len(shape)
    for axis in reversed(range(len(shape) - 1)):
        strides[axis] = strides[axis + 1] * shape[axis + 1]
    return strides


def may_share_memory(a: Operand, b: Operand, /) -> bool:
    """False if the two have no item in common for a reason that is quick to find."""
    return isinstance(a, Array) and isinstance(b, Array) and bool(call_any("may_share_memory", a, b))


def shares_memory(a: Operand, b: Operand, /) -> bool:
    """Whether the two are views of one base with a byte in common. As in NumPy, odd strides can make this slow."""
    if not (isinstance(a, Array) and isinstance(b, Array)):
        return False
    return may_share_memory(a, b) and bool(numpy.shares_memory(_Addresses(a), _Addresses(b)))


class _Addresses:
    """Shows NumPy's solver the layout of an array. The addresses are made up, and it never reads them."""

    # Any address will do but 0, which NumPy refuses.
    _BASE = 4096

    def __init__(self, x: Array) -> None:
        self.__array_interface__ = {
            "version": 3,
            "data": (self._BASE + call_any("byte_offset", x), True),
            "typestr": f"|V{x.itemsize}",
            "shape": x.shape,
            "strides": x.strides,
        }
