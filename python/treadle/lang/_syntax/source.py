"""Finds the syntax tree of a function, and proves that it is the one that Python compiled."""

from __future__ import annotations
import __future__

import ast
import dis
import functools
import linecache
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias

Function: TypeAlias = ast.FunctionDef | ast.Lambda

FUTURE_FLAGS = __future__.annotations.compiler_flag

Identity: TypeAlias = tuple[str, int, bytes, str]

rewritten_from: dict[CodeType, str] = {}
"""The source of each rewritten function, and of those nested in it."""

remembered: dict[Identity, str] = {}
"""Sources that were read when a kernel was defined, or that came with a pickled one."""


class Definition(NamedTuple):
    node: Function
    class_name: str | None
    """The innermost class around it, by which Python mangles its private names."""


def identity(code: CodeType) -> Identity:
    """It leaves out the file's name, which pickling may change."""
    constants = [one for one in code.co_consts if not isinstance(one, CodeType | frozenset)]
    return code.co_name, code.co_firstlineno, code.co_code, repr((code.co_names, constants))


def remember(function: FunctionType) -> None:
    """Reads its source now, in case the file is edited before it is needed."""
    linecache.checkcache(function.__code__.co_filename)
    if text := _current_text(function.__code__, function.__globals__):
        remembered.setdefault(identity(function.__code__), text)


def text_of(code: CodeType, module: dict[str, Any]) -> str:
    """The file, notebook cell or `python -c` command that compiles to this code; empty if there is none."""
    if code in rewritten_from:
        return rewritten_from[code]
    if _find(code, text := remembered.get(identity(code), "")) or _find(code, text := _current_text(code, module)):
        return text
    linecache.checkcache(code.co_filename)  # A reloaded module is newer than the cached lines.
    text = _current_text(code, module)
    return text if _find(code, text) else ""


def definition_of(code: CodeType, module: dict[str, Any]) -> Definition | None:
    """None if there is no source, or if it has been edited so that it no longer compiles to this code."""
    return _find(code, text_of(code, module))


def _current_text(code: CodeType, module: dict[str, Any]) -> str:
    if code.co_filename == "<string>" and sys.argv[:1] == ["-c"] and len(sys.orig_argv) > len(sys.argv):
        return sys.orig_argv[-len(sys.argv)]
    return "".join(linecache.getlines(code.co_filename, module))


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> list[Definition]:
    def walk(node: ast.AST, class_name: str | None) -> Iterator[Definition]:
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            yield Definition(node, class_name)
        for child in ast.iter_child_nodes(node):
            yield from walk(child, node.name if isinstance(node, ast.ClassDef) else class_name)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return list(walk(ast.parse(text), None))
    except (SyntaxError, ValueError):
        return []


@functools.lru_cache(maxsize=1024)
def _find(code: CodeType, text: str) -> Definition | None:
    for definition in _definitions(text):
        node = definition.node
        first = min(one.lineno for one in [node, *getattr(node, "decorator_list", [])])
        if first != code.co_firstlineno or getattr(node, "name", "<lambda>") != code.co_name:
            continue
        # pytest rewrites assertions, so their lines cannot be compared.
        asserts = [one for one in ast.walk(node) if isinstance(one, ast.Assert)]
        ignored = {number for one in asserts for number in range(one.lineno, (one.end_lineno or 0) + 1)}
        try:
            if _outline(compile_like(code, definition), ignored) == _outline(code, ignored):
                return definition
        except SyntaxError:
            continue
    return None


def compile_like(code: CodeType, definition: Definition, extra_variables: tuple[str, ...] = ()) -> CodeType:
    """Compiles the definition with the free variables, class and file of `code`."""
    node = definition.node
    variables = (*code.co_freevars, *extra_variables)
    module = ast.parse(f"def scope({', '.join(variables)}): pass")
    scope = module.body[0]
    assert isinstance(scope, ast.FunctionDef)
    scope.body = [node if isinstance(node, ast.FunctionDef) else ast.copy_location(ast.Expr(node), node)]
    if isinstance(node, ast.FunctionDef) and node.name not in variables:
        scope.body.insert(0, ast.Global([node.name]))
    if definition.class_name is not None:
        module = ast.parse(f"class {definition.class_name}: pass")
        assert isinstance(module.body[0], ast.ClassDef)
        module.body[0].body = [scope]
    flags = code.co_flags & FUTURE_FLAGS
    compiled: CodeType = compile(ast.fix_missing_locations(module), code.co_filename, "exec", flags, dont_inherit=True)
    for _ in range(2 if definition.class_name is None else 3):
        # Lambdas among defaults and decorators come before the function itself.
        compiled = [one for one in compiled.co_consts if isinstance(one, CodeType)][-1]
    return compiled


_INCIDENTAL = ("NOP", "PUSH_NULL", "EXTENDED_ARG", "RETURN_", "POP_TOP", "NOT_TAKEN", "JUMP", "RESUME", "COPY_FREE")


def _outline(code: CodeType, ignored: set[int]) -> list[Any]:
    """Each line's instructions, without what depends on the surrounding module, such as how methods are loaded."""
    lines = {offset: number for start, end, number in code.co_lines() for offset in range(start, end, 2)}
    steps: list[tuple[int, str, object]] = []
    for one in dis.get_instructions(code):
        number, operand = lines.get(one.offset), one.argval
        if number is None or number in ignored or str(operand).startswith("@py"):
            continue
        if one.opcode in dis.hasconst:
            if isinstance(operand, CodeType):
                steps.append((number, "code", _outline(operand, ignored)))
            elif operand is not None and "<locals>" not in repr(operand):
                steps.append((number, "constant", operand if isinstance(operand, frozenset) else repr(operand)))
        elif one.opcode in dis.hasjrel or one.opcode in dis.hasjabs:
            if not ignored:
                steps.append((number, one.opname, lines.get(operand)))
        elif not one.opname.startswith(_INCIDENTAL):
            steps.append((number, one.opname.replace("METHOD", "ATTR"), operand))
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [parameters, *sorted(steps, key=lambda step: step[0])]
