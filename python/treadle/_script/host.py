"""Runs a real library's function on copies of Treadle's arrays, and brings back its writes and results."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy

from treadle import _core
from treadle._conversion import asarray, raw_items_in_order, to_numpy
from treadle._core import Array, Scalar
from treadle._dtypes import STANDARD, ExtraFloat, float16
from treadle._script import state
from treadle._script.kept import Anchor, Copy, HostArray, bytes_of, note_use, watch, watches

DTYPES = frozenset((*STANDARD, float16))
# Smaller arrays that a library made stay NumPy's, since a call on them takes less time than their upload.
LEAST_UPLOADED = 4096
# The classes that stand in for NumPy's, and those.
REAL_CLASSES: dict[type, type] = {}
_SCALAR_TYPES: dict[object, type] = {dtype: dtype.type for dtype in DTYPES}
_ATOMS = frozenset((int, float, complex, bool, str, type(None)))


def read_back(x: Array) -> HostArray:
    if watches:
        note_use((x,))
    items = to_numpy(x) if isinstance(x.dtype, ExtraFloat) else raw_items_in_order(x)
    if state.report:
        state.report.note_readback()
    return items


def _rebuilt(container: Any, items: list[Any]) -> Any:
    if all(new is old for new, old in zip(items, container, strict=True)):
        return container
    return container._make(items) if hasattr(container, "_make") else type(container)(items)


def _is_container(x: object) -> bool:
    """A list, a tuple or a named one, which can be built again from other items. SciPy's results may hold more."""
    return type(x) in (list, tuple) or (isinstance(x, tuple) and hasattr(x, "_make") and not hasattr(x, "__dict__"))


def with_numpy_scalars(result: Any) -> Any:
    """A result of Treadle's, as the script gets it."""
    if isinstance(result, Scalar):
        kind = None if state.report else _SCALAR_TYPES.get(result.dtype)
        return read_back(result)[()] if kind is None else kind(_core.number_in(result))
    if _is_container(result) and result and isinstance(result[0], Array):
        return _rebuilt(result, list(map(with_numpy_scalars, result)))
    return result


def root_of(x: HostArray) -> HostArray:
    while isinstance(x.base, numpy.ndarray):
        x = x.base
    return x


class _Loan:
    """The arrays of one call."""

    def __init__(self, name: str, is_writable: bool) -> None:
        self.name, self.is_writable = name, is_writable
        # By the id of each of Treadle's arrays: itself, and what the library gets.
        self.copies: dict[int, tuple[Array, HostArray]] = {}
        self.anchors: list[tuple[Copy, weakref.ref[Anchor]]] = []
        self.host_arrays: list[HostArray] = []

    def lent(self, x: Any, depth: int = 0) -> Any:
        kind = type(x)
        if kind in _ATOMS:
            return x
        if kind is Array:
            if id(x) not in self.copies:
                self.copies[id(x)] = x, self._copied(x)
            return self.copies[id(x)][1]
        if isinstance(x, numpy.ndarray):
            self.host_arrays.append(x)
        # The bound ends the walk of a list that holds itself.
        elif kind in (list, tuple) and depth < 32 and not _ATOMS.issuperset(map(type, x)):
            return _rebuilt(x, [self.lent(item, depth + 1) for item in x])
        elif kind is dict and depth < 32:
            values = list(x.values())
            return x if (lent := self.lent(values, depth + 1)) is values else dict(zip(x, lent, strict=True))
        elif isinstance(x, type):
            return REAL_CLASSES.get(x, x)
        return with_numpy_scalars(x) if isinstance(x, Scalar) else x

    def _copied(self, x: Array) -> HostArray:
        memory = read_back(x)
        if not (self.is_writable and x.flags.writeable):
            memory.flags.writeable = False
            return memory
        anchor = memory.view(Anchor)
        self.anchors.append((Copy(self.name, x, memory, bytes_of(memory).copy()), weakref.ref(anchor)))
        # Some libraries take an array's base for an array.
        return anchor.alias()[...]

    def take_back(self) -> None:
        """Lands what was written."""
        for copy, _ in self.anchors:
            if copy.is_written():
                copy.array[...] = _uploaded(copy.memory, "auto")
                copy.before[...] = bytes_of(copy.memory)

    def end(self) -> None:
        """Watches the copies that something else still refers to."""
        self.copies.clear()
        for copy, reference in self.anchors:
            if (anchor := reference()) is not None:
                watch(copy, anchor)

    def returned(self, result: Any, adopts: bool) -> Any:
        if _is_container(result):
            return _rebuilt(result, [self.returned(item, adopts) for item in result])
        if not isinstance(result, numpy.ndarray):
            return result
        for x, items in self.copies.values():
            if result is items:
                return x
        return _uploaded(result) if adopts and self._is_worth_adopting(result) else result

    def _is_worth_adopting(self, result: HostArray) -> bool:
        if type(result) is not numpy.ndarray or result.dtype not in DTYPES or not result.flags.writeable:
            return False
        root = root_of(result)
        if not root.flags.owndata or any(root_of(x) is root for x in self.host_arrays):
            return False
        return result.size >= LEAST_UPLOADED or bool(self.copies) or not (self.host_arrays or state.library_depth)


def _uploaded(items: HostArray, device: str | None = None) -> Array:
    if state.report:
        state.report.note_upload(items.nbytes)
    if items.flags.c_contiguous and items.size != 0:
        # For a small array, asarray's checks take several times as long as the upload.
        return _core.upload(items, items.dtype, items.shape, _core.call_any("place", device), False)
    return asarray(items, device=device)


def run_in_library(
    name: str,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    options: dict[str, Any],
    adopts: bool = True,
    lends_writable: bool = True,
) -> Any:
    """With `adopts`, new arrays of numbers among its results become Treadle's."""
    _core.call_any("note_fallback", f"{name} would run on the host")
    if state.report:
        state.report.note_library_call(name)
    loan = _Loan(name, lends_writable)
    if not _ATOMS.issuperset(map(type, args)):
        args = tuple(map(loan.lent, args))
    if options:
        options = {key: loan.lent(value) for key, value in options.items()}
    state.library_depth += 1
    try:
        try:
            result = function(*args, **options)
        finally:
            state.library_depth -= 1
            loan.take_back()
        if type(result) not in _ATOMS:
            result = loan.returned(result, adopts)
        return result
    finally:
        if loan.anchors:
            del args, options
            loan.end()
