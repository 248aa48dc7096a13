"""Tiles: small matrices that a whole workgroup holds and computes with. docs/reference/tiles.md is their manual."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

from treadle import _core
from treadle._typing import DType, DTypeLike
from treadle.lang._functions import cast, maximum, minimum
from treadle.lang._memory import View
from treadle.lang._syntax.callees import callee
from treadle.lang._tracing import at_line, is_float, line, state, type_name
from treadle.lang._values import Composite, Given, Value, alike, position, raw

__all__ = ["Pipeline", "Tile", "Window", "dot", "full", "indices", "load", "store", "window", "zeros"]

_Shape: TypeAlias = tuple[int, int]


def _sides(shape: int | Sequence[int]) -> _Shape:
    given = shape if isinstance(shape, Sequence) else [shape]
    if any(isinstance(side, Value) for side in given):
        raise TypeError(at_line("a tile's shape must be known while tracing; pass it as a keyword-only parameter"))
    sides = tuple(map(operator.index, given))
    if len(sides) not in (1, 2) or not all(0 < side < 2**31 for side in sides):
        raise ValueError(at_line(f"a tile's shape is (rows, columns), or the length of one row, not {shape}"))
    return (1, *sides)[-2], sides[-1]


def _handle(number: Given, type_: str | None = None) -> _core.Handle:
    if type_ is None:
        return alike(number)[0].handle
    return _core.convert("exactly", type_, line(), (raw(number, type_),))


def _itemwise(function: Callable[[Any, Any], Any]) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return lambda a, b: a.apply(function, a, b), lambda a, b: a.apply(function, b, a)


class _Sides:
    """A loop would take a record's plain numbers for variables, so a tile holds its shape in this."""

    def __init__(self, shape: _Shape) -> None:
        self.shape = shape


@functools.cache
def _fixed(shape: _Shape) -> _Sides:
    """One object for each shape. Where paths meet with two, the error shows their classes' names."""
    sides: _Sides = type(f"tile of {shape}", (_Sides,), {})(shape)
    return sides


@dataclass(frozen=True, eq=False, repr=False)
class Tile(Composite):
    """Immutable. Operators and lang's functions act on each item, and broadcast. `a @ b` is dot()."""

    _shape: _Sides
    items: tuple[Value, ...]
    """The calling thread's share."""

    @staticmethod
    def of(traced: _core.Tile, like: Tile | None = None) -> Tile:
        """`like` lends its items' weakness."""
        kind = (False, None, False) if like is None else (like.items[0].is_weak, None, like.items[0].is_position)
        tile = Tile(_fixed(traced.shape), tuple(Value(item, *kind) for item in traced.items()))
        # This knows whether the items are in shared memory too. It is no field, so no variable carries it.
        vars(tile)["_traced"] = traced
        return tile

    def __copy__(self) -> Tile:
        return Tile(self._shape, self.items)

    def traced(self) -> _core.Tile:
        """As the library takes it."""
        known: _core.Tile | None = vars(self).get("_traced")
        return known or _core.Tile(self.shape, [item.handle for item in self.items], line())

    @property
    def shape(self) -> _Shape:
        """Its rows and columns."""
        return self._shape.shape

    @property
    def dtype(self) -> DType:
        """Of its items."""
        return self.items[0].dtype

    @property
    def T(self) -> Tile:
        """Its transpose."""
        return Tile.of(self.traced().transposed(line()), self)

    def broadcast_to(self, shape: int | Sequence[int]) -> Tile:
        """Repeats it along each side of 1."""
        sides = _sides(shape)
        return self if sides == self.shape else Tile.of(self.traced().broadcast_to(sides, line()), self)

    def apply(self, function: Callable[..., Any], *operands: Any) -> Tile:
        shapes = [one.shape for one in operands if isinstance(one, Tile)]
        shape = max(rows for rows, _ in shapes), max(columns for _, columns in shapes)
        spread = [one.broadcast_to(shape).items if isinstance(one, Tile) else None for one in operands]
        count = len(next(filter(None, spread)))
        columns = [items or (one,) * count for items, one in zip(spread, operands, strict=True)]
        return Tile(_fixed(shape), tuple(alike(*map(function, *columns))))

    def map(self, function: Callable[[Any], Any]) -> Tile:
        """Applies any function of one number, with any branches and loops, to each item."""
        return self.apply(callee(function), self)

    def astype(self, dtype: DTypeLike) -> Tile:
        """Converts each item."""
        is_same = type_name(dtype) == self.items[0].type and not self.items[0].is_weak
        return self if is_same else self.apply(functools.partial(cast, dtype=dtype), self)

    def reduce(self, op: Callable[[Any, Any], Any], axis: int | None = None) -> Any:
        """Combines items by an associative and commutative function.

        Along an axis, that side of the result is 1, so it broadcasts back. With none, the result is a number.
        """
        if axis is None:
            return self.reduce(op, 1).reduce(op, 0).item()
        if axis not in (-2, -1, 0, 1):
            raise ValueError(at_line(f"a tile has the axes 0 and 1, and no axis {axis}"))

        def combined(a: _core.Handle, b: _core.Handle) -> _core.Handle:
            return _handle(callee(op)(Value(a), Value(b)), a.type)

        return Tile.of(self.traced().reduce(axis % 2, combined, line()), self)

    def item(self) -> Any:
        """The one item of a (1, 1) tile. It is uniform, so a branch or a loop with tile operations may depend on it."""
        return Value(self.traced().item(line()), self.items[0].is_weak, None, self.items[0].is_position)

    def sum(self, axis: int | None = None) -> Any:
        """As reduce(). Bools and narrow numbers are summed in 32 bits."""
        wide = "float32" if is_float(self.items[0].type) else "int32"
        return (self.astype(wide) if self.dtype.itemsize < 4 else self).reduce(operator.add, axis)

    def min(self, axis: int | None = None) -> Any:
        """As reduce(). Of bools, it says whether all are true."""
        return self.reduce(operator.and_ if self.dtype == bool else minimum, axis)

    def max(self, axis: int | None = None) -> Any:
        """As reduce(). Of bools, it says whether any is true."""
        return self.reduce(operator.or_ if self.dtype == bool else maximum, axis)

    __add__, __radd__ = _itemwise(operator.add)
    __sub__, __rsub__ = _itemwise(operator.sub)
    __mul__, __rmul__ = _itemwise(operator.mul)
    __truediv__, __rtruediv__ = _itemwise(operator.truediv)
    __floordiv__, __rfloordiv__ = _itemwise(operator.floordiv)
    __mod__, __rmod__ = _itemwise(operator.mod)
    __pow__, __rpow__ = _itemwise(operator.pow)
    __and__, __rand__ = _itemwise(operator.and_)
    __or__, __ror__ = _itemwise(operator.or_)
    __xor__, __rxor__ = _itemwise(operator.xor)
    __lshift__, __rlshift__ = _itemwise(operator.lshift)
    __rshift__, __rrshift__ = _itemwise(operator.rshift)
    __lt__, __gt__ = _itemwise(operator.lt)
    __le__, __ge__ = _itemwise(operator.le)
    __eq__ = _itemwise(operator.eq)[0]
    __ne__ = _itemwise(operator.ne)[0]

    def __matmul__(self, other: Tile) -> Tile:
        return dot(self, other)

    def __neg__(self) -> Tile:
        return self.apply(operator.neg, self)

    def __invert__(self) -> Tile:
        return self.apply(operator.invert, self)

    def __abs__(self) -> Tile:
        return self.apply(abs, self)

    def __bool__(self) -> NoReturn:
        raise TypeError(at_line("a tile has many items, so it is no condition; use lang.select(), or reduce it"))

    def __getitem__(self, index: object) -> NoReturn:
        raise TypeError(at_line("a tile cannot be indexed; load a smaller window, or lang.select() by tiles.indices()"))

    def __repr__(self) -> str:
        return f"<a tile of {self.shape} {self.dtype}>"


def full(shape: int | Sequence[int], value: Given, dtype: DTypeLike) -> Tile:
    """A tile with one value everywhere."""
    return Tile.of(_core.Tile((1, 1), [_handle(value, type_name(dtype))], line())).broadcast_to(shape)


def zeros(shape: int | Sequence[int], dtype: DTypeLike) -> Tile:
    """A tile of zeros."""
    return full(shape, cast(0, dtype), dtype)


def indices(shape: int | Sequence[int]) -> tuple[Tile, ...]:
    """Two tiles of positions: each item's own row, and its own column."""
    return tuple(
        Tile(_fixed(one.shape), tuple(map(position, one.items()))) for one in _core.tile_indices(_sides(shape), line())
    )


def dot(a: Tile, b: Tile, total: Tile | None = None, *, tf32: bool = False) -> Tile:
    """The matrix product, plus `total` if it is given. Narrow floats are summed in float32, and narrow integers in int32.

    With `tf32`, a device may cut factors of float32 to 11 significant bits, and so use its tensor cores.
    """
    if not all(isinstance(one, Tile) for one in (a, b, a if total is None else total)):
        raise TypeError(at_line("dot() takes tiles"))
    if total is None:
        return Tile.of(a.traced().dot(b.traced(), bool(tf32), line()))
    return Tile.of(total.traced().plus_dot(a.traced(), b.traced(), bool(tf32), line()))


@dataclass(frozen=True)
class Window:
    """What window() gives."""

    array: View
    traced: _core.Window


def window(array: View, corner: Given | Sequence[Given], shape: int | Sequence[int]) -> Window:
    """The part of an array that has that shape in its last two axes, from a corner with a coordinate for every axis.

    An array with one axis counts as a row. A window may reach outside the array.
    """
    if not isinstance(array, View) or array.dtype.kind == "c":
        raise TypeError(at_line("a window is of a kernel's array of real numbers"))
    state.trace.uses_tiles = True
    lengths = [_handle(length, "i64") for length in array.shape]
    coordinates = [_handle(one) for one in (corner if isinstance(corner, Sequence) else (corner,))]
    return Window(array, _core.window(array.memory, lengths, coordinates, _sides(shape), line()))


def load(
    array: View, corner: Given | Sequence[Given], shape: int | Sequence[int], outside: Given | None = None
) -> Tile:
    """The items of that window(). Those outside the array are `outside`, or by default 0."""
    traced = window(array, corner, shape).traced
    state.trace.accesses += 1
    return Tile.of(traced.load() if outside is None else traced.load_or(_handle(outside, type_name(array.dtype))))


def store(array: View, corner: Given | Sequence[Given], tile: Tile) -> None:
    """Stores a tile of the array's dtype from that corner. Items outside the array are dropped.

    An array with one axis takes a row or a column.
    """
    if not isinstance(tile, Tile):
        raise TypeError(at_line("store() takes a tile; store a number as `array[i] = x`"))
    if len(array.shape) == 1 and tile.shape[1] == 1:
        tile = tile.T
    target = window(array, corner, tile.shape)
    array.note_store()
    target.traced.store((tile.astype(array.dtype) if tile.items[0].is_weak else tile).traced())


class Pipeline:
    """Loads the windows of a loop's later iterations into shared memory while the present one computes.

    `windows(step)` gives a tuple of them, with the same arrays and shapes each time. Memory holds `stages` iterations.
    """

    def __init__(self, steps: Given, windows: Callable[[Value], Sequence[Window]], stages: int = 2) -> None:
        def at_step(step: _core.Handle) -> list[_core.Window]:
            given = callee(windows)(position(step))
            if not isinstance(given, Sequence) or not all(isinstance(one, Window) for one in given):
                raise TypeError(at_line("a pipeline's function returns a tuple of tiles.window()"))
            return [one.traced for one in given]

        self._traced = _core.Pipeline(_handle(steps), at_step, operator.index(stages), line())

    def take(self, step: Given) -> tuple[Tile, ...]:
        """Call it with 0, 1, 2 and so on. Any other step fails the launch. Items outside an array are 0."""
        state.trace.accesses += 1
        return tuple(map(Tile.of, self._traced.take(_handle(step), line())))
