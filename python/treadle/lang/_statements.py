"""Finds the jumps and assignments in an explicit `with` block that would act once, while tracing, and not in each thread."""

import ast
import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import FrameType

from treadle import _core
from treadle.lang._flow.snapshot import Snapshot, names_in
from treadle.lang._syntax.bytecode import is_jumping_out, may_read
from treadle.lang._syntax.source import text_of

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def _jumps_out_of(node: ast.AST, is_in_loop: bool = False) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) or (isinstance(child, ast.Break | ast.Continue) and not is_in_loop):
            yield child
        elif not isinstance(child, _SCOPES):
            yield from _jumps_out_of(child, is_in_loop or isinstance(child, ast.For | ast.While))


def _names(nodes: Iterable[ast.AST], use: type[ast.expr_context]) -> dict[str, int]:
    """Those that are used so, each with its last line."""
    found = (inner for node in nodes for inner in ast.walk(node))
    return {name.id: name.lineno for name in found if isinstance(name, ast.Name) and isinstance(name.ctx, use)}


def _reads(node: ast.AST) -> set[str]:
    """The names that it reads from outside itself."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    reads: set[str] = set().union(*map(_reads, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return reads | {node.target.id}
    if isinstance(node, _SCOPES) or hasattr(node, "generators"):
        parameters = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}
        return reads - parameters - _names([node], ast.Store).keys()
    return reads


@dataclass
class _Body:
    jump: ast.stmt | None = None
    assigned: dict[str, int] = field(default_factory=dict)
    read_later: set[str] = field(default_factory=set)
    read_each_turn: set[str] = field(default_factory=set)


def _live_before(statements: list[ast.stmt], live: set[str], bodies: dict[int, _Body]) -> set[str]:
    """The names that may be read before they are assigned, given those after. It enters each `with` in `bodies`."""
    for node in reversed(statements):
        if isinstance(node, ast.With):
            header: set[str] = set().union(*map(_reads, node.items))
            inside = _live_before(node.body, live, bodies) - _names(node.items, ast.Store).keys()
            each_turn = _live_before(node.body, set(), {}) - _names(node.items, ast.Store).keys()
            tests = [inner for item in node.items for inner in ast.walk(item) if isinstance(inner, ast.Lambda)]
            body = _Body(
                next(_jumps_out_of(node), None),
                _names(node.body, ast.Store),
                live,
                each_turn.union(*map(_reads, tests)),
            )
            last = node.items[-1].context_expr.end_lineno or node.lineno
            bodies.update(dict.fromkeys(range(node.lineno, last + 1), body))
            live = live | header | inside
        elif isinstance(node, ast.If):
            live = _reads(node.test) | _live_before(node.body, live, bodies) | _live_before(node.orelse, live, bodies)
        elif isinstance(node, ast.For | ast.While):
            counters = _names([node.target], ast.Store).keys() if isinstance(node, ast.For) else set()
            tested = _reads(node.iter if isinstance(node, ast.For) else node.test)
            live = _live_before(node.orelse, live, bodies) | (_live_before(node.body, set(), {}) - counters)
            _live_before(node.body, live if isinstance(node, ast.For) else live | tested, bodies)
            live = live | tested
        elif isinstance(node, ast.Try | ast.Match):
            parts: list[ast.AST] = [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]
            for part, kind in itertools.product(parts, ("body", "orelse", "finalbody")):
                _live_before(getattr(part, kind, []), live, bodies)
            live = live | _reads(node)
        elif isinstance(node, _SCOPES):
            live = live | _reads(node)
        else:
            live = (live - _names([node], ast.Store).keys()) | _reads(node)
    return live


@functools.lru_cache(maxsize=16)
def _bodies_by_line(source: str) -> dict[int, _Body]:
    """For each line of a `with` header."""
    bodies: dict[int, _Body] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            _live_before(node.body, set(), bodies)
    return bodies


class Statements:
    """Those of the `with` that a frame is entering. If there is source, a jump out of it is refused at once."""

    def __init__(self, frame: FrameType) -> None:
        code = frame.f_code
        self._frame, self._file, self._before = frame, code.co_filename.rpartition("/")[2], dict(frame.f_locals)
        self._line, self._offset = frame.f_lineno, frame.f_lasti
        text = text_of(code, frame.f_globals)
        self._body = _bodies_by_line(text).get(self._line, _Body()) if text else None
        self._globals = {name: frame.f_globals[name] for name in names_in(code) if name in frame.f_globals}
        self._reachable = Snapshot(None, [*self._before.items(), *self._globals.items()])
        if jump := self._body and self._body.jump:
            word = type(jump).__name__.lower()
            raise _core.KernelError(
                f"{self._file}:{jump.lineno}: Python's {word} would leave this block once, for all threads;"
                f" use lang.{word}_()"
            )

    def refuse_carried_state(self, is_loop: bool) -> None:
        """At the block's end: whatever Python has changed in it, and may read again."""
        frame, code = self._frame, self._frame.f_code
        if self._body is None and is_jumping_out(code, frame.f_lasti, self._line):
            raise _core.KernelError(
                f"{self._file}:{self._line}: Python's return, break or continue would leave this block once, for all"
                " threads; use lang.return_(), lang.break_() or lang.continue_()"
            )
        now = frame.f_locals
        for name, before in self._before.items():
            if before is not now.get(name) and not name.startswith("__treadle") and self._is_read(name, is_loop):
                number = self._body.assigned.get(name, self._line) if self._body else self._line
                raise _core.KernelError(
                    f"{self._file}:{number}: assigning to `{name}` here would act once, for all threads; write a plain"
                    f" `if` or loop, or make a lang.Var before the block and write `{name}.value = ...`"
                )
        changed = [name for name, before in self._globals.items() if frame.f_globals.get(name) is not before]
        for name in [*changed, *(slot.name for slot, _ in self._reachable.changes())]:
            raise _core.KernelError(
                f"{self._file}:{self._line}: changing `{name}` in this block would act once, for all threads; write a"
                " plain `if` or loop, or keep a lang.Var there"
            )

    def _is_read(self, name: str, is_loop: bool) -> bool:
        code, body = self._frame.f_code, self._body
        if name in code.co_freevars:
            return True
        if body is not None:
            return name in body.read_later or (is_loop and name in body.read_each_turn)
        offsets = [self._frame.f_lasti, self._offset] if is_loop else [self._frame.f_lasti]
        return name in code.co_cellvars or any(may_read(code, offset, name) for offset in offsets)
