"""Arrays as a kernel sees them."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from copy import copy
from dataclasses import fields, is_dataclass
from typing import Any, NoReturn, TypeAlias

import numpy
import numpy.typing

from treadle import _core
from treadle._typing import DType, DTypeLike, ShapeLike
from treadle.lang._complex import Complex
from treadle.lang._flow.ranges import DeviceRange
from treadle.lang._syntax.advice import why_not_rewritten
from treadle.lang._tracing import DTYPES, at_line, is_float, item_dtype, line, state, type_name
from treadle.lang._values import Composite, Given, Value, plain, position, raw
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
        self,
        memory: _core.Memory,
        type_: str,
        shape: Sequence[Value | int] | None = None,
        argument: int | None = None,
        is_complex: bool = False,
    ) -> None:
        self.memory, self._type, self._shape, self._argument = memory, type_, shape, argument
        self._is_complex = is_complex

    @property
    def dtype(self) -> DType:
        """Of its items."""
        return item_dtype(self._type, self._is_complex)

    @property
    def size(self) -> Value:
        """The number of its items."""
        parts = position(self.memory.access("size", line(), ()))
        return parts >> 1 if self._is_complex else parts

    @property
    def shape(self) -> tuple[Value | int, ...]:
        """An argument's lengths come with each launch, so a new one compiles nothing."""
        return (self.size,) if self._shape is None else tuple(self._shape)

    @property
    def ndim(self) -> int:
        """The number of its axes."""
        return 1 if self._shape is None else len(self._shape)

    @property
    def flat(self) -> View:
        """The same items in row-major order, with one index."""
        return View(self.memory, self._type, None, self._argument, self._is_complex)

    def unchecked(self) -> View:
        """The same items, with your promise that every index is in range. The interpreter checks that it is."""
        return self._over(self.memory.unchecked())

    def clipped(self) -> View:
        """The same items, where an index may be out of range on purpose. Only the checker tells the difference."""
        return self._over(self.memory.clipped())

    def _over(self, memory: _core.Memory) -> View:
        other = copy(self)
        other.memory = memory
        return other

    def as_range(self) -> DeviceRange:
        """What `for item in x` iterates over."""
        if not self.shape:
            raise TypeError(at_line("an array without axes has no length"))
        return DeviceRange(0, self.shape[0], 1, self.__getitem__)

    def _position(self, key: _Key, part: int) -> _core.Handle | int | float:
        places = [plain(one) for one in (key if isinstance(key, tuple) else (key,))]
        axes = self.ndim
        if len(places) != axes:
            raise IndexError(
                at_line(
                    f"this array takes {axes} indices, not {len(places)}; its `flat` takes one, and vector() loads a row"
                )
            )
        for place in places:
            if (is_float(place.type) or place.type == "bool") if isinstance(place, Value) else isinstance(place, float):
                raise TypeError(at_line("an index is an integer"))
            if not isinstance(place, Value) and place < 0:
                raise IndexError(at_line("an index does not count from the end in a kernel; write x[x.size - 1]"))
        if axes <= 1 and not self._is_complex:
            return raw(places[0]) if places else 0
        if self._is_complex:
            places.append(part)
        lengths = (*self.shape, 2) if self._is_complex else self.shape
        name = "position" if self._argument is None else "position_in_buffer"
        return self.memory.access(name, line(), tuple(map(raw, (*places, *lengths))))

    def note_store(self) -> None:
        """Tells the trace that the kernel writes to this array."""
        if self._argument is not None:
            state.trace.written.add(self._argument)

    def _access(self, name: str, key: _Key, *values: Given, part: int | None = None) -> Value:
        if self._is_complex and part is None:
            raise TypeError(at_line("complex items have no atomic updates; pass the array as view() of its floats"))
        state.trace.accesses += 1
        if values:
            self.note_store()
        operands = (self._position(key, part or 0), *(raw(value, self._type) for value in values))
        return Value(self.memory.access(name, line(), operands))

    def __getitem__(self, key: _Key) -> Any:
        if self._is_complex:
            return Complex(self._access("load", key, part=0), self._access("load", key, part=1))
        return self._access("load", key)

    def __setitem__(self, key: _Key, value: Any) -> None:
        if isinstance(value, Complex | complex) and not self._is_complex:
            raise TypeError(at_line(f"an array of {self.dtype} cannot hold a complex number; store its `real` part"))
        if isinstance(value, Composite) and not isinstance(value, Vector | Complex):
            raise TypeError(at_line("a tile is stored by tiles.store(array, corner, tile)"))
        if is_dataclass(value) and not isinstance(value, Composite):
            value = tuple(getattr(value, member.name) for member in fields(value))
        if isinstance(value, Vector | tuple):
            for k, lane in enumerate(value):
                self[_with_lane(key, k)] = lane
        elif self._is_complex:
            parts = (value.real, value.imag) if isinstance(value, Complex | complex | numpy.generic) else (value, 0.0)
            for k, part in enumerate(parts):
                self._access("store", key, part, part=k)
        else:
            self._access("store", key, value)

    def record(self, key: _Key, kind: Any) -> Any:
        """The first items of a row, as the members of a NamedTuple or a dataclass."""
        return kind(
            *(self[_with_lane(key, k)] for k in range(len(fields(kind) if is_dataclass(kind) else kind._fields)))
        )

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
    """Constants that are compiled in, and that a thread can index. Python's floats take the kernel's default float type."""
    host = numpy.asarray(items)
    if dtype is None:
        is_weak = host.dtype.kind == "f" and not isinstance(items, numpy.ndarray)
        dtype = DTYPES[state.trace.default_float] if is_weak else host.dtype
    name = type_name(dtype)
    return View(_core.table(name, line(), tuple(host.ravel().tolist())), name, host.shape)
