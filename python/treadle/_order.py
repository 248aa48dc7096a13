"""The order of an array's axes in memory, which NumPy's `order=` chooses.

A base is always row-major. An array in any other order is a transposed view of one.
"""

from collections.abc import Sequence

from treadle._core import Array, call, call_any


def is_c_contiguous(x: Array) -> bool:
    """Whether the items are adjacent in row-major order."""
    strides = call_any("strides", x)
    expected = x.dtype.itemsize
    # The length of a masked vector can then stay on the device.
    if strides == (expected,):
        return True
    for length, stride in zip(x.shape[::-1], strides[::-1], strict=True):
        if length != 1 and stride != expected:
            return x.size == 0
        expected *= length
    return True


def is_f_contiguous(x: Array) -> bool:
    """Whether the items are adjacent in column-major order."""
    return is_c_contiguous(reversed_axes(x))


def reversed_axes(x: Array) -> Array:
    """The transposed view."""
    return x if x.ndim < 2 else call("permute_dims", x, None)


def order_named(caller: str, order: str | None, allowed: str = "CFAK") -> str:
    """The order's letter in upper case. None is "C"."""
    letter = "C" if order is None else str(order).upper()
    if len(letter) != 1 or letter not in allowed:
        raise ValueError(f"{caller}: order must be one of {', '.join(map(repr, allowed))}, not {order!r}")
    return letter


def axes_in_order(x: Array, order: str) -> list[int]:
    """The axes from the slowest to the fastest. "K" is their order in memory; "A" is "F" only if x is column-major."""
    axes = list(range(x.ndim))
    if order == "K":
        strides = call_any("strides", x)
        return sorted(axes, key=lambda axis: -abs(strides[axis]))
    if order == "F" or (order == "A" and is_f_contiguous(x) and not is_c_contiguous(x)):
        return axes[::-1]
    return axes


def copy_with_axes(x: Array, axes: Sequence[int]) -> Array:
    """A copy whose axes lie in memory in that order."""
    if list(axes) == sorted(axes):
        return call("detach", x)
    base = call("detach", call("permute_dims", x, axes))
    return call("permute_dims", base, [axes.index(axis) for axis in range(x.ndim)])


def copy_in_order(caller: str, x: Array, order: str | None) -> Array:
    """A copy in one of NumPy's orders. None is "K"."""
    letter = order_named(caller, order or "K")
    return call("copy", x) if letter == "K" else copy_with_axes(x, axes_in_order(x, letter))


def in_order(caller: str, x: Array, order: str | None) -> Array:
    """x itself, unless it must be copied to be in the order "C" or "F"."""
    letter = order_named(caller, order or "K")
    if letter in "AK" or (is_c_contiguous(x) if letter == "C" else is_f_contiguous(x)):
        return x
    return copy_with_axes(x, axes_in_order(x, letter))
