"""Reductions, scans and sorts across a subgroup or a workgroup. All its threads must reach the same call.

An operator is any associative function of two items, which need not commute. An item is a number or a tuple of them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from treadle import _core
from treadle.lang._control import barrier
from treadle.lang._flow.branches import choose
from treadle.lang._functions import isnan, local_index, subgroup_lane, subgroup_shuffle, subgroup_size
from treadle.lang._memory import shared
from treadle.lang._syntax.callees import callee
from treadle.lang._tracing import is_float, line, state
from treadle.lang._values import Given, Value, alike, select
from treadle.lang._variables import Var

__all__ = [
    "subgroup_broadcast", "subgroup_elect", "subgroup_inclusive_scan", "subgroup_reduce", "subgroup_shuffle_down",
    "subgroup_shuffle_up", "subgroup_shuffle_xor", "workgroup_exclusive_scan", "workgroup_inclusive_scan",
    "workgroup_reduce", "workgroup_sort",
]  # fmt: skip

Operator: TypeAlias = Callable[[Any, Any], Any]

_LARGEST_SUBGROUP = 128


def _each(function: Callable[..., Any], item: Any, *others: Any) -> Any:
    """Applies a function to a number, or to each member of a tuple, whose class it keeps."""
    if isinstance(item, tuple):
        return tuple.__new__(type(item), [_each(function, *members) for members in zip(item, *others, strict=True)])
    return function(item, *others)


def _combined_where(condition: Value, op: Operator, earlier: Any, own: Any) -> Any:
    return choose(condition, lambda: callee(op)(earlier, own), lambda: own, lambda: None)


def subgroup_elect() -> Any:
    """True in the first lane only."""
    return subgroup_lane() == 0


def subgroup_broadcast(item: Any, lane: Given) -> Any:
    """The item of a lane that is the same in every thread."""
    return _each(lambda member: subgroup_shuffle(member, lane), item)


def subgroup_shuffle_xor(item: Any, mask: Given) -> Any:
    """The item of the lane whose number differs from this one's in the bits of `mask`."""
    return subgroup_broadcast(item, subgroup_lane() ^ mask)


def subgroup_shuffle_up(item: Any, distance: Given) -> Any:
    """The item of the lane `distance` before this one. A lane that has none keeps its own."""
    lane = subgroup_lane()
    return subgroup_broadcast(item, select(lane >= distance, lane - distance, lane))


def subgroup_shuffle_down(item: Any, distance: Given) -> Any:
    """The item of the lane `distance` after this one. A lane that has none keeps its own."""
    lane = subgroup_lane()
    return subgroup_broadcast(item, select(subgroup_size() - lane > distance, lane + distance, lane))


def subgroup_inclusive_scan(item: Any, op: Operator = operator.add) -> Any:
    """The combination of the items of the lanes up to and including this one."""
    for step in range((min(_LARGEST_SUBGROUP, state.trace.workgroup_size) - 1).bit_length()):
        item = _combined_where(subgroup_lane() >= 1 << step, op, subgroup_shuffle_up(item, 1 << step), item)
    return item


def subgroup_reduce(item: Any, op: Operator = operator.add) -> Any:
    """The combination of all lanes' items, in every lane."""
    return subgroup_broadcast(subgroup_inclusive_scan(item, op), subgroup_size() - 1)


class _Exchange:
    """Workgroup memory with room for one item of each thread."""

    def __init__(self, example: Any) -> None:
        def allocate(member: Given) -> Any:
            return shared(state.trace.workgroup_size, alike(member)[0].dtype)

        self._arrays = _each(allocate, example)
        self._example = example

    def publish(self, item: Any, position: Given) -> None:
        def store(array: Any, member: Any) -> None:
            array[position] = member

        barrier()  # Earlier reads must end first, also those of a previous iteration of the caller's loop.
        _each(store, self._arrays, item)
        barrier()

    def __getitem__(self, position: Given) -> Any:
        def load(array: Any, member: Given) -> Value:
            like = alike(member)[0]
            return Value(array[position].handle, like.is_weak, None, like.is_position)

        return _each(load, self._arrays, self._example)


def _scanned(item: Any, op: Operator) -> _Exchange:
    """Each thread's inclusive scan, by doubling the distance at each step."""
    exchange, thread = _Exchange(item), local_index()
    for step in range((state.trace.workgroup_size - 1).bit_length()):
        exchange.publish(item, thread)
        has_earlier = thread >= 1 << step
        item = _combined_where(has_earlier, op, exchange[select(has_earlier, thread - (1 << step), thread)], item)
    exchange.publish(item, thread)
    return exchange


def workgroup_reduce(item: Any, op: Operator = operator.add) -> Any:
    """The combination of all threads' items, in every thread."""
    return _scanned(item, op)[state.trace.workgroup_size - 1]


def workgroup_inclusive_scan(item: Any, op: Operator = operator.add) -> Any:
    """The combination of the items of the threads up to and including this one."""
    return _scanned(item, op)[local_index()]


def workgroup_exclusive_scan(item: Any, op: Operator = operator.add, identity: Any = 0) -> Any:
    """The combination of the items of the threads before this one. The first thread gets `identity`."""
    thread = local_index()
    earlier = _scanned(item, op)[select(thread > 0, thread - 1, thread)]
    return _each(lambda member, first: select(thread > 0, member, first), earlier, identity)


def workgroup_sort(item: Any) -> Any:
    """Thread k gets the k-th smallest item. Tuples are sorted stably by their first member, and NaN comes last."""
    key, thread = alike(item[0] if isinstance(item, tuple) else item)[0], local_index()
    keys, items = _Exchange(key), _Exchange(item)
    keys.publish(key, thread)
    rank = Var(0, "uint32")
    loop = _core.open_block("for", line(), (0, state.trace.workgroup_size, 1))
    k = Value(loop.counter)
    other = keys[k]
    rank.value = rank + select(k < thread, ~_precedes(key, other), _precedes(other, key)).astype("uint32")
    loop.close(line())
    items.publish(item, rank.value)
    return items[thread]


def _precedes(a: Value, b: Value) -> Value:
    return (a < b) | (isnan(b) & ~isnan(a)) if is_float(a.type) else a < b
