"""`for` and `while`, as loops on the device or unrolled.

A loop that depends on a value on the device is a device loop. One whose length is known while tracing can be either,
so it is unrolled if it is short, and is otherwise tried as a device loop first. If that fails, say because the counter
indexes a Python list, the next pass unrolls it.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Sized
from types import TracebackType
from typing import Any

from treadle import _core
from treadle.lang._flow.branches import negation
from treadle.lang._flow.join import Join
from treadle.lang._flow.layouts import holds_python_number
from treadle.lang._flow.ranges import Counting, DeviceRange
from treadle.lang._flow.regions import Label, Names, Region, Retrace, Target, Unreachable, jump, require_fresh
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._memory import View
from treadle.lang._tracing import at_line, line, state
from treadle.lang._values import Value

SHORT_LOOP = 64
"""The most copies of a body that nested loops make unasked. It covers 3 x 3 x 3 stencils and 8 x 8 register tiles."""

LONGEST_UNROLLED = 1 << 16
"""Unrolling more than this would take minutes to compile, so the device loop's error is the more useful answer."""

LONGEST_HOST_RECURRENCE = 1024
"""Up to this length, a loop that carries a Python number is unrolled, to keep Python's precision and range.

One that touches no array is unrolled at any length that allows it.
"""


class Loop(Label):
    """What `for` and `while` share. As a label, it is where `break` leads when the device loop's own exit will not do.

    `dead_after` and `dead_at_top` name variables that nothing reads after the loop, and from one iteration to the next.
    `changing` names those that the loop assigns and carries.
    """

    def __init__(
        self,
        names: Names,
        dead_after: Collection[str],
        dead_at_top: Collection[str],
        changing: Collection[str],
        has_else: bool,
    ) -> None:
        super().__init__(names.__code__, names, dead_after)
        self.dead_after, self.dead_at_top, self.changing = dead_after, dead_at_top, changing
        self.has_else = has_else
        self.copies = 1
        self.could_unroll = False
        # One failure unrolls a `for` wherever it has constant bounds, or nested loops would take a pass for each run.
        self.unroll_key: Hashable = self.site if isinstance(self, For) else self.key
        self.current: Region

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        if isinstance(error, Exception) and self.could_unroll and not state.trace.suspects:
            state.trace.suspects.append(self.unroll_key)
        return super().__exit__(kind, error, traceback)

    def unroll(self) -> None:
        """Starts again, with this loop unrolled."""
        state.trace.learned.unrolled.add(self.unroll_key)
        raise Retrace


class UnrolledIteration(Label):
    """One copy of a loop's body. As a label, it is where `continue` leads."""

    def __init__(self, loop: Loop) -> None:
        super().__init__((loop.site, "iteration"), loop.names, loop.dead_at_top)
        self.loop = loop

    def notice_jump(self) -> None:
        self.loop.notice_jump()

    def break_(self) -> None:
        self.loop.leave()

    def continue_(self) -> None:
        self.leave()


class DeviceIteration(Region):
    """The body of a device loop, which is traced once."""

    def __init__(self, loop: Loop, counting: Counting | None) -> None:
        super().__init__((loop.site, "body"))
        self.loop = loop
        self.snapshot = snapshot = Snapshot(loop.names)
        # A counted loop ends at its top, with no block in which to store anything, so it has one join for both.
        dead = loop.dead_at_top if counting is None else set(loop.dead_at_top) & set(loop.dead_after)
        self._top = Join((self.key, "top"), snapshot, dead, loop.changing)
        dead_at_exit = set(loop.dead_at_top) if loop.has_else else loop.dead_after
        self._exit = Join((self.key, "exit"), snapshot, dead_at_exit) if counting is None else self._top
        self.next, self.exit = Target(self, "continue", self._top), Target(self, "break", self._exit)
        self.has_jumps = False
        self._top.arrive()
        block = self.open_loop() if counting is None else self.open_loop("for", counting.bounds)
        self._counter, self._counting = block.counter, counting

    def start(self) -> None:
        self._top.begin_iteration()

    def item(self) -> Any:
        assert self._counting is not None
        return self._counting.item(self._counter)

    def notice_jump(self) -> None:
        self.has_jumps = True

    def break_(self) -> None:
        self.notice_jump()
        if self.loop.has_else:
            self.loop.leave()
        jump(self.exit)
        raise Unreachable

    def continue_(self) -> None:
        jump(self.next)
        raise Unreachable

    def finish(self, falls_through: bool) -> None:
        if falls_through:
            self._top.arrive()
        self.close()
        self._top.resolve()
        if not self._exit.is_reached:
            raise Unreachable
        if self._exit is not self._top:
            self._exit.resolve()

    def weak_variables(self) -> list[str]:
        return self._top.weak_variables()


class For(Loop):
    """Iterating over it makes `current` the region of each iteration to trace, in which item() is its item."""

    def __init__(self, items: Any, *description: Any) -> None:
        super().__init__(*description)
        self._items = items.as_range() if isinstance(items, View) else items
        self._item: Any = None

    def __iter__(self) -> Iterator[None]:
        items, trace = self._items, state.trace
        length = 0
        if isinstance(items, range) and self.unroll_key not in trace.learned.unrolled:
            length = max(0, -((items.start - items.stop) // items.step))
            outer_copies = math.prod(region.copies for region in trace.regions if isinstance(region, Loop))
            if length > 1 and length * outer_copies > SHORT_LOOP:
                items, self.could_unroll = DeviceRange(items.start, items.stop, items.step), length <= LONGEST_UNROLLED
            else:
                self.copies = length
        if not isinstance(items, DeviceRange):
            if isinstance(items, Iterator):
                require_fresh(items)
            for count, self._item in enumerate(items, 1):
                self.current = UnrolledIteration(self)
                yield
                if count > LONGEST_HOST_RECURRENCE and self._is_jumped_to and not isinstance(items, Sized):
                    raise _core.KernelError(at_line("an endless iterator cannot be unrolled; write a `while` loop"))
                if count.bit_count() == 1:
                    self._require_recurrence()
            return
        accesses = trace.accesses
        self.current = body = DeviceIteration(self, items.counting())
        yield
        if not self.could_unroll:
            return
        if length <= LONGEST_HOST_RECURRENCE:
            trace.rolled.append(self.unroll_key)
        weak = body.weak_variables()
        is_worth_it = length <= LONGEST_HOST_RECURRENCE or accesses == trace.accesses
        if weak and is_worth_it and not (trace.is_draft or body.has_jumps or self.site in trace.learned.recurrences):
            trace.learned.recurrences[self.site] = weak
            self.unroll()

    def _require_recurrence(self) -> None:
        """Goes back to the device loop if this was unrolled for Python numbers that have turned into values."""
        learned = state.trace.learned
        if (names := learned.recurrences.get(self.site)) and self.site not in learned.failures:
            values = [slot.value for slot in Snapshot(self.names).slots if slot.write and slot.name in names]
            if not any(map(holds_python_number, values)):
                learned.recurrences[self.site] = []
                learned.unrolled.discard(self.site)
                raise Retrace

    def item(self) -> Any:
        return self.current.item() if isinstance(self.current, DeviceIteration) else self._item


class While(Loop):
    """Unrolled until its test, or a jump, turns out to depend on the device, or until it proves long."""

    def __init__(self, *description: Any) -> None:
        super().__init__(*description)
        self._is_finished = self._has_jumps = False

    def __iter__(self) -> Iterator[None]:
        learned = state.trace.learned
        if self.key in learned.device_loops and self.key not in learned.unrolled:
            self.could_unroll = learned.device_loops[self.key]
            self.current = DeviceIteration(self, None)
            yield
            return
        count = 0
        while not self._is_finished:
            if count > (SHORT_LOOP if self._has_jumps else LONGEST_HOST_RECURRENCE):
                self.roll(could_unroll=True, must=self._has_jumps or count > LONGEST_UNROLLED)
            self.current = UnrolledIteration(self)
            yield
            count += 1

    def holds(self, test: object) -> bool:
        """Takes the outcome of the loop's test, and says whether to trace the body."""
        fails = negation(test)
        if not isinstance(self.current, DeviceIteration):
            if isinstance(fails, Value):
                self.roll(could_unroll=False, must=True)
            self._is_finished = bool(fails)
            return not fails
        if isinstance(fails, Value):
            branch = _core.open_block("if", line(), (fails.handle,))
            try:
                jump(self.current.exit)
            finally:
                branch.close(line())
        elif fails:
            jump(self.current.exit)
            raise Unreachable
        return True

    def notice_jump(self) -> None:
        if not self._is_finished and not isinstance(self.current, DeviceIteration):
            self._has_jumps = True
            self.roll(could_unroll=True, must=False)

    def roll(self, could_unroll: bool, must: bool) -> None:
        """Starts again with this as a device loop, unless that has failed before. Then `must` raises that failure."""
        learned = state.trace.learned
        if self.key not in learned.unrolled:
            learned.device_loops[self.key] = could_unroll
            raise Retrace
        if must:
            raise learned.failures.get(self.key) or _core.KernelError(at_line("this loop cannot be unrolled"))


def innermost_iteration() -> UnrolledIteration | DeviceIteration:
    """The one that Python's `break` and `continue` act on."""
    return next(one for one in reversed(state.trace.regions) if isinstance(one, UnrolledIteration | DeviceIteration))
