"""Which dtype an operation gives, by NumPy 2's rules."""

import numpy

from treadle._conversion import asarray
from treadle._core import Array, Scalar, call, call_any
from treadle._dtypes import allows_cast, as_dtype
from treadle._typing import Casting, DeviceLike, DType, DTypeLike, Number, Operand

__all__ = ["astype", "can_cast", "promote_types", "result_type"]


def astype(x: Operand, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike | None = None) -> Array:
    """The items as another dtype. Integers wrap, and a float saturates to an integer."""
    result = asarray(x if isinstance(x, Array) else asarray(x, device=device), dtype, device=device, copy=copy or None)
    return result[()] if isinstance(x, Scalar) else result


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /, casting: Casting = "safe") -> bool:
    """Whether NumPy's rule of that name allows the cast."""
    return allows_cast(as_dtype(from_.dtype if isinstance(from_, Array) else from_), as_dtype(to), casting)


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    """The smallest dtype that holds both."""
    dtype: DType = call_any("promote_types", type1, type2)
    return dtype


def result_type(*arrays_and_dtypes: Array | Number | DTypeLike) -> DType:
    """The dtype of an operation on these. A Python number counts only if it is of a higher kind than the others."""
    values = Array | Number | numpy.ndarray | numpy.generic
    operands = [x if isinstance(x, values) else call("zeros", (), x, "auto") for x in arrays_and_dtypes]
    dtype: DType = call_any("result_type", operands)
    return dtype
