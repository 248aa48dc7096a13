"""The dtypes of arrays. They are NumPy's own objects, but for bfloat16, which NumPy lacks."""

import builtins
from typing import Any

import numpy


class DTypeClass(type):
    """A class that stands for one of the dtypes below, as treadle.float32 does."""

    dtype: numpy.dtype[Any]


class BFloat16:
    """The upper half of a float32. Its arrays reach NumPy as float32, which holds them exactly."""

    name = "bfloat16"
    kind = "f"
    itemsize = 2

    def __call__(self, value: object = 0, /) -> Any:
        """A scalar, or an array cast to bfloat16."""
        # That module needs this one.
        from treadle._classes import as_scalar_of

        return as_scalar_of(value, self)

    def __eq__(self, other: object) -> builtins.bool:
        return _is_bfloat16(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name


def _is_bfloat16(dtype: object) -> builtins.bool:
    name = dtype if isinstance(dtype, str) else getattr(dtype, "name", None) or getattr(dtype, "__name__", None)
    return name == BFloat16.name


bool = numpy.dtype("bool")
int8 = numpy.dtype("int8")
int16 = numpy.dtype("int16")
int32 = numpy.dtype("int32")
int64 = numpy.dtype("int64")
uint8 = numpy.dtype("uint8")
uint16 = numpy.dtype("uint16")
uint32 = numpy.dtype("uint32")
uint64 = numpy.dtype("uint64")
float16 = numpy.dtype("float16")
bfloat16 = BFloat16()
float32 = numpy.dtype("float32")
float64 = numpy.dtype("float64")
complex64 = numpy.dtype("complex64")
complex128 = numpy.dtype("complex128")

STANDARD: tuple[numpy.dtype[Any], ...] = (
    bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, complex64, complex128,
)  # fmt: skip

_BY_KIND_AND_SIZE = {(dtype.kind, dtype.itemsize): dtype for dtype in (*STANDARD, float16)}


def as_dtype(dtype: Any) -> numpy.dtype[Any] | BFloat16:
    """The one of the objects above that a dtype, a type or a name stands for, in either byte order."""
    if isinstance(dtype, DTypeClass):
        return dtype.dtype
    if isinstance(dtype, numpy.dtype) and (known := _BY_KIND_AND_SIZE.get((dtype.kind, dtype.itemsize))) is not None:
        return known
    if _is_bfloat16(dtype):
        return bfloat16
    if dtype is None or isinstance(dtype, numpy.dtype):
        is_text = dtype is not None and dtype.kind in "SU"
        hint = "; give text as bytes, and many texts joined, with their offsets" if is_text else ""
        raise TypeError(f"Treadle's arrays hold bools and numbers of up to 64 bits a part, not {dtype!r}{hint}")
    return as_dtype(numpy.dtype(dtype))


def in_numpy(dtype: numpy.dtype[Any] | BFloat16) -> numpy.dtype[Any]:
    """The dtype that stands for it in NumPy's rules."""
    return float32 if isinstance(dtype, BFloat16) else dtype


def allows_cast(
    source: numpy.dtype[Any] | BFloat16, target: numpy.dtype[Any] | BFloat16, casting: Any
) -> builtins.bool:
    """Whether one of NumPy's rules for `casting` allows it."""
    allowed = numpy.can_cast(in_numpy(source), in_numpy(target), casting)
    if source is target or casting in ("same_kind", "unsafe"):
        return allowed
    if casting == "safe":
        # bfloat16 has 8 digits, so it holds only the types of one byte.
        return allowed and (target is not bfloat16 or source.itemsize == 1)
    return False
