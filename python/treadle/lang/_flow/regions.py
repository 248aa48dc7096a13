"""The stack of statements and calls that are being traced, and jumps between them.

The IR's `break` and `continue` reach only the innermost loop. Any other jump is built from them. Its target, such as
the end of a helper, is wrapped in a loop that runs once, and each loop on the way is left by testing a flag.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from types import TracebackType
from typing import Any, TypeAlias, TypeVar

from treadle import _core
from treadle.lang._flow.join import Join
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._tracing import at_line, line, state

Names: TypeAlias = Callable[[], object]
"""A lambda that mentions a statement's variables. It is never called: its closure gives access to them."""

_R = TypeVar("_R", bound="Region")


class Signal(BaseException):
    """Steers the trace. A user's `except` clauses let it through."""


class Unreachable(Signal):
    """Every thread on this path has jumped away, so the statements that follow are not traced."""


class Retrace(Signal):
    """This pass cannot go on, and has recorded what the next must do differently."""


@dataclass(frozen=True, eq=False)
class Target:
    """Where the IR's `break` or `continue` of a region's loop leads."""

    region: Region
    operation: str
    join: Join | None = None


class Region:
    """A statement or a call, with the IR block that it has open, if any. `key` identifies it in every pass."""

    def __init__(self, site: Hashable) -> None:
        trace = state.trace
        parent = trace.regions[-1] if trace.regions else None
        occurrence = 0
        if parent is not None:
            occurrence = parent._children[site]
            parent._children[site] += 1
        self.site = site
        self.key: int = trace.learned.keys.setdefault(
            (parent and parent.key, site, occurrence), len(trace.learned.keys)
        )
        self.block: _core.Block | None = None
        self.is_loop = False
        self.names: Names | None = None
        self.snapshot: Snapshot | None = None
        """Python's state before the threads parted, if they do so here."""
        self._children: Counter[Hashable] = Counter()
        self._flags: dict[Target, _core.Handle] = {}
        self._spare_flags: list[_core.Handle] = []
        self._escapes: dict[Target, tuple[_core.Handle, str]] = {}

    def __enter__(self: _R) -> _R:  # noqa: PYI019 (Python 3.10 has no Self.)
        state.trace.regions.append(self)
        try:
            self.start()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> bool:
        state.trace.regions.pop()
        if error is None or isinstance(error, Unreachable):
            self.finish(falls_through=error is None)
            return True
        if self.block is not None:
            state.trace.interruption = error
            self.block.close(line())
        return False

    def start(self) -> None:
        """Runs as the region is entered."""

    def finish(self, falls_through: bool) -> None:
        """Ends the region. It raises Unreachable if no path leads past it."""
        if not falls_through:
            raise Unreachable

    def notice_jump(self) -> None:
        """Some threads, and not others, may be leaving this region."""

    def open_loop(self, kind: str = "loop", bounds: tuple[Any, ...] = ()) -> _core.Block:
        """Opens a loop of the IR, after the flags of the jumps that leave it for somewhere further out."""
        count = state.trace.learned.flags[self.key]
        self._spare_flags = [_core.apply("variable", line(), (False,)) for _ in range(count)]
        self.block, self.is_loop = _core.open_block(kind, line(), bounds), True
        return self.block

    def close(self) -> None:
        """Closes the block, and passes on the jumps that left it."""
        assert self.block is not None
        self.block.close(line())
        self.block, self.is_loop = None, False
        for flag, operation in self._escapes.values():
            branch = _core.open_block("if", line(), (_core.apply("read", line(), (flag,)),))
            _core.apply(operation, line(), ())
            branch.close(line())

    def _flag_for(self, target: Target) -> _core.Handle | None:
        if target not in self._flags:
            if not self._spare_flags:
                state.trace.learned.flags[self.key] += 1
                state.trace.is_draft = True
                return None
            self._flags[target] = self._spare_flags.pop()
        return self._flags[target]


class Finally(Region):
    """A `try` with a `finally`. Python runs that clause once while tracing, and a jump on the device would skip it."""

    def notice_jump(self) -> None:
        raise _core.KernelError(at_line("a jump on the device cannot leave a `try` that has a `finally`; move it out"))


def inside(region: Region) -> list[Region]:
    """The open regions within one, outermost first."""
    regions = state.trace.regions
    return regions[regions.index(region) + 1 :]


def require_fresh(iterator: object) -> None:
    """Refuses to advance an iterator from before a branch or a loop on the device."""
    if any(region.snapshot is not None and region.snapshot.has(iterator) for region in state.trace.regions):
        raise _core.KernelError(
            at_line("an iterator would advance here once, for all threads and iterations; count in a variable")
        )


def jump(target: Target, result: object = None) -> None:
    """Sends the threads on this path to the target."""
    for region in inside(target.region):
        if isinstance(region, Finally):
            region.notice_jump()
    if target.join is not None:
        target.join.arrive(result)
    loops = [region for region in inside(target.region) if region.is_loop]
    if not loops:
        _core.apply(target.operation, line(), ())
        return
    if (flag := loops[0]._flag_for(target)) is not None:
        _core.apply("write", line(), (flag, True))
        for loop in loops:
            loop._escapes[target] = flag, target.operation if loop is loops[0] else "break"
    _core.apply("break", line(), ())


class Label(Region):
    """Straight-line code whose end can be jumped to: a helper, an unrolled loop, or one iteration of that."""

    def __init__(self, site: Hashable, names: Names, dead: Collection[str]) -> None:
        super().__init__(site)
        self.names: Names = names
        self.result: Any = None
        self._end: Target | None = None
        self._is_jumped_to = False
        learned = state.trace.learned
        if learned.labels.get(self.key, site in learned.label_sites):
            self._end = Target(self, "break", Join((self.key, "end"), Snapshot(names), dead))
            self.open_loop()

    def leave(self, result: object = None) -> None:
        """Jumps to the end. If all threads do so together it returns, and Python's own statement makes the jump."""
        regions = inside(self)
        is_divergent = any(region.block is not None for region in regions)
        if is_divergent:
            self._is_jumped_to = True
            for region in [self, *regions]:
                region.notice_jump()
        if self._end is not None:
            jump(self._end, result)
            raise Unreachable
        if is_divergent:
            state.trace.learned.labels[self.key] = True
            state.trace.learned.label_sites.add(self.site)
            raise Retrace

    def finish(self, falls_through: bool) -> None:
        if self._end is None or self._end.join is None:
            return super().finish(falls_through)
        if falls_through:
            self._end.join.arrive()
            _core.apply("break", line(), ())
        self.close()
        if not self._is_jumped_to and self.key not in state.trace.learned.labels:
            # Another run of the same statement needed the loop, and this one does not.
            state.trace.learned.labels[self.key] = False
            state.trace.is_draft = True
        if not self._end.join.is_reached:
            raise Unreachable
        self.result = self._end.join.resolve()
