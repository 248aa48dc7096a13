"""What the array API standard lets a program ask about dtypes and devices."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy

from treadle import _dtypes
from treadle._core import Array, Device, DeviceError, call_any
from treadle._dtypes import ExtraFloat, as_dtype
from treadle._typing import DeviceLike, DType, DTypeLike

__all__ = ["__array_api_version__", "__array_namespace_info__", "finfo", "iinfo", "isdtype"]

__array_api_version__ = "2025.12"
API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", __array_api_version__)

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class FloatInfo(NamedTuple):
    """The limits of a floating-point type."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        """NumPy's name for `smallest_normal`."""
        return self.smallest_normal


class IntegerInfo(NamedTuple):
    """The limits of an integer type."""

    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(type: DTypeLike | Array) -> DType:
    return type.dtype if isinstance(type, Array) else as_dtype(type)


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating-point type, or of a complex type's parts."""
    dtype = _dtype_of(type)
    if isinstance(dtype, ExtraFloat):
        return FloatInfo(8 * dtype.itemsize, dtype.eps, dtype.largest, -dtype.largest, dtype.smallest_normal, dtype)
    info = numpy.finfo(dtype)
    limits = float(info.eps), float(info.max), float(info.min), float(info.smallest_normal)
    return FloatInfo(info.bits, *limits, as_dtype(info.dtype))


def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    """The limits of an integer type."""
    dtype = _dtype_of(type)
    if isinstance(dtype, ExtraFloat) or dtype.kind not in "iu":
        raise ValueError(f"iinfo: {dtype} is not an integer type")
    info = numpy.iinfo(dtype)
    return IntegerInfo(info.bits, info.max, info.min, dtype)


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether the dtype is another, is of a kind such as "integral" or "real floating", or is any of a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if not isinstance(kind, str):
        return as_dtype(dtype) is as_dtype(kind)
    if kind not in _KINDS:
        raise ValueError(f"isdtype: {kind!r} is not a kind; the kinds are {', '.join(map(repr, _KINDS))}")
    return as_dtype(dtype).kind in _KINDS[kind]


class NamespaceInfo:
    """The standard's inspection functions."""

    def capabilities(self) -> dict[str, Any]:
        """Which optional parts of the standard there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """What TREADLE_DEVICE names, or "auto"."""
        device: Device = call_any("place", None)
        return device

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        """The dtypes that Python's numbers take on a device."""
        real = call_any("default_float", device)
        return {
            "real floating": real,
            "complex floating": _dtypes.complex64 if real is _dtypes.float32 else _dtypes.complex128,
            "integral": _dtypes.int64,
            "indexing": _dtypes.int64,
        }

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's dtypes that a device has, by name."""
        lacked = (_dtypes.float64, _dtypes.complex128) if call_any("default_float", device) is _dtypes.float32 else ()
        return {
            dtype.name: dtype
            for dtype in _dtypes.STANDARD
            if dtype not in lacked and (kind is None or isdtype(dtype, kind))
        }

    def devices(self) -> tuple[Device, ...]:
        """Opens each device, and gives those that open, after "auto"."""
        opened = [Device("auto")]
        for name in call_any("devices"):
            try:
                opened.append(Device(name))
            except DeviceError:
                continue
        return tuple(opened)


def __array_namespace_info__() -> NamespaceInfo:
    """The standard's inspection functions."""
    return NamespaceInfo()
