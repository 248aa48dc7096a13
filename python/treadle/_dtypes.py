"""The dtypes of arrays. They are NumPy's own objects, but for bfloat16 and the 8-bit floats, which NumPy lacks."""

import builtins
from typing import Any

import numpy


class DTypeClass(type):
    """A class that stands for one of the dtypes below, as treadle.float32 does."""

    dtype: numpy.dtype[Any]


class ExtraFloat:
    """A float that NumPy lacks. Its arrays reach NumPy as float32, which holds them exactly."""

    kind = "f"

    def __init__(self, name: str, itemsize: int, eps: float, largest: float, smallest_normal: float) -> None:
        self.name, self.itemsize = name, itemsize
        self.eps, self.largest, self.smallest_normal = eps, largest, smallest_normal

    def __call__(self, value: object = 0, /) -> Any:
        """A scalar, or an array cast to this dtype."""
        # That module needs this one.
        from treadle._classes import as_scalar_of

        return as_scalar_of(value, self)

    def __eq__(self, other: object) -> builtins.bool:
        return _name_of(other) == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name


def _name_of(dtype: object) -> object:
    return dtype if isinstance(dtype, str) else getattr(dtype, "name", None) or getattr(dtype, "__name__", None)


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
bfloat16 = ExtraFloat("bfloat16", 2, 2.0**-7, float.fromhex("0x1.fep127"), 2.0**-126)
float8_e4m3fn = ExtraFloat("float8_e4m3fn", 1, 2.0**-3, 448.0, 2.0**-6)
float8_e5m2 = ExtraFloat("float8_e5m2", 1, 2.0**-2, 57344.0, 2.0**-14)
float32 = numpy.dtype("float32")
float64 = numpy.dtype("float64")
complex64 = numpy.dtype("complex64")
complex128 = numpy.dtype("complex128")

STANDARD: tuple[numpy.dtype[Any], ...] = (
    bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, complex64, complex128,
)  # fmt: skip

_EXTRA_FLOATS: dict[str, ExtraFloat] = {dtype.name: dtype for dtype in (bfloat16, float8_e4m3fn, float8_e5m2)}
_BY_KIND_AND_SIZE = {(dtype.kind, dtype.itemsize): dtype for dtype in (*STANDARD, float16)}


def as_dtype(dtype: Any) -> numpy.dtype[Any] | ExtraFloat:
    """The one of the objects above that a dtype, a type or a name stands for, in either byte order."""
    if isinstance(dtype, DTypeClass):
        return dtype.dtype
    if isinstance(dtype, numpy.dtype) and (known := _BY_KIND_AND_SIZE.get((dtype.kind, dtype.itemsize))) is not None:
        return known
    if isinstance(name := _name_of(dtype), str) and name in _EXTRA_FLOATS:
        return _EXTRA_FLOATS[name]
    if dtype is None or isinstance(dtype, numpy.dtype):
        is_text = dtype is not None and dtype.kind in "SU"
        hint = "; give text as bytes, and many texts joined, with their offsets" if is_text else ""
        raise TypeError(f"Treadle's arrays hold bools and numbers of up to 64 bits a part, not {dtype!r}{hint}")
    return as_dtype(numpy.dtype(dtype))


def in_numpy(dtype: numpy.dtype[Any] | ExtraFloat) -> numpy.dtype[Any]:
    """The dtype that stands for it in NumPy's rules."""
    return float32 if isinstance(dtype, ExtraFloat) else dtype


def allows_cast(
    source: numpy.dtype[Any] | ExtraFloat, target: numpy.dtype[Any] | ExtraFloat, casting: Any
) -> builtins.bool:
    """Whether one of NumPy's rules for `casting` allows it."""
    allowed = numpy.can_cast(in_numpy(source), in_numpy(target), casting)
    if source is target or casting in ("same_kind", "unsafe"):
        return allowed
    if casting == "safe":
        if isinstance(target, ExtraFloat):
            # bfloat16 has 8 digits, so it holds the types of one byte. The 8-bit floats hold only bools.
            return allowed and (source.itemsize == 1 if target is bfloat16 else source is bool)
        return allowed or (target is float16 and source.itemsize == 1 and source.kind == "f")
    return False
