"""Arrays as a kernel sees them."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import NoReturn, TypeAlias

import numpy
import numpy.typing

from treadle import _core
from treadle._typing import DType, DTypeLike, ShapeLike
from treadle.lang._flow.ranges import DeviceRange
from treadle.lang._syntax.advice import why_not_rewritten
from treadle.lang._tracing import DTYPES, at_line, is_float, line, state, type_name
from treadle.lang._values import Given, Value, alike, index, plain, raw, select
from treadle.lang._vectors import Vector

__all__ = ["View", "local", "shared", "table"]

_Key: TypeAlias = "Given | tuple[Given, ...]"


def _with_lane(key: _Key, lane: int) -> tuple[Given, ...]:
    return (*key, lane) if isinstance(key, tuple) else (key, lane)


class View:
    """An argument, or a shared or local array. Out of range, a load gives 0 and a store is dropped.

    The atomic updates are of 32-bit items, or 64-bit ones where the device has that. They give the former value.
    """

    def __init__(
        self, memory: _core.Memory, type_: str, shape: Sequence[Value | int] | None = None, argument: int | None = None
    ) -> None:
        self._memory, self._type, self._shape, self._argument = memory, type_, shape, argument

    @property
    def dtype(self) -> DType:
        """Of its items."""
        return DTYPES[self._type]

    @property
    def size(self) -> Value:
        """The number of its items."""
        return Value(self._memory.access("size", line(), ()))

    @property
    def shape(self) -> tuple[Value | int, ...]:
        """An argument's lengths come with each launch, so a new one compiles nothing."""
        return (self.size,) if self._shape is None else tuple(self._shape)

    @property
    def flat(self) -> View:
        """The same items in row-major order, with one index."""
        return View(self._memory, self._type, None, self._argument)

    def as_range(self) -> DeviceRange:
        """What `for item in x` iterates over."""
        if not self.shape:
            raise TypeError(at_line("an array without axes has no length"))
        return DeviceRange(0, self.shape[0], 1, self.__getitem__)

    def _position(self, key: _Key) -> Given:
        places = [plain(one) for one in (key if isinstance(key, tuple) else (key,))]
        axes = 1 if self._shape is None else len(self._shape)
        if len(places) != axes:
            raise IndexError(at_line(f"this array takes {axes} indices, not {len(places)}; its `flat` takes one"))
        for place in places:
            if (is_float(place.type) or place.type == "bool") if isinstance(place, Value) else isinstance(place, float):
                raise TypeError(at_line("an index is an integer"))
            if not isinstance(place, Value) and place < 0:
                raise IndexError(at_line("an index does not count from the end in a kernel; write x[x.size - 1]"))
        if axes <= 1:
            return places[0] if places else 0
        # Each axis is checked in 64 bits, so that no index wraps into range.
        wide = [alike(place)[0].astype("uint64") for place in places]
        lengths = [alike(length)[0].astype("uint64") for length in self.shape]
        position = wide[0].astype(index)
        for place, length in zip(wide[1:], lengths[1:], strict=True):
            position = position * length.astype(index) + place.astype(index)
        is_inside: Value = reduce(operator.and_, map(operator.lt, wide, lengths))
        return select(is_inside, position, self.size)

    def _access(self, name: str, key: _Key, *values: Given) -> Value:
        state.trace.accesses += 1
        if values and self._argument is not None:
            state.trace.written.add(self._argument)
        operands = (raw(self._position(key)), *(raw(value, self._type) for value in values))
        return Value(self._memory.access(name, line(), operands))

    def __getitem__(self, key: _Key) -> Value:
        return self._access("load", key)

    def __setitem__(self, key: _Key, value: Given | Vector) -> None:
        if isinstance(value, Vector):
            for k, lane in enumerate(value):
                self._access("store", _with_lane(key, k), lane)
        else:
            self._access("store", key, value)

    def vector(self, key: _Key, lanes: int) -> Vector:
        """The first items of a row. `key` indexes every axis but the last."""
        return Vector(tuple(self[_with_lane(key, k)] for k in range(lanes)))

    def __iter__(self) -> NoReturn:
        advice = why_not_rewritten("; loop over it with a plain `for` statement")
        raise TypeError(at_line(f"an array's length is not known while tracing{advice}"))

    __len__ = __iter__

    def atomic_add(self, key: _Key, value: Given) -> Value:
        return self._access("add", key, value)

    def atomic_min(self, key: _Key, value: Given) -> Value:
        return self._access("min", key, value)

    def atomic_max(self, key: _Key, value: Given) -> Value:
        return self._access("max", key, value)

    def atomic_and(self, key: _Key, value: Given) -> Value:
        return self._access("and", key, value)

    def atomic_or(self, key: _Key, value: Given) -> Value:
        return self._access("or", key, value)

    def atomic_xor(self, key: _Key, value: Given) -> Value:
        return self._access("xor", key, value)

    def atomic_exchange(self, key: _Key, value: Given) -> Value:
        return self._access("exchange", key, value)

    def atomic_compare_exchange(self, key: _Key, expected: Given, desired: Given) -> Value:
        """Stores `desired` if the item has the bits of `expected`."""
        return self._access("compare_exchange", key, expected, desired)


def _allocate(is_shared: bool, shape: ShapeLike, dtype: DTypeLike) -> View:
    lengths = [operator.index(length) for length in (shape if isinstance(shape, Sequence) else [shape])]
    if min(lengths, default=0) < 1:
        raise ValueError(
            at_line(f"an array of a kernel's own has at least one item and one axis, not the shape {shape}")
        )
    name = type_name(dtype)
    return View(_core.allocate(is_shared, name, math.prod(lengths), line()), name, lengths)


def shared(shape: ShapeLike, dtype: DTypeLike) -> View:
    """An array that a workgroup's threads share. Its first contents are unspecified."""
    return _allocate(True, shape, dtype)


def local(shape: ShapeLike, dtype: DTypeLike) -> View:
    """An array of one thread's own. Its first contents are unspecified."""
    return _allocate(False, shape, dtype)


def table(items: numpy.typing.ArrayLike, dtype: DTypeLike | None = None) -> View:
    """A local array that starts with these constants. Python's floats take the kernel's default float type."""
    host = numpy.asarray(items)
    if dtype is None:
        is_weak = host.dtype.kind == "f" and not isinstance(items, numpy.ndarray)
        dtype = DTYPES[state.trace.default_float] if is_weak else host.dtype
    result = local(host.shape, dtype)
    for position, item in enumerate(host.ravel().tolist()):
        result.flat[position] = item
    return result
