"""What Array.flat gives."""

from __future__ import annotations

from typing import Any

import numpy

from treadle._assignment import flat_values
from treadle._conversion import as_index
from treadle._core import Array, call, call_any
from treadle._creation import arange
from treadle._order import is_c_contiguous
from treadle._typing import Operand

# mypy: disable-error-code="override"


class FlatIterator:
    """An array's items in row-major order, to iterate over, read and write. What it reads is a copy."""

    def __init__(self, base: Array) -> None:
        self.base = base
        self.index = 0

    @property
    def coords(self) -> tuple[int, ...]:
        """The coordinates of the next item."""
        return self._coordinates(self.index)

    def copy(self) -> Array:
        """The items as a new vector."""
        return self.base.flatten()

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> FlatIterator:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        if self.index == 0:
            # Otherwise each item would be computed on its own.
            call_any("eval", [self.base])
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, key: Any) -> Array:
        key = _only_subscript(key)
        if isinstance(key, int):
            return self.base[self._checked_coordinates(key)]
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, values: Operand) -> None:
        """Values that are too few repeat, and those that are too many are left over."""
        key, items = _only_subscript(key), flat_values(values, self.base)
        if isinstance(key, int):
            self.base[self._checked_coordinates(key)] = items.reshape(())
        elif items.size == 1 and self.base.ndim != 0 and is_c_contiguous(self.base):
            self.base.reshape(-1)[key] = items[0]
        elif items.size != 0:
            call_any("put", self.base, arange(len(self), device=self.base.device)[key], items, "raise")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        return self.base.__array__(dtype, copy).reshape(-1)

    def __eq__(self, other: Operand) -> Array:
        return call("equal", self.copy(), other)

    def __ne__(self, other: Operand) -> Array:
        return call("not_equal", self.copy(), other)

    def __lt__(self, other: Operand) -> Array:
        return call("less", self.copy(), other)

    def __le__(self, other: Operand) -> Array:
        return call("less_equal", self.copy(), other)

    def __gt__(self, other: Operand) -> Array:
        return call("greater", self.copy(), other)

    def __ge__(self, other: Operand) -> Array:
        return call("greater_equal", self.copy(), other)

    def _checked_coordinates(self, position: int) -> tuple[int, ...]:
        if not -len(self) <= position < len(self):
            raise IndexError(f"flat: index {position} is out of range for {len(self)} items")
        return self._coordinates(position % len(self))

    def _coordinates(self, position: int) -> tuple[int, ...]:
        coordinates = []
        for length in self.base.shape[:0:-1]:
            position, coordinate = divmod(position, length or 1)
            coordinates.append(coordinate)
        return (position, *coordinates[::-1])[: self.base.ndim]


def _only_subscript(key: Any) -> Any:
    if isinstance(key, tuple):
        if len(key) > 1:
            raise IndexError(f"flat: has one axis, and is given {len(key)} indices")
        key = key[0] if key else ...
    return key if key is ... or isinstance(key, slice | Array) else as_index(key)
