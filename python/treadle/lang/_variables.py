"""Numbers that a thread can change."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from treadle import _core
from treadle._typing import DTypeLike
from treadle.lang._tracing import at_line, line, type_name
from treadle.lang._values import Given, Value, alike, raw


def _in_place(function: Callable[[Any, Any], Any]) -> Callable[[Var, Given], Var]:
    def update(self: Var, other: Given) -> Var:
        self.value = function(self.value, other)
        return self

    return update


class Var(Value):
    """A number that a thread can change, by `v.value = x` or `v += x`, and so carry out of a branch or round a loop."""

    def __init__(self, initial: Given, dtype: DTypeLike | None = None) -> None:
        first = alike(initial)[0].handle if dtype is None else raw(initial, type_name(dtype))
        wanted = first if dtype is None else _core.convert("exactly", type_name(dtype), line(), (first,))
        super().__init__(_core.apply("variable", line(), (wanted,)))

    @property
    def value(self) -> Value:
        """What it holds at this point."""
        return Value(_core.apply("read", line(), (self.handle,)))

    @value.setter
    def value(self, given: Given) -> None:
        if isinstance(given, Var):
            # In `a.value, b.value = b, a` it would be read too late.
            raise TypeError(at_line("a Var is a place, whose name does not keep what it held; read its `.value`"))
        _core.apply("write", line(), (self.handle, raw(given, self.type)))

    __iadd__ = _in_place(operator.add)
    __isub__ = _in_place(operator.sub)
    __imul__ = _in_place(operator.mul)
    __itruediv__ = _in_place(operator.truediv)
    __ifloordiv__ = _in_place(operator.floordiv)
    __imod__ = _in_place(operator.mod)
    __ipow__ = _in_place(operator.pow)
    __iand__ = _in_place(operator.and_)
    __ior__ = _in_place(operator.or_)
    __ixor__ = _in_place(operator.xor)
    __ilshift__ = _in_place(operator.lshift)
    __irshift__ = _in_place(operator.rshift)
