"""Python's objects beside an array, where NumPy does more than make an array of them."""

import array
import numbers
from collections.abc import Sequence
from typing import Any

import numpy

from treadle._conversion import asarray
from treadle._core import Array, call
from treadle._output import scalar_if_0d
from treadle._typing import DType, Operand


def listed(arrays: Sequence[Operand] | Array) -> Sequence[Operand]:
    """An array stands for its rows."""
    return arrays if isinstance(arrays, list | tuple) else list(arrays)


def as_items_of(values: Operand, dtype: DType) -> Operand:
    """Values that go into an array of the dtype. A sequence or a NumPy scalar must fit it, where an array is cast."""
    if isinstance(values, list | tuple | range):
        return asarray(values, dtype, device="auto")
    if isinstance(values, numpy.number) and dtype.kind in "iu":
        item = numpy.empty((), dtype.name)
        item[()] = values
        return item
    return values


def compare_with_object(x: Array, other: Any, is_equal: bool) -> Any:
    """x == other or x != other, for an object that the operators do not take as an array."""
    if hasattr(other, "__array_ufunc__") or hasattr(other, "__array_priority__"):
        return NotImplemented
    name = "equal" if is_equal else "not_equal"
    if issubclass(type(other), numbers.Number):
        # A Fraction or a Decimal can equal an item only if an int or a float holds it.
        nearest = float(other)
        if nearest.is_integer() and (whole := int(other)) == other:
            return call(name, x, whole)
        return call(name, x, numpy.float64(nearest if nearest == other else "nan"))
    if hasattr(other, "__array__") or isinstance(other, array.array | memoryview | bytearray):
        return call(name, x, other)
    answer = getattr(type(other), "__eq__" if is_equal else "__ne__")(other, x)
    return scalar_if_0d(call("full_like", x, not is_equal, bool)) if answer is NotImplemented else answer
