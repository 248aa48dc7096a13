"""New arrays. They take no memory until they must, and with no dtype have the device's default float.

`order` is "C" for row-major or "F" for column-major. The functions that take a model also know "K", which keeps the
order of its axes in memory, and "A", which is "F" only if the model is column-major.
"""

import math
import operator
from typing import Literal, overload

import numpy

from treadle._conversion import asarray
from treadle._core import Array, call
from treadle._order import axes_in_order, copy_with_axes, in_order, order_named
from treadle._typing import DeviceLike, DTypeLike, Operand, ShapeLike

__all__ = [
    "arange", "empty", "empty_like", "eye", "full", "full_like", "identity", "linspace", "ones", "ones_like", "zeros",
    "zeros_like",
]  # fmt: skip


def _ordered(caller: str, x: Array, order: str) -> Array:
    return in_order(caller, x, order_named(caller, order, "CF"))


def full(
    shape: ShapeLike,
    fill_value: Operand,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
) -> Array:
    """An array of one value, which gives the dtype if there is none."""
    if device is None and isinstance(fill_value, Array):
        device = fill_value.device
    x = call("full", shape, fill_value, dtype, device)
    return x if order == "C" else _ordered("full", x, order)


def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike | None = None
) -> Array:
    """An array of zeros."""
    x = call("zeros", shape, dtype, device)
    return x if order == "C" else _ordered("zeros", x, order)


def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike | None = None
) -> Array:
    """An array of ones."""
    x = call("ones", shape, dtype, device)
    return x if order == "C" else _ordered("ones", x, order)


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, order: str = "C", *, device: DeviceLike | None = None
) -> Array:
    """zeros(), which costs no more."""
    x = call("zeros", shape, dtype, device)
    return x if order == "C" else _ordered("empty", x, order)


def full_like(
    x: Operand,
    /,
    fill_value: Operand,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """One value, with whichever of the dtype, shape and device of x are not given."""
    if shape is None and device is None and order == "K":
        return call("full_like", x, fill_value, dtype)
    model = asarray(x)
    x = full(
        model.shape if shape is None else shape,
        fill_value,
        model.dtype if dtype is None else dtype,
        device=model.device if device is None else device,
    )
    letter = order_named("full_like", order or "K")
    if letter == "K" and x.ndim == model.ndim:
        return copy_with_axes(x, axes_in_order(model, letter))
    is_column_major = letter == "F" or (letter == "A" and model.flags.f_contiguous and not model.flags.c_contiguous)
    return in_order("full_like", x, "F") if is_column_major else x


def zeros_like(
    x: Operand,
    /,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """full_like() of 0."""
    return full_like(x, False, dtype, order, shape=shape, device=device)


def ones_like(
    x: Operand,
    /,
    dtype: DTypeLike | None = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """full_like() of 1."""
    return full_like(x, True, dtype, order, shape=shape, device=device)


empty_like = zeros_like


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    M: int | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Ones on diagonal k, which is above the main one if positive. M is NumPy's name for n_cols."""
    if n_cols is not None and M is not None:
        raise TypeError("eye: M is another name for n_cols; give one of them")
    # Any diagonal this far out is empty.
    k = max(min(operator.index(k), 2**62), -(2**62))
    x = call("eye", n_rows, M if n_cols is None else n_cols, k, dtype, device)
    return x if order == "C" else _ordered("eye", x, order)


def identity(n: int, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None) -> Array:
    """The identity matrix."""
    return call("eye", n, n, 0, dtype, device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """start, start + step, ... short of stop; or from 0, given one bound. With no dtype, integers give int64."""
    given = (0, start, step) if stop is None else (start, stop, step)
    numbers = (x.item() if isinstance(x, Array | numpy.ndarray | numpy.generic) else x for x in given)
    return call("arange", *numbers, dtype, device)


@overload
def linspace(
    start: Operand, stop: Operand, /, num: int = 50, endpoint: bool = True, retstep: Literal[False] = False,
    dtype: DTypeLike | None = None, axis: int = 0, *, device: DeviceLike | None = None,
) -> Array: ...  # fmt: skip
@overload
def linspace(
    start: Operand, stop: Operand, /, num: int = 50, endpoint: bool = True, *, retstep: Literal[True],
    dtype: DTypeLike | None = None, axis: int = 0, device: DeviceLike | None = None,
) -> tuple[Array, Array]: ...  # fmt: skip
def linspace(
    start: Operand, stop: Operand, /, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike | None = None, axis: int = 0, *, device: DeviceLike | None = None,
) -> Array | tuple[Array, Array]:  # fmt: skip
    """num evenly spaced numbers, and with `retstep` their spacing. If the ends are arrays, `axis` is the new one."""
    if device is None and (isinstance(start, Array) or isinstance(stop, Array)):
        device = "auto"
    x = call("linspace", start, stop, num, endpoint, dtype, device)
    if axis != 0:
        x = call("moveaxis", x, 0, axis)
    if not retstep:
        return x
    first, last = call("linspace", start, stop, 2, True, None, device)
    return x, (last - first) / (num - endpoint if num > endpoint else math.nan)
