"""`if`, conditional expressions, `and`, `or`, `not` and chained comparisons."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any

from treadle import _core
from treadle.lang._flow.join import Join
from treadle.lang._flow.regions import Names, Region, Unreachable
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._tracing import at_line, line
from treadle.lang._values import Value


def truth(value: object) -> Value | bool:
    """Python's bool(), which stays on the device for a kernel's value."""
    if isinstance(value, Value):
        return value.value if value.type == "bool" else value != 0
    return bool(value)


def negation(value: object) -> Value | bool:
    """`not value`."""
    condition = truth(value)
    return ~condition if isinstance(condition, Value) else not condition


class Branch(Region):
    """An `if`. A condition on the device traces both arms, each from the same Python state."""

    def __init__(self, test: object, names: Names, dead: Collection[str] = ()) -> None:
        super().__init__(names.__code__)
        self.result: Any = None
        self._condition = truth(test)
        self._join = Join(self.key, Snapshot(names), dead) if isinstance(self._condition, Value) else None
        self.snapshot = self._join.snapshot if self._join else None
        self._first_arm: _core.Block | None = None

    def takes(self, outcome: bool) -> bool:
        """Whether that arm is to be traced."""
        return self._join is not None or self._condition is outcome

    @contextmanager
    def arm(self) -> Iterator[None]:
        """Surrounds the true arm, and then the false one."""
        if self._join is None or not isinstance(self._condition, Value):
            yield
            return
        if self._first_arm is None:
            self.block = self._first_arm = _core.open_block("if", line(), (self._condition.handle,))
        else:
            self._join.snapshot.restore()
            self.block = self._first_arm.open_else(line())
        try:
            yield
            self._join.arrive(self.result)
        except Unreachable:
            pass
        self.close()

    def finish(self, falls_through: bool) -> None:
        if self._join is None:
            super().finish(falls_through)
        elif self._join.is_reached:
            self.result = self._join.resolve()
        else:
            raise Unreachable


def choose(test: object, chosen: Callable[[], Any], otherwise: Callable[[], Any], names: Names) -> Any:
    """`chosen() if test else otherwise()`. A thread evaluates only one of them."""
    with Branch(test, names) as branch:
        for outcome, operand in [(True, chosen), (False, otherwise)]:
            if branch.takes(outcome):
                with branch.arm():
                    branch.result = operand()
    return branch.result


def conjunction(left: object, right: Callable[[], Any], names: Names) -> Any:
    """`left and right()`."""
    return choose(left, right, lambda: left, names)


def disjunction(left: object, right: Callable[[], Any], names: Names) -> Any:
    """`left or right()`."""
    return choose(left, lambda: left, right, names)


def _contains(item: object, items: Any) -> Any:
    is_listed = isinstance(items, tuple | list | set | frozenset | range)
    if not is_listed or not any(
        isinstance(one, Value) for one in ([item] if isinstance(items, range) else [item, *items])
    ):
        return item in items
    found: Any = False
    for one in items:
        found = found | truth(item == one)
    return found


def _is(a: Any, b: Any) -> Any:
    """True, False and the members of an enumeration are the only numbers whose identity follows from their value."""
    if (
        a is b
        or not any(isinstance(one, Value) for one in (a, b))
        or not all(isinstance(one, Value | int | float) for one in (a, b))
    ):
        return a is b
    are_bools = all(one.type == "bool" if isinstance(one, Value) else isinstance(one, bool) for one in (a, b))
    if are_bools or isinstance(a, Enum) or isinstance(b, Enum):
        return a == b
    raise TypeError(at_line("`is` cannot compare numbers on the device; write `==`"))


_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq, "NotEq": operator.ne, "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt,
    "GtE": operator.ge, "Is": _is, "IsNot": lambda a, b: negation(_is(a, b)), "In": _contains,
    "NotIn": lambda item, items: negation(_contains(item, items)),
}  # fmt: skip


def compare(left: object, links: list[tuple[str, Callable[[], Any]]], names: Names) -> Any:
    """A chain such as `a < b <= c`. Each link has the name of an `ast` operator, and its right operand."""
    (name, operand), *rest = links
    right = operand()
    outcome = _COMPARISONS[name](left, right)
    return conjunction(outcome, lambda: compare(right, rest, names), names) if rest else outcome
