"""Arguments and results as trees of tuples, lists and dicts, with arrays at some of the leaves."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy

from treadle._core import Array, Device, Scalar
from treadle.lang._flow.snapshot import is_library

_ARRAY, _SCALAR, _OBJECT = "array", "scalar", "object"
_BY_VALUE = (type(None), bool, int, str, bytes, range, type, type(...), numpy.dtype, Device)
# By their text, since 0.0 equals -0.0 and a NaN does not equal itself.
_BY_TEXT = (float, complex, numpy.generic)


def _is_tuple(thing: object) -> bool:
    return type(thing) is tuple or (isinstance(thing, tuple) and hasattr(thing, "_make"))


def _tuple_of(kind: Any, items: list[Any]) -> Any:
    return tuple(items) if kind is tuple else kind._make(items)


def is_plain(thing: object) -> bool:
    """Whether it is an immutable value that holds no array."""
    return isinstance(thing, _BY_VALUE + _BY_TEXT) or (isinstance(thing, tuple) and all(map(is_plain, thing)))


class Tree:
    """The arrays and other objects in a tree, in order, and an outline that is equal for trees that differ only in
    their arrays. Other objects are told apart by identity."""

    def __init__(self, root: object) -> None:
        self.arrays: list[Any] = []
        self.objects: list[object] = []
        self.values: list[object] = []
        self._open: set[int] = set()
        self.outline = self._visit(root)

    def _visit(self, thing: Any) -> Hashable:
        kind: Any = type(thing)
        if kind is Array or (kind is numpy.ndarray and thing.dtype.kind in "biufc"):
            self.arrays.append(thing)
            return _ARRAY
        if isinstance(thing, Scalar):
            self.arrays.append(thing)
            return _SCALAR
        is_own_class = isinstance(thing, type) and not is_library(thing.__module__)
        if (isinstance(thing, _BY_VALUE + _BY_TEXT) and not is_own_class) or (
            kind is slice and is_plain((thing.start, thing.stop, thing.step))
        ):
            self.values.append(thing)
            return kind, thing if isinstance(thing, _BY_VALUE) else repr(thing)
        if (kind is list or kind is dict or _is_tuple(thing)) and id(thing) not in self._open:
            self._open.add(id(thing))
            parts = tuple(map(self._visit, thing.values() if kind is dict else thing))
            self._open.remove(id(thing))
            # The keys 1, 1.0 and True are equal.
            keys: Any = tuple((key, type(key)) for key in thing) if isinstance(thing, dict) else ()
            return kind, keys, parts
        self.objects.append(thing)
        return _OBJECT, id(thing)


def rebuilt(outline: Any, arrays: Iterator[Array], values: Iterator[object]) -> Any:
    """A new tree with that outline, which has no other objects. A scalar is given as an array with no axes."""
    if outline in (_ARRAY, _SCALAR):
        return next(arrays) if outline == _ARRAY else next(arrays)[()]
    if len(outline) == 2:
        return next(values)
    kind, keys, parts = outline
    items = [rebuilt(part, arrays, values) for part in parts]
    if kind is dict:
        return {key: item for (key, _), item in zip(keys, items, strict=True)}
    return items if kind is list else _tuple_of(kind, items)


def with_arrays(thing: Any, replace: Callable[[Any], Any], _open: tuple[int, ...] = ()) -> Any:
    """The tree with each array replaced, in the order of Tree.arrays. Its lists and dicts are changed in place."""
    kind = type(thing)
    if isinstance(thing, Array) or (kind is numpy.ndarray and thing.dtype.kind in "biufc"):
        return replace(thing)
    if id(thing) in _open:
        return thing
    if _is_tuple(thing):
        return _tuple_of(kind, [with_arrays(item, replace, (*_open, id(thing))) for item in thing])
    if kind is list or kind is dict:
        for key in range(len(thing)) if kind is list else thing:
            thing[key] = with_arrays(thing[key], replace, (*_open, id(thing)))
    return thing
