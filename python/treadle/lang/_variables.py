"""Numbers that a thread can change."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from treadle import _core
from treadle._typing import DTypeLike
from treadle.lang._syntax.bytecode import returns_value
from treadle.lang._syntax.transform import RUNTIME
from treadle.lang._tracing import at_line, line, type_name, users_frame
from treadle.lang._values import Given, Value, alike, raw


def _is_callers(variable: Var) -> bool:
    """Whether a helper that returns a value is updating its argument. A rewritten helper has made its own copy."""
    frame = users_frame()
    code = frame.f_code
    if RUNTIME in code.co_freevars or id(frame) == variable.frame_id or not returns_value(code):
        return False
    return any(frame.f_locals.get(name) is variable for name in code.co_varnames[: code.co_argcount])


def _in_place(function: Callable[[Any, Any], Any]) -> Callable[[Var, Given], Var]:
    def update(self: Var, other: Given) -> Var:
        if _is_callers(self):
            return Var(function(self.value, other))
        self.value = function(self.value, other)
        return self

    return update


class Var(Value):
    """A number that a thread can change, by `v.value = x` or `v += x`, and so carry out of a branch or round a loop."""

    def __init__(self, initial: Given, dtype: DTypeLike | None = None) -> None:
        first = alike(initial)[0].handle if dtype is None else raw(initial, type_name(dtype))
        wanted = first if dtype is None else _core.convert("exactly", type_name(dtype), line(), (first,))
        super().__init__(_core.apply("variable", line(), (wanted,)))
        self.frame_id = id(users_frame())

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
