"""Ranges whose bounds are on the device, and sequences computed from their counters."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from treadle import _core
from treadle.lang._tracing import at_line, is_float, is_signed, line
from treadle.lang._values import Given, Value, alike, applied, plain, raw, signed

_ZERO_STEP = "a loop's step must be positive or negative, not zero"


@dataclass(frozen=True)
class Counting:
    """The bounds of a loop, and the function from its counter to each iteration's item."""

    bounds: tuple[Any, Any, Any]
    item: Callable[[_core.Handle], Any]


def counting(start: Given, stop: Given, step: Given) -> Counting:
    """The loop over Python's range(). Its items have the bounds' type if that is one signed type, or else are positions."""
    given = [plain(bound) for bound in (start, stop, step)]
    traced = [bound for bound in given if isinstance(bound, Value)]
    if any(isinstance(one, float) for one in given) or any(is_float(one.type) for one in traced):
        raise TypeError(at_line("range() takes integers; convert a float with int()"))
    types = {one.type for one in traced if not one.is_weak}
    if len(types) != 1 or not is_signed(*types) or any(one.is_weak for one in traced):
        given = [signed(bound) if isinstance(bound, Value) else bound for bound in given]
    first, last, stride = alike(*given)
    step = given[2]
    if isinstance(step, Value):
        _core.check(_ZERO_STEP, line(), (raw(stride != 0),))
    elif step == 0:
        raise ValueError(at_line(_ZERO_STEP))
    bounds = first.handle, last.handle, stride.handle if isinstance(step, Value) else step
    return Counting(bounds, lambda counter: Value(counter, is_position=first.is_weak))


@dataclass(frozen=True)
class DeviceRange:
    """`item(k) for k in range(start, stop, step)`, which only a `for` statement can iterate over."""

    start: Any
    stop: Any
    step: Any = 1
    item: Callable[[Value], Any] = operator.pos

    def counting(self) -> Counting:
        loop = counting(self.start, self.stop, self.step)
        return Counting(loop.bounds, lambda counter: self.item(loop.item(counter)))

    def length(self) -> Any:
        start, stop, step = map(_as_integer, (self.start, self.stop, self.step))
        return applied("maximum", stop - start if isinstance(step, int) and step == 1 else -((start - stop) // step), 0)

    def at(self, position: Any) -> Any:
        return self.item(_as_integer(self.start) + position * _as_integer(self.step))

    def __reversed__(self) -> Any:
        return DeviceRange(self.length() - 1, -1, -1, self.at)

    def __iter__(self) -> NoReturn:
        raise TypeError(
            at_line("this length is known only on the device, so it cannot be unrolled; use a plain `for` statement")
        )


def _as_integer(bound: Any) -> Any:
    return signed(bound) if isinstance(bound, Value) else operator.index(bound)
