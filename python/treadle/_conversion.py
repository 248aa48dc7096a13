"""Arrays from Python's and NumPy's objects, and back."""

from __future__ import annotations

import io
import operator
import os
from typing import Any

import numpy

from treadle import _core, _cuda_interface
from treadle._core import Array, Device, Scalar, call, call_any
from treadle._dlpack import from_dlpack, is_on_gpu, refuse_masked
from treadle._dtypes import ExtraFloat, as_dtype, complex64, float32
from treadle._order import copy_in_order, in_order, is_c_contiguous, is_f_contiguous, reversed_axes
from treadle._typing import DeviceLike, DType, DTypeLike
from treadle._unpickling import restored

__all__ = ["array", "asanyarray", "asarray"]

# A cluster's worker clears this, so that whatever arrives goes to its own device.
unpickle_to_named_device = True


def asarray(
    obj: object,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of an Array, a NumPy array, a buffer, a number, or nested sequences of numbers.

    Data from the host is copied before the call returns. With `copy=False` memory is shared as by from_dlpack(), and
    anything that needs a copy raises ValueError. Another library's array on a GPU is shared unless `copy` is True.
    Row-major and column-major data keep their order, unless `order` is "C" or "F".
    """
    if order is not None:
        return _in_given_order(asarray(obj, dtype, device=device, copy=copy and None), order, copy)
    wanted = None if dtype is None else as_dtype(dtype)
    if isinstance(obj, Array):
        return _converted(obj, wanted, device, copy)
    _refuse_mistaken(_first_leaf(obj))
    if is_on_gpu(obj):
        return _converted(from_dlpack(obj), wanted, device, copy)
    if hasattr(obj, "__cuda_array_interface__"):
        return _converted(_cuda_interface.borrowed(obj), wanted, device, copy)
    if isinstance(obj, list | tuple) and isinstance(_first_leaf(obj), Array):
        if copy is False:
            raise ValueError("asarray: a sequence of arrays must be copied, and copy is False")
        return _stacked(obj, wanted, device)
    if copy is False:
        try:
            shared = from_dlpack(numpy.asarray(obj, copy=False), device=device, copy=False)
        except BufferError as error:
            raise ValueError(f"asarray: this {type(obj).__name__} must be copied, and copy is False") from error
        return _converted(shared, wanted, None, copy)
    return _uploaded(obj, wanted, call_any("place", device))


asanyarray = asarray


def array(
    obj: object,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
) -> Array:
    """asarray() that by default gives a new array, with axes in front to make up ndmin."""
    result = asarray(obj, dtype, order, device=device, copy=copy)
    return result if result.ndim >= ndmin else result[(None,) * (ndmin - result.ndim)]


def unfixed(x: object) -> Array:
    """Data from the host is fixed to no device, so that it can join any array."""
    return x if isinstance(x, Array) else asarray(x, device="auto")


def _in_given_order(x: Array, order: str, copy: bool | None) -> Array:
    result = copy_in_order("asarray", x, order) if copy else in_order("asarray", x, order)
    if copy is False and result is not x:
        raise ValueError(f"asarray: the order {order!r} needs a copy, and copy is False")
    return result


def _refuse_mistaken(obj: object) -> None:
    refuse_masked("asarray", obj)
    if isinstance(obj, os.PathLike | io.IOBase):
        raise TypeError(f"asarray: takes a file's bytes, not a {type(obj).__name__}; read it, or use numpy.memmap")


def _converted(x: Array, dtype: DType | None, device: DeviceLike | None, copy: bool | None) -> Array:
    result = x if device is None or x.device == device else call("to_device", x, device)
    if dtype is not None and dtype is not x.dtype:
        result = call("astype", result, dtype)
    if copy is False and result is not x:
        raise ValueError("asarray: another dtype or device needs a copy, and copy is False")
    # A Scalar is immutable, so the array that stands for it is a copy.
    return call("copy", x) if result is x and (copy or type(x) is not Array) else result


def _stacked(obj: object, dtype: DType | None, device: DeviceLike | None) -> Array:
    """Arrays in a list stay lazy and on their device, and the host's numbers among them follow."""
    if isinstance(obj, list | tuple) and isinstance(_first_leaf(obj), Array):
        return call("stack", [_stacked(part, dtype, device) for part in obj], 0)
    return asarray(obj, dtype, device="auto" if device is None and not isinstance(obj, Array) else device)


def _uploaded(obj: object, dtype: DType | None, device: Device, is_index: bool = False) -> Array:
    if isinstance(dtype, ExtraFloat):
        return call("astype", _uploaded(obj, None, device), dtype)
    if isinstance(obj, bytes):
        obj = memoryview(obj)
    items = numpy.asarray(obj, dtype=dtype)
    if items.dtype == object and all(isinstance(item, int) for item in items.flat):
        raise OverflowError("asarray: a Python integer is too large for 64 bits")
    found = as_dtype(items.dtype)
    if found.kind in "fc" and dtype is None and _is_untyped(obj) and call_any("default_float", device) is float32:
        found = float32 if found.kind == "f" else complex64
    if not isinstance(found, ExtraFloat):
        items = numpy.asarray(items, dtype=found)
    return _upload_in_order(items, found, device, is_index)


def _upload_in_order(items: numpy.ndarray[Any, Any], dtype: DType, device: Device, is_index: bool = False) -> Array:
    """Column-major items stay so. Any others become row-major."""
    if items.flags.fnc and not is_index:
        return reversed_axes(_upload_in_order(items.T, dtype, device))
    data = numpy.asarray(items, order="C").reshape(-1).view(numpy.uint8)
    return _core.upload(data, dtype, items.shape, device, is_index)


def _first_leaf(obj: object) -> object:
    # The bound ends the walk of a list that holds itself.
    for _ in range(64):
        if not isinstance(obj, list | tuple):
            break
        obj = obj[0] if obj else 0
    return obj


def _is_untyped(obj: object) -> bool:
    """Whether it is made of Python's own numbers, which leave the width of a float to the device."""
    return type(_first_leaf(obj)) in (bool, int, float, complex)


def as_index(obj: Any) -> Array | int:
    """What an object between brackets stands for, if it is not a slice, an int or an Array."""
    if hasattr(obj, "__index__") and not isinstance(obj, bool | numpy.ndarray):
        return operator.index(obj)
    _refuse_mistaken(obj)
    items = numpy.asarray(obj)
    if items.size == 0 and not isinstance(obj, numpy.ndarray):
        items = items.astype(numpy.int64)
    if items.dtype.kind not in "biu":
        raise IndexError("only integers, slices, ellipsis, None and arrays of integers or bools are valid indices")
    return items.item() if items.ndim == 0 else _uploaded(items, None, call_any("place", "auto"), is_index=True)


def to_numpy(x: Array) -> numpy.ndarray[Any, Any]:
    """Waits for the items, and copies them to the host."""
    if isinstance(x.dtype, ExtraFloat):
        x = call("astype", x, float32)
    return raw_items(x)


def on_host(argument: Any) -> Any:
    """An argument for NumPy, with Treadle's arrays and scalars read back, in lists and tuples too."""
    if type(argument) in (list, tuple):
        return type(argument)(map(on_host, argument))
    if isinstance(argument, Scalar):
        return to_numpy(argument)[()]
    return to_numpy(argument) if isinstance(argument, Array) else argument


def raw_items(x: Array) -> numpy.ndarray[Any, Any]:
    """The same, with the floats that NumPy lacks as their bits."""
    if x.ndim == 1:
        call_any("eval_if_counted", x)
    items = numpy.empty(x.shape, f"u{x.dtype.itemsize}" if isinstance(x.dtype, ExtraFloat) else x.dtype)
    _core.download(x, items)
    return items


def raw_items_in_order(x: Array) -> numpy.ndarray[Any, Any]:
    """raw_items(), but column-major if x is."""
    if x.ndim > 1 and is_f_contiguous(x) and not is_c_contiguous(x):
        return raw_items(reversed_axes(x)).T
    return raw_items(x)


def from_raw_items(items: numpy.ndarray[Any, Any], dtype: DType, device: str | None, is_scalar: bool = False) -> Array:
    """The inverse of raw_items(), which pickles name. None is the default device."""

    def restore() -> Array:
        place = call_any("place", device if unpickle_to_named_device else None)
        x = _upload_in_order(numpy.asarray(items, items.dtype.newbyteorder("=")), dtype, place)
        return x[()] if is_scalar else x

    return restored(restore)
