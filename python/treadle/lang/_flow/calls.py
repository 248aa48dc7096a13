"""The body of a transformed function: its arguments, its variables and `return`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, TypeVar

from treadle import _core
from treadle.lang._flow.branches import Branch, truth
from treadle.lang._flow.layouts import Conflict, MaybeBound
from treadle.lang._flow.regions import Label, Names, Unreachable, inside
from treadle.lang._tracing import at_line, line, state
from treadle.lang._values import Value
from treadle.lang._variables import Var

_T = TypeVar("_T")

DEEPEST_CALLS = 64
"""Helpers are inlined. Branches nested deeper than this come from recursion that only the device could end."""


class Call(Label):
    """Surrounds a function's body. As a label, it is where a helper's `return` leads."""

    def __init__(self, names: Names, own: Collection[str]) -> None:
        trace = state.trace
        self._is_kernel, trace.awaits_kernel = trace.awaits_kernel, False
        calls = [one for one in trace.regions if one.site is names.__code__]
        if (
            len(calls) > DEEPEST_CALLS // 4
            and sum(one.block is not None for one in inside(calls[0])) > DEEPEST_CALLS // 2
        ):
            raise _core.KernelError(
                at_line(
                    "helpers are inlined, so recursion cannot end on the device; use a loop and a lang.local() stack"
                )
            )
        super().__init__(names.__code__, names, own)

    def return_(self, result: _T) -> _T:
        """Returns only if Python's own `return` is to follow."""
        if not self._is_kernel:
            self.leave(result)
        elif result is not None:
            raise _core.KernelError(at_line("a kernel stores its results, and returns none"))
        elif any(region.block is not None for region in inside(self)):
            for region in inside(self):
                region.notice_jump()
            _core.apply("return", line(), ())
            raise Unreachable
        return result

    def finish(self, falls_through: bool) -> None:
        if not self._is_kernel:
            super().finish(falls_through)

    def assign(self, name: str, value: _T) -> _T:
        """`name := value`, from within one of the lambdas that delay an operand."""
        (self.names.__closure__ or ())[self.names.__code__.co_freevars.index(name)].cell_contents = value
        return value


def by_value(argument: object) -> object:
    """A parameter that the helper may update without changing the caller's variable."""
    return Var(argument) if isinstance(argument, Var) else argument


def read(value: Any, name: str) -> Any:
    """A variable's value, unless the paths that lead here left it without one."""
    if isinstance(value, Conflict):
        raise _core.KernelError(at_line(f"`{name}` {value.reason}"))
    if isinstance(value, MaybeBound):
        _core.check(f"`{name}` is read before it is assigned", line(), (value.is_bound.handle,))
        return value.value
    return value


def asserted(test: object, message: Any) -> bool:
    """Turns an `assert` of a value on the device into a check. Python's own statement tests what this returns."""
    condition = truth(test)
    if not isinstance(condition, Value):
        return condition
    _core.check(str(message()), line(), (condition.handle,))
    return True


def raised(error: _T) -> _T:
    """Turns a `raise` that only some threads reach into a failed check, and ends those threads."""
    branch = state.trace.regions[-1]
    if not isinstance(branch, Branch) or branch.block is None:
        return error
    _core.check(error.__name__ if isinstance(error, type) else f"{type(error).__name__}: {error}", line(), (False,))
    _core.apply("return", line(), ())
    raise Unreachable
