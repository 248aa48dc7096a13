"""A point at which several paths through a kernel meet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable
from typing import Any

from treadle import _core
from treadle.lang._flow import layouts
from treadle.lang._flow.layouts import Conflict, Layout
from treadle.lang._flow.snapshot import UNBOUND, Slot, Snapshot
from treadle.lang._tracing import at_line, state
from treadle.lang._variables import Var

_RESULT = "the result"


class Join:
    """Made before the paths part. Each calls arrive() as it ends, and resolve() then merges what they changed.

    `dead` names the variables that nothing reads afterwards. `changing` names those that a loop is known to assign,
    which must not pass for constants in the first pass.
    """

    def __init__(
        self, key: Hashable, snapshot: Snapshot, dead: Collection[str] = (), changing: Collection[str] = ()
    ) -> None:
        self.snapshot = snapshot
        self._key, self._dead = key, dead
        self._slots = {slot.name: slot for slot in snapshot.slots if slot.write and slot.name not in dead}
        self._copies: list[tuple[str, Snapshot]] = []
        self._twins: set[str] = set()
        self._arrivals: list[dict[str, Any]] = []
        self._declared: dict[str, Layout] = state.trace.learned.layouts.get(key, {}).copy()
        for name in changing:
            before = self._before(name)
            if name not in self._declared and before is not UNBOUND and not isinstance(before, Var):
                self._declared[name] = layouts.widest_layout(before)
        self._variables = {name: layouts.declare(layout) for name, layout in self._declared.items()}

    @property
    def is_reached(self) -> bool:
        return bool(self._arrivals)

    @property
    def has_variables(self) -> bool:
        return any(self._variables.values())

    def arrive(self, result: object = None) -> None:
        """Ends a path here. `result` is the value of a conditional expression, or what a helper returns."""
        changed = {_RESULT: result}
        for slot, value in self.snapshot.changes():
            _require_mergeable(slot)
            if slot.name not in self._dead:
                changed[slot.name] = value
        holders = Counter(map(id, changed.values()))
        self._twins |= {name for name, value in changed.items() if holders[id(value)] > 1}
        arrival = {name: layouts.frozen(value, self.snapshot.has) for name, value in changed.items()}
        for name, layout in self._declared.items():
            value = changed.get(name, self._before(name))
            layouts.store(layout, iter(self._variables[name]), value)
            if isinstance(layout, layouts.Aggregate) and name not in changed:
                # Other paths replace this list or record. This one may have changed its members.
                arrival[name] = layouts.frozen(value, lambda _: False)
        self._arrivals.append(arrival)

    def begin_iteration(self) -> None:
        """At the top of a loop's body, gives Python's variables the values that the last arrival stored."""
        for name, layout in self._declared.items():
            if name in self._slots and not (isinstance(layout, Conflict) and self._is_member(name)):
                self._assign(name, layouts.load(layout, iter(self._variables[name]), self._before(name)))

    def resolve(self) -> Any:
        """Gives Python's variables their merged values, and returns the merged result."""
        self.snapshot.restore()
        aliased = self._twins | self._aliased_before()
        needed = state.trace.learned.layouts[self._key] = {}
        result = None
        for name in dict.fromkeys(name for arrival in self._arrivals for name in arrival):
            before = self._before(name)
            layout = layouts.layout_of([one.get(name, before) for one in self._arrivals], before, self.snapshot.has)
            if not isinstance(layout, layouts.Constant):
                needed[name] = layout
            variables = self._variables.get(name, [])
            if layout != self._declared.get(name):
                # This pass is a draft now. It goes on with zeros of the right types, to learn about later joins too.
                variables = layouts.declare(layout)
                state.trace.is_draft |= name in needed or bool(self._variables.get(name))
            value = layouts.load(layout, iter(variables))
            if name != _RESULT:
                self._assign(name, value)
            elif isinstance(value, Conflict):
                raise _core.KernelError(at_line(f"{_RESULT} {value.reason}"))
            else:
                result = value
        for name, copy in self._copies:
            if name in aliased:
                message = at_line(
                    f"`{name}` is replaced here in only some threads, has a second name, and is later changed in place;"
                    " give each name its own copy"
                )
                state.trace.copies += [(copy, message), (Snapshot(None, [(name, self._before(name))]), message)]
        return result

    def _aliased_before(self) -> set[str]:
        """The variables that some path replaces, and whose list or record another variable also held."""
        replaced = {name for arrival in self._arrivals for name in arrival if layouts.is_changeable(self._before(name))}
        if not replaced:
            return set()
        everything = Snapshot(None, [("", region.names) for region in state.trace.regions])
        return {name for name in replaced if everything.references_to(self._before(name)) > 1}

    def weak_variables(self) -> list[str]:
        """Those with a number whose type comes from no array."""
        needed = state.trace.learned.layouts[self._key]
        return [name for name, layout in needed.items() if any(one.is_weak for one in layouts.numbers_in(layout))]

    def _before(self, name: str) -> Any:
        return self._slots[name].value if name in self._slots else UNBOUND

    def _is_member(self, name: str) -> bool:
        return isinstance(self._slots[name].identity, tuple)

    def _assign(self, name: str, value: object) -> None:
        slot = self._slots[name]
        # Only reads of plain variables are checked, so an item or an attribute cannot put off its error.
        if isinstance(value, Conflict) and self._is_member(name):
            raise _core.KernelError(at_line(f"`{name}` {value.reason}"))
        assert slot.write is not None
        slot.write(value)
        if layouts.is_changeable(value) and not self.snapshot.has(value):
            self._copies.append((name, Snapshot(None, [(name, value)])))


def _require_mergeable(slot: Slot) -> None:
    if slot.write is None:
        raise _core.KernelError(
            at_line(
                f"`{slot.name}` is changed under a condition or in a loop on the device, which would act once, for all"
                " threads; assign to existing items of a list, or use lang.local()"
            )
        )
    if slot.identity in state.trace.outside:
        raise _core.KernelError(
            at_line(
                f"`{slot.name}` lives outside the kernel, so assigning to it under a condition or in a loop on the"
                " device would act once, for all threads; use a local variable or an array"
            )
        )
