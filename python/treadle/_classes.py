"""The classes with NumPy's names: ndarray, and a scalar type for each of NumPy's dtypes."""

import builtins
from typing import Any

import numpy

from treadle._conversion import asarray
from treadle._core import Array, Scalar
from treadle._creation import empty
from treadle._dtypes import DTypeClass
from treadle._output import scalar_if_0d
from treadle._typing import DTypeLike, ShapeLike

__all__ = [
    "bool", "bool_", "byte", "cdouble", "complex64", "complex128", "csingle", "double", "float16", "float32", "float64",
    "half", "int8", "int16", "int32", "int64", "int_", "intc", "intp", "long", "longlong", "ndarray", "short", "single",
    "ubyte", "uint", "uint8", "uint16", "uint32", "uint64", "uintc", "uintp", "ulong", "ulonglong", "ushort",
]  # fmt: skip


class _ArrayType(type):
    def __instancecheck__(cls, instance: object) -> builtins.bool:
        return isinstance(instance, Array) and not isinstance(instance, Scalar)

    def __subclasscheck__(cls, subclass: type) -> builtins.bool:
        return subclass in (cls, Array)


class ndarray(metaclass=_ArrayType):
    """Every Array but a Scalar is an instance. Calling it is empty()."""

    def __new__(  # type: ignore[misc]
        cls, shape: ShapeLike, dtype: DTypeLike | None = None, *, order: str = "C"
    ) -> Array:
        return empty(shape, dtype, order)


class ScalarType(DTypeClass):
    """The class of float32 and the like. Each makes scalars, and stands for its dtype.

    It equals that dtype, hashes and prints alike, and has its attributes, such as `itemsize`. It cannot be the dtype,
    because NumPy's dtypes can be neither called nor subclassed.
    """

    def __call__(cls, value: object = 0, /) -> Array:
        return as_scalar_of(value, cls.dtype)

    def __instancecheck__(cls, instance: object) -> builtins.bool:
        return isinstance(instance, Scalar) and instance.dtype is cls.dtype

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or name == "dtype":
            raise AttributeError(name)
        return getattr(cls.dtype, name)

    def __eq__(cls, other: object) -> builtins.bool:
        return cls.dtype == other

    def __hash__(cls) -> int:
        return hash(cls.dtype)

    def __str__(cls) -> str:
        return cls.dtype.name

    def __repr__(cls) -> str:
        return f"treadle.{cls.dtype.name}"


def as_scalar_of(value: object, dtype: DTypeLike) -> Array:
    """A number as a scalar that is fixed to no device, so that it can join any array. Anything with axes is cast."""
    is_number = isinstance(value, int | float | complex | str | numpy.generic)
    return scalar_if_0d(asarray(value, dtype, device="auto" if is_number else None))


def _scalar_type(name: str) -> ScalarType:
    doc = f"The dtype {name}. Calling it makes a scalar, or casts an array."
    return ScalarType(name, (), {"dtype": numpy.dtype(name), "__doc__": doc, "__module__": "treadle"})


bool = bool_ = _scalar_type("bool")
int8 = byte = _scalar_type("int8")
int16 = short = _scalar_type("int16")
int32 = intc = _scalar_type("int32")
int64 = int_ = intp = long = longlong = _scalar_type("int64")
uint8 = ubyte = _scalar_type("uint8")
uint16 = ushort = _scalar_type("uint16")
uint32 = uintc = _scalar_type("uint32")
uint64 = uint = uintp = ulong = ulonglong = _scalar_type("uint64")
float16 = half = _scalar_type("float16")
float32 = single = _scalar_type("float32")
float64 = double = _scalar_type("float64")
complex64 = csingle = _scalar_type("complex64")
complex128 = cdouble = _scalar_type("complex128")
