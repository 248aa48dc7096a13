"""Sets of a subgroup's lanes. All of its threads must reach the call that makes one."""

from __future__ import annotations

import operator

from treadle import _core
from treadle.lang._tracing import at_line, line
from treadle.lang._values import Given, Value, raw

__all__ = ["LaneMask", "subgroup_ballot", "subgroup_match"]


class LaneMask:
    """`a & b` has the lanes that are in both."""

    def __init__(self, lanes: _core.Lanes) -> None:
        self._lanes = lanes

    @staticmethod
    def earlier() -> LaneMask:
        """The lanes before the calling thread's."""
        return LaneMask(_core.lanes("earlier", line(), ()))

    def any(self) -> Value:
        """Whether it has a lane."""
        return Value(self._lanes.query("any", line(), ()))

    def count(self) -> Value:
        """How many it has."""
        return Value(self._lanes.query("count", line(), ()))

    def first(self) -> Value:
        """Its lowest lane. It must not be empty."""
        return Value(self._lanes.query("first", line(), ()))

    def last(self) -> Value:
        """Its highest lane. It must not be empty."""
        return Value(self._lanes.query("last", line(), ()))

    def contains(self, lane: Given) -> Value:
        """Whether it has that lane."""
        return Value(self._lanes.query("contains", line(), (raw(lane, "u32"),)))

    @property
    def words(self) -> tuple[Value, ...]:
        """Four uint32, in which lane k is bit k % 32 of word k // 32."""
        return tuple(map(Value, self._lanes.words()))

    def __and__(self, other: LaneMask) -> LaneMask:
        return LaneMask(self._lanes & other._lanes)

    def __bool__(self) -> bool:
        raise TypeError(at_line("to test a set of lanes, call its any()"))


def subgroup_ballot(condition: Given) -> LaneMask:
    """The lanes in which the condition holds."""
    return LaneMask(_core.lanes("ballot", line(), (raw(condition),)))


def subgroup_match(value: Given, bits: int = 32) -> LaneMask:
    """The lanes whose uint32 `value` agrees with this lane's in its lowest `bits`. The cost grows with `bits`."""
    return LaneMask(_core.lanes("match", line(), (raw(value, "u32"), operator.index(bits))))
