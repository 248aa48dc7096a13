"""The Python state that a function can reach: variables, items and attributes, with their values at one moment."""

from __future__ import annotations

import argparse
import dataclasses
import functools
import operator
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy

UNBOUND: Any = type("Unbound", (), {})()
"""The value of a variable, an item or an attribute that does not exist."""

_LIBRARIES = sys.stdlib_module_names | {"treadle", "numpy", "scipy"}
_COMPUTES_NAMES = frozenset(
    {"getattr", "vars", "__dict__", "astuple", "asdict", "attrgetter", "replace", "copy", "deepcopy"}
)
_SCALARS = (bool, int, float, complex, str, bytes, range, numpy.generic)


def is_library(module: str | None) -> bool:
    """Whether a module's functions are taken as they are, neither transformed nor watched."""
    return (module or "").partition(".")[0] in _LIBRARIES


def _is_installed(module: dict[str, Any]) -> bool:
    return any(folder in str(module.get("__file__")) for folder in ("site-packages", "dist-packages"))


def is_same(a: object, b: object) -> bool:
    """Whether a kernel could not tell the two apart. 0, 0.0, -0.0 and False all differ."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    if isinstance(a, float | complex | numpy.generic):
        return repr(a) == repr(b)
    return isinstance(a, (*_SCALARS, frozenset)) and a == b


class Slot(NamedTuple):
    """A variable, an item or an attribute. One without `write` stands for a container's length, keys or bytes."""

    name: str
    identity: Hashable
    read: Callable[[], Any]
    write: Callable[[Any], None] | None
    value: Any


@functools.lru_cache(maxsize=4096)
def names_in(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that the code mentions, with those of its nested functions."""
    nested = (name for inner in code.co_consts if isinstance(inner, CodeType) for name in names_in(inner))
    return tuple(dict.fromkeys([*code.co_names, *nested]))


def _read_cell(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND


def _write_cell(cell: CellType, value: object) -> None:
    if value is UNBOUND:
        del cell.cell_contents
    else:
        cell.cell_contents = value


def _read_item(items: list[Any] | deque[Any], index: int) -> Any:
    return items[index] if index < len(items) else UNBOUND


def _write_entry(entries: dict[Any, Any], key: object, value: object) -> None:
    if value is UNBOUND:
        entries.pop(key, None)
    else:
        entries[key] = value


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)


class Snapshot:
    """Starts from a function's closure and globals, and from named objects. It does not look inside libraries.

    A slot is named by its shortest path, such as `state.sums[0]`, which is the same in each pass over a kernel.
    """

    def __init__(
        self, function: object = None, objects: Iterable[tuple[str, object]] = (), only_mentioned: bool = False
    ) -> None:
        """With `only_mentioned`, it leaves out the attributes that no function names, which may be large."""
        self._only_mentioned = only_mentioned
        self.slots: list[Slot] = []
        self.functions: list[FunctionType] = []
        self.identities: set[Hashable] = set()
        self._names: set[str] = set()
        self._objects: dict[int, object] = {}
        self._refills: list[Callable[[], None]] = []
        self._namespaces: list[tuple[str, Any]] = []
        self._mentioned: dict[str, None] = {}
        self._package = str(getattr(function, "__module__", "")).partition(".")[0]
        self._queue = deque([("", function), *objects])
        while self._queue:
            while self._queue:
                self._visit(*self._queue.popleft())
            # Of a module or a class, only the members that some function mentions matter, unless names are computed.
            for name, space in self._namespaces:
                is_any = not _COMPUTES_NAMES.isdisjoint(self._mentioned)
                for member in [one for one in vars(space) if one[:2] != "__"] if is_any else self._mentioned:
                    if member in vars(space):
                        read = partial(vars(space).get, member, UNBOUND)
                        self._add(f"{name}.{member}", (id(space), member), read, partial(setattr, space, member))
        self._reads = [slot.read for slot in self.slots]
        self._values = [slot.value for slot in self.slots]

    def has(self, thing: object) -> bool:
        """Whether the object could be reached when the snapshot was taken."""
        return id(thing) in self._objects

    def objects(self) -> Iterable[object]:
        """All that could be reached, apart from numbers and text."""
        return self._objects.values()

    def references_to(self, thing: object) -> int:
        """How many slots hold the object."""
        return sum(slot.value is thing for slot in self.slots)

    def is_current(self) -> bool:
        """Whether nothing has changed. Each launch asks this."""
        for read, value in zip(self._reads, self._values, strict=False):
            now = read()
            if now is not value and not is_same(now, value):
                return False
        return True

    def changes(self) -> Iterator[tuple[Slot, Any]]:
        """The slots that have changed, each with its present value."""
        for slot in self.slots:
            now = slot.read()
            if now is not slot.value and not is_same(now, slot.value):
                yield slot, now

    def restore(self) -> None:
        """Undoes the changes, except those to the items of NumPy arrays."""
        if any(slot.write is None for slot, _ in self.changes()):
            for refill in self._refills:
                refill()
        for slot, _ in list(self.changes()):
            if slot.write is not None:
                slot.write(slot.value)

    def _watches(self, module: dict[str, Any]) -> bool:
        """The globals of other people's packages lead to too much, and do not change."""
        name = str(module.get("__name__"))
        return not is_library(name) and (name.partition(".")[0] == self._package or not _is_installed(module))

    def _add(self, name: str, identity: Hashable, read: Callable[[], Any], write: Callable[[Any], None] | None) -> None:
        if identity not in self.identities:
            self.identities.add(identity)
            if write is not None:
                while name in self._names:
                    name += "'"
                self._names.add(name)
            self.slots.append(Slot(name, identity, read, write, read()))
            if write is not None:
                self._queue.append((name, self.slots[-1].value))

    def _add_entry(self, name: str, entries: dict[Any, Any], key: object) -> None:
        self._add(name, (id(entries), key), partial(entries.get, key, UNBOUND), partial(_write_entry, entries, key))

    def _add_container(self, name: str, container: Any, outline: Callable[[Any], object]) -> None:
        self._add(name, id(container), partial(outline, container), None)
        self._refills.append(partial(_refill, container, container.copy()))

    def _visit(self, name: str, thing: Any) -> None:
        if thing is None or thing is UNBOUND or isinstance(thing, _SCALARS) or self.has(thing):
            return
        self._objects[id(thing)] = thing
        if isinstance(thing, FunctionType):
            self._visit_function(name, thing)
        elif isinstance(thing, MethodType | staticmethod | classmethod):
            self._queue += [(name, thing.__func__), (f"{name}.__self__", getattr(thing, "__self__", None))]
        elif isinstance(thing, property):
            self._queue.append((name, thing.fget))
        elif isinstance(thing, partial):
            self._queue += [(name, thing.func), (f"{name}.args", thing.args), (f"{name}.keywords", thing.keywords)]
        elif isinstance(thing, ModuleType):
            if self._watches(vars(thing)):
                self._namespaces.append((name, thing))
        elif isinstance(thing, type):
            self._visit_class(name, thing)
        else:
            self._visit_items(name, thing)
            self._visit_attributes(name, thing)

    def _visit_function(self, name: str, function: FunctionType) -> None:
        if is_library(function.__globals__.get("__name__")):
            self._queue.append((name, getattr(function, "__wrapped__", None)))
            return
        self.functions.append(function)
        code, prefix = function.__code__, f"{name}: " if name else ""
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._add(prefix + variable, id(cell), partial(_read_cell, cell), partial(_write_cell, cell))
        mentioned = names_in(code) if self._watches(function.__globals__) else ()
        self._mentioned.update(dict.fromkeys(mentioned))
        for variable in mentioned:
            if variable in function.__globals__:
                self._add_entry(prefix + variable, function.__globals__, variable)
        self._namespaces.append((name or function.__name__, function))
        self._queue += [(f"{prefix}defaults", function.__defaults__), *(function.__kwdefaults__ or {}).items()]

    def _visit_class(self, name: str, kind: type) -> None:
        for base in kind.__mro__:
            if not is_library(base.__module__):
                self._namespaces.append((name, base))
                self._queue += [(f"{name}.{key}", one) for key, one in vars(base).items() if key.startswith("__")
                                and isinstance(one, FunctionType)]  # fmt: skip

    def _visit_items(self, name: str, thing: Any) -> None:
        if isinstance(thing, tuple):
            self._queue += [(f"{name}[{k}]", item) for k, item in enumerate(thing)]
        elif isinstance(thing, list | deque):
            self._add_container(name, thing, len)
            for k in range(len(thing)):
                read, write = partial(_read_item, thing, k), partial(operator.setitem, thing, k)
                self._add(f"{name}[{k}]", (id(thing), k), read, write)
        elif isinstance(thing, dict):
            self._add_container(name, thing, tuple)
            for k, key in enumerate(thing):
                self._add_entry(f"{name}[{key!r}]" if isinstance(key, _SCALARS) else f"{name}[#{k}]", thing, key)
        elif isinstance(thing, set):
            self._add_container(name, thing, frozenset)
        elif isinstance(thing, numpy.ndarray | bytearray):
            self._add(name, id(thing), partial(bytes, thing) if isinstance(thing, bytearray) else thing.tobytes, None)

    def _visit_attributes(self, name: str, thing: object) -> None:
        kind = type(thing)
        if is_library(kind.__module__) and not isinstance(thing, SimpleNamespace | argparse.Namespace):
            if callable(thing):
                self._queue.append((name, getattr(thing, "__wrapped__", None)))
            return
        self._queue.append((f"type({name})", kind))
        with suppress(TypeError):  # It has no __dict__.
            self._add_container(name, vars(thing), tuple)
            knows_methods = is_library(kind.__module__) or self._watches(
                getattr(sys.modules.get(kind.__module__), "__dict__", {})
            )
            is_selective = self._only_mentioned and knows_methods
            if is_selective:
                self._namespaces.append((name, thing))
            for key, member in vars(thing).items():
                # A record's members can be stored or carried round a loop with no mention of their names.
                is_of_record = dataclasses.is_dataclass(thing) and not isinstance(member, numpy.ndarray)
                if not is_selective or is_of_record:
                    self._add_entry(f"{name}.{key}", vars(thing), key)
        for key, member in (entry for base in kind.__mro__ for entry in vars(base).items()):
            if isinstance(member, MemberDescriptorType) and key != "__dict__":
                read = partial(getattr, thing, key, UNBOUND)
                self._add(f"{name}.{key}", (id(thing), key), read, partial(member.__set__, thing))
