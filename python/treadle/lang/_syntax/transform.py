"""The rewrite of a function's syntax tree into calls of runtime.py.

    if x[i] > 0:          with rt.Branch(x[i] > 0, lambda: (total, x, i), dead) as branch:
        total += x[i]         if branch.takes(True):
                                  with branch.arm():
                                      total += x[i]
                              if branch.takes(False):
                                  with branch.arm():
                                      pass

Statements stay in their function and on their lines, so tracebacks show the user's code. Whether a condition is on the
device is decided while tracing; where it is not, the rewritten code does just what the original would.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable
from typing import Any

from treadle.lang._syntax.liveness import Liveness, assigned, parameters, reads, walk_scope
from treadle.lang._syntax.source import Function

RUNTIME = "__treadle__"
"""The free variable through which rewritten code reaches runtime.py."""

_CALL = "__treadle_call__"


def transformed(function: Function, free_variables: Iterable[str]) -> Function:
    """A rewritten copy. Generators are left as they are, since their statements interleave with the caller's."""
    result: Function = _Rewriter(set(free_variables)).visit(copy.deepcopy(function))
    return result


def _filled(template: str, at: ast.AST, **parts: Any) -> list[Any]:
    """Parses statements, puts them on the first line of `at`, and replaces the names in `parts` by trees."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(node.value.id) if isinstance(node.value, ast.Name) else None
            return part or ast.copy_location(ast.Pass(), node) if isinstance(part, list) else self.generic_visit(node)

    tree = ast.parse(template.replace("rt.", f"{RUNTIME}."))
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            ast.copy_location(node, at)
            if getattr(at, "end_lineno", None) != getattr(at, "lineno", None):
                vars(node).update(end_lineno=node.lineno, end_col_offset=getattr(at, "col_offset", 0))
    return list(Filler().visit(tree).body)


def _expression(template: str, at: ast.AST, **parts: Any) -> ast.expr:
    result: ast.expr = _filled(template, at, **parts)[0].value
    return result


def _listed(names: Iterable[str]) -> str:
    return repr(tuple(sorted(names)))


def _names_lambda(*nodes: ast.AST) -> str:
    """Mentions every variable and attribute of the nodes, which is how the runtime finds the state they can change."""
    names = assigned(nodes).union(*map(reads, nodes))
    attributes = {one.attr for node in nodes for one in ast.walk(node) if isinstance(one, ast.Attribute)}
    mentions = [*sorted(names), *(f"().{attribute}" for attribute in sorted(attributes))]
    return f"(lambda: [{', '.join(mentions)}])"


def _updates_own_copy(function: ast.FunctionDef, name: str) -> bool:
    """Whether a parameter is updated and then read. An update that nothing reads is meant for the caller's Var."""
    nodes = list(walk_scope(function.body))
    updates = [one for one in nodes if isinstance(one, ast.AugAssign) and getattr(one.target, "id", None) == name]
    stores = [one for one in nodes if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store)]
    if not updates or any(getattr(one.value, "id", None) == name for one in stores):
        return False
    uses = [one for one in nodes if isinstance(one, ast.Name) and one.id == name and isinstance(one.ctx, ast.Load)]
    returns_value = any(isinstance(one, ast.Return) and one.value for one in nodes)
    return returns_value or any(use.lineno > updates[0].lineno for use in uses)


class _Rewriter(ast.NodeTransformer):
    """Rewrites the inside of one function. `variables` are its locals and those of the functions around it."""

    def __init__(self, variables: set[str], function: ast.FunctionDef | None = None, own: Iterable[str] = ()) -> None:
        self._variables, self._own = variables, set(own)
        self._liveness = Liveness(function) if function else None
        self._count = 0
        self._is_in_try = False
        positional = [*function.args.posonlyargs, *function.args.args] if function else []
        self._self = positional[0].arg if positional and "__class__" in variables else None

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        results = [self.visit(statement) for statement in statements]
        return [one for result in results for one in (result if isinstance(result, list) else [result])]

    def _fresh_name(self) -> str:
        self._count += 1
        return f"__treadle_{self._count}__"

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        nodes = list(walk_scope(node.body))
        if any(isinstance(one, ast.Yield | ast.YieldFrom) for one in nodes):
            return node
        declarations = [one for one in nodes if isinstance(one, ast.Global | ast.Nonlocal)]
        own = (parameters(node) | assigned(node.body)) - {name for one in declarations for name in one.names}
        is_global = {name for one in declarations if isinstance(one, ast.Global) for name in one.names}
        copied = [name for name in sorted(parameters(node)) if _updates_own_copy(node, name)]
        template = [
            f"if False: {' = '.join([*sorted(own), _CALL])} = None",  # `:=` may be all that made a name local.
            *(f"{name} = rt.by_value({name})" for name in copied),
            f"with rt.Call({_names_lambda(*node.body)}, {_listed(own)}) as {_CALL}: __body__",
            f"return {_CALL}.result",
        ]
        docstring = node.body[:1] if ast.get_docstring(node) is not None else []
        body = _Rewriter((self._variables | own) - is_global, node, own)._block(node.body)
        node.body = [*docstring, *declarations, *_filled("\n".join(template), node, __body__=body)]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        if not any(isinstance(one, ast.NamedExpr | ast.Yield | ast.YieldFrom) for one in ast.walk(node)):
            node.body = _Rewriter(self._variables).visit(node.body)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node  # Its methods are rewritten when they are called.

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)  # It has moved to the top of the function.

    visit_Nonlocal = visit_Global

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        assert self._liveness
        branch, dead = self._fresh_name(), self._own - self._liveness.after[node]
        template = f"""
with rt.Branch(__test__, {_names_lambda(*node.body, *node.orelse)}, {_listed(dead)}) as {branch}:
    if {branch}.takes(True):
        with {branch}.arm(): __body__
    if {branch}.takes(False):
        with {branch}.arm(): __else__"""
        test, body, orelse = self._test(node.test), self._block(node.body), self._block(node.orelse)
        return _filled(template, node, __test__=test, __body__=body, __else__=orelse)

    def _loop_description(self, node: ast.For | ast.While) -> str:
        assert self._liveness
        after, at_top = self._liveness.after[node], self._liveness.at_top[node]
        changing = assigned([node.target if isinstance(node, ast.For) else node.test, *node.body]) & self._own & at_top
        sets = ", ".join(map(_listed, [self._own - after, self._own - at_top, changing]))
        return f"{_names_lambda(node)}, {sets}, {bool(node.orelse)}"

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        loop = self._fresh_name()
        template = f"""
with rt.For(__items__, {self._loop_description(node)}) as {loop}:
    for {self._fresh_name()} in {loop}:
        with {loop}.current:
            __target__ = {loop}.item()
            __body__
    else: __else__"""
        items, target = self.visit(node.iter), self.visit(node.target)
        body, orelse = self._block(node.body), self._block(node.orelse)
        return _filled(template, node, __items__=items, __target__=target, __body__=body, __else__=orelse)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        loop = self._fresh_name()
        template = f"""
with rt.While({self._loop_description(node)}) as {loop}:
    for {self._fresh_name()} in {loop}:
        with {loop}.current:
            if {loop}.holds(__test__): __body__
    else: __else__"""
        test, body, orelse = self._test(node.test), self._block(node.body), self._block(node.orelse)
        return _filled(template, node, __test__=test, __body__=body, __else__=orelse)

    def visit_Break(self, node: ast.Break) -> list[ast.stmt]:
        return [*_filled("rt.innermost_iteration().break_()", node), node]

    def visit_Continue(self, node: ast.Continue) -> list[ast.stmt]:
        return [*_filled("rt.innermost_iteration().continue_()", node), node]

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        value = self.visit(node.value) if node.value else ast.Constant(None)
        return _filled(f"return {_CALL}.return_(__value__)", node, __value__=value)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        message = node.msg or ast.Constant(f"assert {ast.unparse(node.test)}")
        template = "rt.asserted(__test__, lambda: __message__)"
        node.test = _expression(template, node, __test__=self._test(node.test), __message__=copy.deepcopy(message))
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        self.generic_visit(node)
        if node.exc is not None and not self._is_in_try:
            node.exc = _expression("rt.raised(__error__)", node, __error__=node.exc)
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        was_in_try, self._is_in_try = self._is_in_try, True
        self.generic_visit(node)
        self._is_in_try = was_in_try
        node.handlers[:0] = _filled("try: pass\nexcept rt.Signal: raise", node)[0].handlers
        guarded: ast.AST = _filled(f"with rt.Finally({node.lineno}): __body__", node, __body__=[node])[0]
        return guarded if node.finalbody else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name) and node.target.id in self._variables:
            return [*_filled(f"{node.target.id} = rt.read({node.target.id}, {node.target.id!r})", node), node]
        return [node]

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.guard, node.body = node.guard and self.visit(node.guard), self._block(node.body)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Load) and node.id in self._variables:
            return _expression(f"rt.read(__name__, {node.id!r})", node, __name__=node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._self and not node.args and getattr(node.func, "id", None) == "super":
            return _expression(f"super(__class__, {self._self})", node)  # It may end up in a lambda.
        self.generic_visit(node)
        node.func = _expression("rt.callee(__function__)", node, __function__=node.func)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        node.value = self.visit(node.value)
        if node.target.id not in self._variables:
            return node
        return _expression(f"{_CALL}.assign({node.target.id!r}, __value__)", node, __value__=node.value)

    def _test(self, node: ast.expr) -> ast.expr:
        """Rewrites an expression of which only the truth matters, so that `a and b` may mix types."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node, is_test=True)
        return _expression("rt.truth(__value__)", node, __value__=self.visit(node))

    def _short_circuit(self, node: ast.BoolOp, is_test: bool) -> ast.expr:
        function = "conjunction" if isinstance(node.op, ast.And) else "disjunction"
        template = f"rt.{function}(__left__, lambda: __right__, {_names_lambda(*node.values[1:])})"
        *lefts, result = [self._test(one) if is_test else self.visit(one) for one in node.values]
        for left in reversed(lefts):
            result = _expression(template, node, __left__=left, __right__=result)
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        return self._short_circuit(node, is_test=False)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _expression("rt.negation(__value__)", node, __value__=self._test(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        template = f"rt.choose(__test__, lambda: __body__, lambda: __else__, {_names_lambda(node.body, node.orelse)})"
        test, body, orelse = self._test(node.test), self.visit(node.body), self.visit(node.orelse)
        return _expression(template, node, __test__=test, __body__=body, __else__=orelse)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        is_with_none = isinstance(node.comparators[0], ast.Constant) and node.comparators[0].value is None
        if len(node.ops) == 1 and (
            is_with_none or not isinstance(node.ops[0], ast.In | ast.NotIn | ast.Is | ast.IsNot)
        ):
            return self.generic_visit(node)
        links = ", ".join(f"({type(one).__name__!r}, lambda: __{k}__)" for k, one in enumerate(node.ops))
        template = f"rt.compare(__left__, [{links}], {_names_lambda(*node.comparators)})"
        operands = {f"__{k}__": self.visit(one) for k, one in enumerate(node.comparators)}
        return _expression(template, node, __left__=self.visit(node.left), **operands)
