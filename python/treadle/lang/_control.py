"""Statements of the language, and its blocks in their explicit `with` form, which needs no source to rewrite."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import ParamSpec, TypeVar, cast

from treadle import _core
from treadle.lang._flow.loops import DeviceIteration, UnrolledIteration, While
from treadle.lang._flow.ranges import DeviceRange, counting
from treadle.lang._flow.regions import Region, Target, jump
from treadle.lang._memory import View
from treadle.lang._statements import Statements
from treadle.lang._tracing import at_line, is_signed, is_unsigned, line, state, users_frame
from treadle.lang._values import Given, Value, alike, applied, plain, position, raw

__all__ = [
    "barrier",
    "break_",
    "check",
    "continue_",
    "else_",
    "for_",
    "if_",
    "loop_",
    "print_",
    "relaxed",
    "return_",
    "static",
    "while_",
]


_P = ParamSpec("_P")
_T = TypeVar("_T")


def _block(steps: Callable[_P, Iterator[_T]]) -> Callable[_P, AbstractContextManager[_T]]:
    """As contextmanager, but the trace knows of one that no `with` enters, whose body would run unguarded."""

    @functools.wraps(steps)
    def make(*arguments: _P.args, **options: _P.kwargs) -> AbstractContextManager[_T]:
        unentered, key = state.trace.unentered, object()
        unentered[key] = at_line(f"{steps.__name__}() does nothing alone; write `with lang.{steps.__name__}(...):`")

        @contextmanager
        def entered() -> Iterator[_T]:
            del unentered[key]
            yield from steps(*arguments, **options)

        return entered()

    return make


class _ExplicitBlock(Region):
    def __init__(self, block: _core.Block, is_loop: bool) -> None:
        super().__init__(line())
        self.block, self.is_loop = block, is_loop
        self.next, self.exit = Target(self, "continue"), Target(self, "break")


def _jump(operation: str) -> None:
    """Acts on the innermost loop on the device. In an explicit loop, Python's loops over constants do not count."""
    regions = state.trace.regions
    is_in_explicit_loop = any(isinstance(region, _ExplicitBlock) and region.is_loop for region in regions)
    for region in reversed(regions):
        if isinstance(region, UnrolledIteration) and not is_in_explicit_loop:
            if not isinstance(region.loop, While):
                break
            region.loop.roll(could_unroll=False, must=True)
        if isinstance(region, DeviceIteration) and region.loop.could_unroll and is_in_explicit_loop:
            region.loop.unroll()
        if isinstance(region, DeviceIteration) and region.loop.has_else:
            break
        if isinstance(region, _ExplicitBlock | DeviceIteration) and region.is_loop:
            return jump(region.exit if operation == "break" else region.next)
    raise _core.KernelError(at_line(f"{operation}_() is not directly in a loop on the device; write `{operation}`"))


@contextmanager
def _inside(block: _core.Block, is_if: bool = False, is_loop: bool = False) -> Iterator[None]:
    region = _ExplicitBlock(block, is_loop)
    state.trace.regions.append(region)
    try:
        statements = Statements(users_frame())
        yield
        statements.refuse_carried_state(is_loop)
    finally:
        state.trace.regions.remove(region)
        block.close(line())
        state.trace.last_branch = block if is_if else None


@_block
def if_(condition: Given) -> Iterator[None]:
    """A block that runs where the condition holds. A value made in it ends with it; carry it out in a Var."""
    with _inside(_core.open_block("if", line(), (raw(condition),)), is_if=True):
        yield


@_block
def else_() -> Iterator[None]:
    """A block that runs where the if_() just before it does not."""
    if state.trace.last_branch is None:
        raise _core.KernelError(at_line("else_() does not follow an if_() directly"))
    with _inside(state.trace.last_branch.open_else(line())):
        yield


def _may_count_down(bounds: list[Value | bool | int | float]) -> bool:
    if not isinstance(bounds[2], Value):
        return bounds[2] < 0
    return is_signed(bounds[2].type)


@_block
def for_(start: Given, stop: Given | None = None, step: Given = 1) -> Iterator[Value]:
    """A loop that gives its counter, with range()'s arguments. The counter never wraps."""
    bounds = [plain(bound) for bound in ((0, start, step) if stop is None else (start, stop, step))]
    if _may_count_down(bounds):
        loop = counting(*bounds)
        counter_type = next((one.dtype for one in bounds if isinstance(one, Value) and not one.is_weak), None)
        block = _core.open_block("for", line(), loop.bounds)
        with _inside(block, is_loop=True):
            counter = loop.item(block.counter)
            is_position = any(isinstance(one, Value) and one.is_position for one in bounds)
            yield (
                position(counter.handle)
                if is_position
                else counter
                if counter_type is None
                else counter.astype(counter_type)
            )
        return
    if isinstance(bounds[2], Value):
        check(bounds[2] > 0, "for_: the step must be positive")
        bounds[2] = applied("maximum", bounds[2], 1)
    if isinstance(bounds[1], Value) and bounds[1].is_weak and is_unsigned(alike(*bounds)[0].type):
        # A negative stop would wrap.
        bounds[1] = applied("maximum", bounds[1], 0)
    first, last, stride = alike(*bounds)
    block = _core.open_block(
        "for", line(), (first.handle, last.handle, raw(stride if isinstance(bounds[2], Value) else step))
    )
    with _inside(block, is_loop=True):
        yield Value(block.counter, first.is_weak, None, first.is_position)


@_block
def loop_() -> Iterator[None]:
    """A loop that runs until break_()."""
    with _inside(_core.open_block("loop", line(), ()), is_loop=True):
        yield


@_block
def while_(condition: Callable[[], Given]) -> Iterator[None]:
    """A loop whose condition is a function, such as a lambda, since it is tested on each turn."""
    if not callable(condition):
        raise TypeError(at_line("while_() tests its condition on each turn, so it takes a lambda"))
    with loop_():
        with if_(~alike(condition())[0]):
            break_()
        yield


@_block
def relaxed() -> Iterator[None]:
    """Inside it, WebGPU's drivers may reassociate and fold float arithmetic. Values made in it outlive it."""
    outer = _core.exchange_relaxed(True)
    try:
        yield
    finally:
        _core.exchange_relaxed(outer)


def break_() -> None:
    """Leaves the innermost loop."""
    _jump("break")


def continue_() -> None:
    """Goes on to the innermost loop's next turn."""
    _jump("continue")


def return_() -> None:
    """Ends the thread."""
    _core.apply("return", line(), ())


def static(value: _T) -> _T:
    """Requires a value to be known while tracing. `for k in static(range(n))` is unrolled whatever its length."""
    if isinstance(value, Value | View | DeviceRange):
        raise TypeError(at_line("static() takes what is known while tracing, such as a keyword-only parameter"))
    return cast("_T", tuple(value)) if isinstance(value, range) else value


def barrier() -> None:
    """Waits for the workgroup, and makes its writes visible within it. All its threads must reach the same call."""
    _core.apply("barrier", line(), ())


def check(condition: Given, message: str) -> None:
    """Where the condition is false, reading what the launch wrote raises ExecutionError. The thread goes on."""
    _core.check(message, line(), (raw(condition),))


def print_(text: str, *values: Given) -> None:
    """Each thread that reaches it prints a line, with a value for each "{}", at the next read or wait."""
    _core.print(text, line(), tuple(raw(value) for value in values))
