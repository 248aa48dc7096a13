"""The modules that the script gets when it imports NumPy or SciPy."""

import builtins
import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import numpy

import treadle
from treadle._script.boundary import adapt_pandas
from treadle._script.callers import Caller, caller_of
from treadle._script.classes import REPLACED
from treadle._script.functions import Function, Indexed
from treadle._script.sparse import Solver, adapt_sparse

_PACKAGES = ("numpy", "scipy")

# Where a module's functions are in Treadle, and which of those mean the same, if not all.
_COUNTERPARTS = {
    "numpy": ("treadle", ""),
    "numpy.fft": ("treadle.fft", ""),
    "numpy.lib.stride_tricks": ("treadle.lib.stride_tricks", ""),
    "numpy.linalg": ("treadle.linalg", ""),
    "scipy.fft": ("treadle.fft", ""),
    "scipy.integrate": ("treadle", "cumulative_trapezoid trapezoid"),
    "scipy.linalg": ("treadle._script.scipy_linalg", ""),
    "scipy.ndimage": ("treadle.ndimage", ""),
    "scipy.signal": ("treadle.signal", ""),
    "scipy.signal.windows": ("treadle.signal.windows", ""),
    "scipy.sparse.linalg": ("treadle.sparse.linalg", "cg eigsh gmres"),
    "scipy.special": ("treadle.special", ""),
    "scipy.stats": ("treadle", "mode"),
}
# These work on the host in either library. Treadle's eigenvalues are also complex where NumPy's may be real.
_LEFT_TO_NUMPY = {
    "apply_along_axis", "eig", "eigvals", "from_dlpack", "frombuffer", "fromfile", "fromiter", "fromstring",
    "genfromtxt", "load", "loadtxt", "save", "savez", "savez_compressed",
}  # fmt: skip


def _counterpart(module: str, name: str) -> Any:
    if module not in _COUNTERPARTS or name in _LEFT_TO_NUMPY:
        return None
    ours, names = _COUNTERPARTS[module]
    return getattr(importlib.import_module(ours), name, None) if not names or name in names.split() else None


def _without_hints(transform: Callable[..., Any]) -> Callable[..., Any]:
    """SciPy's transforms take two options that change no result."""

    @functools.wraps(transform)
    def call(*args: Any, workers: object = None, overwrite_x: object = None, **options: Any) -> Any:
        return transform(*args, **options)

    return call


@functools.cache
def function_for(module: str, name: str, real: Callable[..., Any]) -> Function:
    ours = _counterpart(module, name)
    if not inspect.isfunction(ours) or ours is real:
        ours = None
    elif module == "scipy.fft":
        ours = _without_hints(ours)
    kind = Solver if module == "scipy.sparse.linalg" and ours else Function
    return kind(f"{module}.{name}", real, ours)


def _member_for(module: str, name: str, real: Any) -> Any:
    if (module, name) in REPLACED:
        return REPLACED[module, name]()
    if isinstance(real, ModuleType):
        return module_for(real)
    if module == "numpy" and name in ("c_", "mgrid", "ogrid", "r_"):
        return Indexed(f"numpy.{name}", real, getattr(treadle, name))
    is_function = inspect.isroutine(real) or isinstance(real, numpy.ufunc)
    # NumPy's functions of types and text are Treadle's too.
    is_shared = name == "isscalar" or getattr(treadle, name, None) is real
    return function_for(module, name, real) if is_function and not is_shared and name[0] != "_" else real


class _StandIn(ModuleType):
    def __init__(self, real: ModuleType) -> None:
        vars(self).update(__name__=real.__name__, __doc__=real.__doc__, __wrapped__=real)

    def __getattr__(self, name: str) -> Any:
        member = vars(self)[name] = _member_for(self.__name__, name, getattr(self.__wrapped__, name))
        return member

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__wrapped__, name, value)
        vars(self)[name] = value

    def __dir__(self) -> list[str]:
        return dir(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__name__,)


@functools.cache
def module_for(real: ModuleType) -> ModuleType:
    """Its stand-in, or itself if it needs none."""
    if real.__name__.startswith("scipy.sparse"):
        adapt_sparse(sys.modules["scipy.sparse"])
    return _StandIn(real) if real.__name__.partition(".")[0] in _PACKAGES and type(real) is not _StandIn else real


def redirect_imports() -> None:
    real_import = builtins.__import__

    def redirecting_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        module = real_import(name, globals, locals, fromlist, level)
        # An import statement always gives `fromlist` as None or a tuple. C code gives a list, and the caller's globals.
        is_statement = isinstance(globals, dict) and not isinstance(fromlist, list)
        if not is_statement or caller_of(globals) is not Caller.SCRIPT:
            return module
        if hasattr(sys.modules.get("pandas"), "__version__"):
            adapt_pandas(sys.modules["pandas"])
        return module_for(module) if level == 0 and name.partition(".")[0] in _PACKAGES else module

    builtins.__import__ = redirecting_import
