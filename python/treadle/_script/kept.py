"""Lands what a library writes to its copy of an array after the call that lent it has returned.

A view or a wrapper, such as torch.from_numpy's, writes without any code of ours running. So while a copy is alive, it
is compared with its former bytes before the script uses the array's base. A large one is compared ever less often while
it stays the same, or it would hold the device to the host's speed. A write that is found too late to land raises.
"""

import dataclasses
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy

from treadle._conversion import asarray, raw_items_in_order
from treadle._core import Array, base_of

HostArray: TypeAlias = numpy.ndarray[Any, Any]

# Comparing this much takes about as long as a small operation.
_ALWAYS_COMPARED_BYTES = 1 << 16
# The fixed cost of a comparison, in bytes that take as long.
_COMPARISON_BYTES = 1 << 13
# How many uses in a row are each preceded by a comparison. After those, only the powers of two are.
_COMPARED_USES = 16


def bytes_of(x: HostArray) -> HostArray:
    return x.ravel("K").view(numpy.uint8)


class Anchor(HostArray):
    """The memory of a copy. It lives exactly as long as a library can reach that."""

    def alias(self) -> HostArray:
        """NumPy would make a view's base the owner of the memory, but it does not look past a memoryview."""
        return numpy.asarray(self.data)


def anchor_of(root: HostArray) -> Anchor | None:
    owner = getattr(root.base, "obj", None)
    return owner if isinstance(owner, Anchor) else None


@dataclasses.dataclass(eq=False)
class Copy:
    call: str
    array: Array
    memory: HostArray
    before: HostArray
    # The watch's count when `before` was last known to be current.
    blind_uses: int = 0

    def is_written(self) -> bool:
        return not numpy.array_equal(bytes_of(self.memory), self.before)


@dataclasses.dataclass
class _Watch:
    """The copies of one base."""

    copies: set[Copy] = dataclasses.field(default_factory=set)
    cost: int = 0
    # Those that no comparison preceded, and all since the last write.
    blind_uses: int = 0
    quiet_uses: int = 0

    def is_due(self) -> bool:
        quiet = self.quiet_uses
        return self.cost <= _ALWAYS_COMPARED_BYTES or quiet < _COMPARED_USES or quiet & (quiet - 1) == 0


# By the id of the base, which each copy's array keeps alive.
watches: dict[int, _Watch] = {}
# The collector may free a copy inside any call, so its last comparison is left for the next use of an array.
_released: list[Copy] = []
_lock = threading.RLock()


def _key(x: Array) -> int:
    return id(x if (base := base_of(x)) is None else base)


def watch(copy: Copy, anchor: Anchor) -> None:
    with _lock:
        own = watches.setdefault(_key(copy.array), _Watch())
        own.copies.add(copy)
        own.cost += copy.before.size + _COMPARISON_BYTES
        copy.blind_uses = own.blind_uses
    weakref.finalize(anchor, _released.append, copy)


class LostWriteError(RuntimeError):
    """A library's write can no longer be given the effect that it has in NumPy."""


def _settle(key: int, copies: Iterable[Copy]) -> None:
    # Landing uses the array too.
    own = watches.pop(key)
    try:
        for copy in copies:
            is_late, copy.blind_uses = copy.blind_uses != own.blind_uses, own.blind_uses
            if not copy.is_written():
                continue
            before, copy.before = copy.before, bytes_of(copy.memory).copy()
            own.quiet_uses = 0
            if is_late or not numpy.array_equal(bytes_of(raw_items_in_order(copy.array)), before):
                raise LostWriteError(
                    f"{copy.call} kept an array, which was then written through what it kept while the script "
                    "also used it. Treadle lent it a copy, so the two differ; pass it the array's copy()"
                )
            copy.array[...] = asarray(copy.memory, device="auto")
    finally:
        if own.copies:
            watches[key] = own


def note_use(arguments: Iterable[Any], depth: int = 0) -> None:
    """To be called before an operation on these, if there are any watches."""
    with _lock:
        # A released copy's base has no watch while it is being settled.
        while _released and (key := _key(_released[-1].array)) in watches:
            copy = _released.pop()
            watches[key].copies.remove(copy)
            watches[key].cost -= copy.before.size + _COMPARISON_BYTES
            _settle(key, [copy])
        for x in arguments:
            if type(x) is Array and (own := watches.get(key := _key(x))):
                if is_due := own.is_due():
                    _settle(key, own.copies)
                own.quiet_uses += 1
                own.blind_uses += not is_due
            elif type(x) in (list, tuple) and depth < 3:
                note_use(x, depth + 1)


def noting_use(method: Callable[..., Any]) -> Callable[..., Any]:
    def noted(*args: Any, **options: Any) -> Any:
        if watches:
            note_use(args)
        return method(*args, **options)

    return noted


def settle_all() -> None:
    """When the script or a cell ends, so that no write that came too late goes unreported."""
    with _lock:
        for key, own in list(watches.items()):
            if key in watches:
                _settle(key, [copy for copy in own.copies if copy.blind_uses != own.blind_uses])
