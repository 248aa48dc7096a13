"""What a call in a kernel really calls: the rewritten form of a helper, or the kernel's version of a builtin."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, ParamSpec, TypeVar

from treadle.lang._flow.snapshot import is_library
from treadle.lang._syntax.builtins import replacement
from treadle.lang._syntax.source import compile_like, definition_of, rewritten_from, text_of
from treadle.lang._syntax.transform import RUNTIME, transformed

_P = ParamSpec("_P")
_T = TypeVar("_T")

# Code objects from different files can be equal, so the key has the file too.
_rewritten: dict[tuple[CodeType, str], CodeType] = {}


def callee(target: Any) -> Any:
    """A function whose source cannot be found runs as it is. If it then branches on a value, the error says why."""
    if isinstance(target, FunctionType):
        return _rewritten_function(target)
    if isinstance(target, MethodType):
        return MethodType(callee(target.__func__), target.__self__)
    if type(target) is functools.partial:
        return functools.partial(callee(target.func), *target.args, **target.keywords)
    if callable(target) and not is_library(type(target).__module__) and isinstance(type(target).__call__, FunctionType):
        return MethodType(callee(type(target).__call__), target)
    return replacement(target)


def is_rewritten_definition(target: object) -> bool:
    """Whether it is a rewritten `def`, or a method made of one."""
    code = getattr(target, "__code__", None)
    return code is not None and RUNTIME in code.co_freevars and code.co_name != "<lambda>"


def function(helper: Callable[_P, _T]) -> Callable[_P, _T]:
    """Marks a helper that a kernel calls only indirectly, such as an operator, a constructor or an argument of map().

    A helper that a kernel calls by name needs no decorator.
    """

    @functools.wraps(helper)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _T:
        result: _T = callee(helper)(*arguments, **options)
        return result

    return call


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _with_nested(inner)


def _rewritten_function(original: FunctionType) -> FunctionType:
    code = original.__code__
    if RUNTIME in code.co_freevars or is_library(original.__globals__.get("__name__")):
        return original
    key = code, code.co_filename
    if key not in _rewritten:
        definition = definition_of(code, original.__globals__)
        if definition is None:
            return original
        node = transformed(definition.node, code.co_freevars)
        _rewritten[key] = compile_like(code, definition._replace(node=node), (RUNTIME,))
        rewritten_from.update(dict.fromkeys(_with_nested(_rewritten[key]), text_of(code, original.__globals__)))
    cells = dict(zip(code.co_freevars, original.__closure__ or (), strict=True))
    cells[RUNTIME] = CellType(importlib.import_module("treadle.lang._syntax.runtime"))
    closure = tuple(cells[name] for name in _rewritten[key].co_freevars)
    result = FunctionType(_rewritten[key], original.__globals__, original.__name__, original.__defaults__, closure)
    result.__kwdefaults__, result.__qualname__ = original.__kwdefaults__, original.__qualname__
    return result
