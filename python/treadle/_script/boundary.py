"""Gives a library that the script calls NumPy's own arrays, since many test for that class or need its memory.

The script's calls are rewritten as it is compiled: `f(x, y)` becomes `__treadle_bind__(f, x, y)()`. The call itself
is still made from the script's frame, where pandas' query() and formula languages look for variables.
"""

import ast
import builtins
import functools
import re
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from treadle._core import Array
from treadle._script.callers import Caller, caller_of
from treadle._script.host import run_in_library

BIND = "__treadle_bind__"

# The standard library mostly keeps or passes on what it is given. These parts of it read an array's memory.
_READING_MEMORY = {
    "_blake2", "_hashlib", "_io", "_socket", "_struct", "base64", "binascii", "bz2", "gzip", "hashlib", "lzma", "mmap",
    "socket", "wave", "zlib",
}  # fmt: skip
# Calls that are left as they are, to save time: the methods of lists, dicts and texts that loops use most.
_COMMON_METHODS = frozenset(("append", "extend", "format", "get", "join", "pop", "setdefault", "split", "startswith"))
# These would otherwise iterate over an array, and take its items for bytes.
_TAKING_MEMORY = (bytes, bytearray, memoryview)
_PYTHONS_TYPES = frozenset(x for x in (*vars(builtins).values(), *vars(types).values()) if isinstance(x, type))
_HOLDERS = frozenset((Array, list, tuple, dict))


@functools.cache
def _is_library(module: str) -> bool:
    if module.partition(".")[0] in (*sys.stdlib_module_names, "treadle"):
        return module in _READING_MEMORY
    return module not in sys.modules or caller_of(vars(sys.modules[module])) is Caller.LIBRARY


def _module_of(function: object) -> str:
    if type(function) is BuiltinFunctionType and function.__module__ is None:
        owner = function.__self__
        kind = type(owner)
        # An extension's class that names no module, such as SciPy's SuperLU, claims to be a built-in one.
        if owner is None or (kind.__module__ == "builtins" and kind not in _PYTHONS_TYPES):
            return ""
        return str(owner.__name__ if kind is ModuleType else kind.__module__)
    # An object that wraps a function takes its __module__, although it is the wrapper that gets the arguments.
    is_object = not issubclass(type(function), (type, FunctionType, BuiltinFunctionType, MethodType))
    is_wrapper = is_object and hasattr(function, "__wrapped__")
    return str(getattr(type(function) if is_wrapper else function, "__module__", ""))


def _holds_arrays(arguments: Iterable[Any], depth: int = 0) -> bool:
    kinds = {*map(type, arguments)}
    if Array in kinds or depth == 3 or kinds.isdisjoint((list, tuple, dict)):
        return Array in kinds
    inner = (x.values() if type(x) is dict else x for x in arguments if type(x) in (list, tuple, dict))
    return any(_holds_arrays(items, depth + 1) for items in inner)


def bind(function: Any, /, *args: Any, **options: Any) -> Any:
    """What to call, with no arguments, in the place of this call."""
    if not callable(function):
        return function
    may_hold_arrays = options or not _HOLDERS.isdisjoint(map(type, args))
    if may_hold_arrays and type(function) is type and function in _TAKING_MEMORY and Array in map(type, args):
        return functools.partial(run_in_library, function.__name__, function, args, options)
    if may_hold_arrays and _is_library(module := _module_of(function)) and _holds_arrays((*args, *options.values())):
        package = module.partition(".")[0]
        name = f"{package}.{getattr(function, '__name__', type(function).__name__)}".strip(".")
        # Another library may hold on to an array that it returns, so that stays NumPy's.
        adopts = package in ("numpy", "scipy") or isinstance(function, type)
        return functools.partial(run_in_library, name, function, args, options, adopts)
    return functools.partial(function, *args, **options)


def _is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple | ast.List):
        return all(map(_is_literal, node.elts))
    return isinstance(
        node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant | ast.JoinedStr | ast.Lambda
    )


class _RealModules(ast.NodeTransformer):
    """Turns `np.sqrt` into the real NumPy's, which is the only one that Numba can compile."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if getattr(node.value, "id", None) not in self._names:
            return self.generic_visit(node)
        node.value = ast.copy_location(ast.Attribute(node.value, "__wrapped__", ast.Load()), node.value)
        return node


class CallRewriter(ast.NodeTransformer):
    """It leaves out the calls that plainly reach no library, or pass no array."""

    def __init__(self) -> None:
        # These last from one cell of a notebook to the next.
        self._numpy_names: set[str] = set()

    def visit_Module(self, node: ast.Module) -> ast.AST:
        self._own_names = {"self", *dir(builtins)} - {kind.__name__ for kind in _TAKING_MEMORY}
        self._plain_modules: set[str] = set()
        others: set[str] = set()
        for inner in ast.walk(node):
            if isinstance(inner, ast.FunctionDef):
                (others if inner.decorator_list else self._own_names).add(inner.name)
            elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                others.add(inner.id)
            elif isinstance(inner, ast.ImportFrom):
                others.update(own.asname or own.name for own in inner.names)
            elif isinstance(inner, ast.Import):
                self._plain_modules.update(
                    own.asname or own.name for own in inner.names if own.name in ("math", "random")
                )
                self._numpy_names.update(own.asname or own.name for own in inner.names if own.name == "numpy")
        self._own_names -= others
        self._plain_modules |= self._numpy_names
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        decorators = " ".join(ast.unparse(getattr(one, "func", one)) for one in node.decorator_list)
        # These two kinds are compiled from their code, so their calls must stay as they were written.
        if re.search(r"\b(formula|kernel)\b", decorators):
            return node
        if re.search(r"\b(n?jit|guvectorize|(?<!np\.)(?<!numpy\.)vectorize)\b", decorators):
            node.body = [_RealModules(self._numpy_names).visit(statement) for statement in node.body]
            return node
        return self.generic_visit(node)

    def _is_plain(self, callee: ast.expr) -> bool:
        if isinstance(callee, ast.Attribute):
            owner = getattr(callee.value, "id", None)
            # nditer is a class, so it has no stand-in to lend it the arrays that it writes to.
            is_stood_in = owner in self._plain_modules and callee.attr != "nditer"
            return callee.attr in _COMMON_METHODS or owner == "self" or is_stood_in
        return getattr(callee, "id", None) in self._own_names

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if self._is_plain(node.func) or all(map(_is_literal, [*node.args, *(one.value for one in node.keywords)])):
            return node
        name = ast.copy_location(ast.Name(BIND, ast.Load()), node.func)
        bound = ast.copy_location(ast.Call(name, [node.func, *node.args], node.keywords), node)
        return ast.copy_location(ast.Call(bound, [], []), node)


class ScriptLoader(SourceFileLoader):
    """For the script and its own modules. It keeps no bytecode, which plain Python would then load."""

    def get_code(self, fullname: str) -> CodeType:
        tree = compile(self.get_data(self.path), self.path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        code: CodeType = compile(CallRewriter().visit(tree), self.path, "exec", dont_inherit=True)
        return code

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[BIND] = bind
        exec(self.get_code(self.name), vars(module))  # noqa: S102


class _ScriptFinder(PathFinder):
    @classmethod
    def find_spec(
        cls, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return spec
        if caller_of({"__name__": fullname, "__file__": spec.origin}) is Caller.SCRIPT:
            spec.loader = ScriptLoader(fullname, spec.loader.path)
        return spec


def rewrite_own_modules() -> None:
    sys.meta_path[sys.meta_path.index(PathFinder)] = _ScriptFinder


def _lending(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def subscript(*args: Any) -> Any:
        return run_in_library(name, method, args, {}, False) if _holds_arrays(args) else method(*args)

    return subscript


@functools.cache
def adapt_pandas(pandas: ModuleType) -> None:
    """Between brackets it takes an array of bools for a mask only if that is NumPy's, and otherwise for labels."""
    series = pandas.Series()
    for kind in pandas.DataFrame, pandas.Series, type(series.loc), type(series.iloc):
        for name in "__getitem__", "__setitem__":
            setattr(kind, name, _lending(f"pandas.{name}", getattr(kind, name)))
