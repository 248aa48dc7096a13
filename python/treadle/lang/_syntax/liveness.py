"""Which variables of a function may still be read, after each statement and at the top of each loop."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """As ast.walk(), but it does not enter nested functions and classes, or the targets of comprehensions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from walk_scope([node.iter, *node.ifs])
        elif not isinstance(node, SCOPES):
            yield from walk_scope(ast.iter_child_nodes(node))


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    """The variables that they may bind or delete."""
    names: set[str] = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif name := getattr(node, "name", None):
            names.add(name)
    return names


def reads(node: ast.AST) -> set[str]:
    """The variables of the surrounding function that it may read."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    if isinstance(node, ast.Nonlocal):
        return set(node.names)
    names: set[str] = set().union(*map(reads, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return names | {node.target.id}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        body: list[ast.AST] = [*node.body] if isinstance(node, ast.FunctionDef) else [node.body]
        shared = {name for one in walk_scope(body) if isinstance(one, ast.Nonlocal) for name in one.names}
        return names - ((parameters(node) | assigned(body)) - shared) | reads(node.args)
    if generators := getattr(node, "generators", None):
        return names - assigned(one.target for one in generators) | reads(generators[0].iter)
    return names


def parameters(function: ast.FunctionDef | ast.Lambda) -> set[str]:
    return {one.arg for one in ast.iter_child_nodes(function.args) if isinstance(one, ast.arg)}


class _Jumps(NamedTuple):
    """What is live where `break` and `continue` lead, and what is live throughout."""

    after_loop: set[str]
    top_of_loop: set[str]
    always: set[str]


class Liveness:
    """A backward analysis. A variable that a nested function or a generator reads is taken to be live everywhere."""

    def __init__(self, function: ast.FunctionDef) -> None:
        self.after: dict[ast.stmt, set[str]] = {}
        self.at_top: dict[ast.stmt, set[str]] = {}
        delayed = [one for one in walk_scope(function.body) if isinstance(one, (*SCOPES, ast.GeneratorExp))]
        self._block(function.body, set(), _Jumps(set(), set(), set().union(*map(reads, delayed))))

    def _block(self, statements: list[ast.stmt], live: set[str], jumps: _Jumps) -> set[str]:
        for node in reversed(statements):
            self.after[node] = live | jumps.always
            live = self._statement(node, self.after[node], jumps)
        return live | jumps.always

    def _statement(self, node: ast.stmt, live: set[str], jumps: _Jumps) -> set[str]:
        match node:
            case ast.If():
                return reads(node.test) | self._block(node.body, live, jumps) | self._block(node.orelse, live, jumps)
            case ast.For() | ast.While():
                return self._loop(node, live, jumps)
            case ast.Break():
                return jumps.after_loop
            case ast.Continue():
                return jumps.top_of_loop
            case ast.Return():
                return reads(node)
            case ast.With():
                targets = assigned(item.optional_vars for item in node.items if item.optional_vars)
                return (self._block(node.body, live, jumps) - targets).union(*map(reads, node.items))
            case ast.Assign():
                return live - assigned(node.targets) | reads(node)
            case ast.AnnAssign() if node.value is not None:
                return live - assigned([node.target]) | reads(node)
        # In `try` and `match`, any part may follow any other.
        live = live | reads(node)
        for part in [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]:
            for field in () if isinstance(node, SCOPES) else ("body", "orelse", "finalbody"):
                live = live | self._block(getattr(part, field, []), live, jumps._replace(always=live))
        return live

    def _loop(self, node: ast.For | ast.While, live: set[str], jumps: _Jumps) -> set[str]:
        top = self._block(node.orelse, live, jumps)
        if isinstance(node, ast.While):
            is_endless = isinstance(node.test, ast.Constant) and bool(node.test.value)
            top = set(jumps.always) if is_endless else top | reads(node.test)
        while True:
            entry = self._block(node.body, top, _Jumps(live, top, jumps.always))
            if isinstance(node, ast.For):
                entry = entry - assigned([node.target]) | reads(node.target)
            if entry <= top:
                break
            top = top | entry
        self.at_top[node] = top
        return top | reads(node.iter) if isinstance(node, ast.For) else top
