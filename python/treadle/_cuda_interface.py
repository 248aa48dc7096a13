"""Version 3 of the CUDA array interface, which Numba and some other libraries have in place of DLPack."""

from typing import Any

import numpy

from treadle import _core
from treadle._core import Array, Device

_DEFAULT_STREAM = 1
_POINTERS_DEVICE = 9  # CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL


def interface_of(x: Array) -> dict[str, Any]:
    """The body of __cuda_array_interface__. Libraries probe for it, so an array on "auto" is not evaluated to answer."""
    if not x.device.name.startswith("cuda") or not isinstance(x.dtype, numpy.dtype) or isinstance(x, _core.Scalar):
        raise AttributeError(
            "only an array of one of NumPy's dtypes that is fixed to CUDA has __cuda_array_interface__"
        )
    address, strides, is_read_only = _core.export_address(x, _DEFAULT_STREAM)
    return {
        "version": 3,
        "shape": x.shape,
        "typestr": x.dtype.str,
        "data": (address, is_read_only),
        "strides": tuple(stride * x.dtype.itemsize for stride in strides),
        "stream": _DEFAULT_STREAM,
    }


def _device_holding(address: int) -> Device:
    if address == 0:
        return Device("cuda")
    import ctypes  # It is slow to import, and little else needs it.

    ordinal = ctypes.c_int()
    if ctypes.CDLL("libcuda.so.1").cuPointerGetAttribute(
        ctypes.byref(ordinal), _POINTERS_DEVICE, ctypes.c_uint64(address)
    ):
        raise BufferError(f"asarray: __cuda_array_interface__ gives the address {address:#x}, which CUDA does not know")
    return Device(f"cuda:{ordinal.value}")


def borrowed(owner: Any) -> Array:
    """An array over the memory that the object describes, which keeps the object alive."""
    interface = owner.__cuda_array_interface__
    dtype, (address, is_read_only) = numpy.dtype(interface["typestr"]), interface["data"]
    shape, strides = list(interface["shape"]), interface.get("strides")
    if interface.get("mask") is not None or not dtype.isnative:
        raise BufferError(
            "asarray: a __cuda_array_interface__ with a mask, or in the other byte order, is not supported"
        )
    if strides is not None and (len(strides) != len(shape) or any(stride % dtype.itemsize for stride in strides)):
        raise BufferError(f"asarray: the strides {strides} do not suit items of {dtype} in the shape {tuple(shape)}")
    steps = [stride // dtype.itemsize for stride in strides or ()]
    stream = interface.get("stream") or 0
    return _core.import_address(
        owner, address, dtype, shape, steps, bool(is_read_only), _device_holding(address), stream
    )
