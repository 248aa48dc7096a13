"""Traces a kernel again and again, until a pass has declared all that it turns out to need."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from treadle import _core
from treadle.lang._flow.regions import Retrace
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._tracing import Learned, Trace, state

MOST_PASSES = 2000
"""Most kernels take two or three, and one more for each `while`. The limit stops one that traces differently each time."""


_Code = TypeVar("_Code")


def trace_until_settled(
    name: str,
    make: Callable[[Callable[..., Any]], _Code],
    body: Callable[..., Any],
    default_float: str,
    outside: Snapshot,
    workgroup_size: int = 1,
) -> tuple[_Code, Trace]:
    """`make` traces a kernel or a function from a body.

    `outside` is the state that outlives the trace. What a discarded pass does to it is undone.
    """
    learned = Learned()
    for _ in range(MOST_PASSES):
        trace = Trace(default_float, workgroup_size, learned=learned, outside=outside.identities)
        outer, state.trace = state.trace, trace
        try:
            return make(lambda *inputs: _checked(body(*inputs))), trace
        except Retrace:
            pass
        except Exception as error:
            # A draft computes with provisional types, so its errors may not be the kernel's.
            if not trace.is_draft and not _unroll_suspects(trace, error):
                raise
        finally:
            state.trace = outer
        outside.restore()
    raise _core.KernelError(f"{name}: the types of its variables do not settle; does it trace differently each time?")


def _checked(results: Any) -> Any:
    """Gives what a pass returned, unless the pass must be refused or repeated."""
    trace = state.trace
    if trace.is_draft:
        raise Retrace
    if trace.interruption is not None:
        raise _core.KernelError(
            "an exception was raised under a condition on the device and caught outside it, which would act for all"
            " threads; use `if` and `else`"
        ) from trace.interruption
    for copy, message in trace.copies:
        if not copy.is_current():
            raise _core.KernelError(message)
    if trace.unentered:
        raise _core.KernelError(next(iter(trace.unentered.values())))
    return results


def _unroll_suspects(trace: Trace, error: Exception) -> bool:
    """Blames the innermost loop around the error that could be unrolled, or else those before it."""
    suspects = trace.suspects or trace.rolled
    trace.learned.unrolled.update(suspects)
    trace.learned.failures.update(dict.fromkeys(suspects, error))
    return bool(suspects)
