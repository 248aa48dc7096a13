"""NumPy's functions, called on Treadle's arrays, run Treadle's of the same name.

A Scalar alone does not draw a call away from NumPy. If Treadle's only operands are Scalars, and there is a NumPy array
beside them or Treadle lacks the function, they are read back as NumPy's scalars. pandas and matplotlib rely on that.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import numpy

import treadle
from treadle._conversion import on_host
from treadle._core import Array

_STANDARD_NAMES = {
    "absolute": "abs", "amax": "max", "amin": "min", "arccos": "acos", "arccosh": "acosh", "arcsin": "asin",
    "arcsinh": "asinh", "arctan": "atan", "arctan2": "atan2", "arctanh": "atanh", "around": "round",
    "concatenate": "concat", "conjugate": "conj", "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift", "power": "pow", "right_shift": "bitwise_right_shift",
}  # fmt: skip

# These allow what Treadle never does: giving a subclass, and using an operand as scratch.
_PERMISSIONS = {"subok", "overwrite_input"}

_KNOWN = (numpy.generic, Array, numpy.ndarray)

_signature = cache(inspect.signature)


@cache
def _counterpart(module: str, name: str) -> Callable[..., Any] | None:
    namespace: Any = treadle
    for part in module.removesuffix(".lib.stride_tricks").split(".")[1:]:
        namespace = getattr(namespace, part, None)
    function = getattr(namespace, name, None) or getattr(namespace, _STANDARD_NAMES.get(name, name), None)
    return function if inspect.isfunction(function) else None


def _lacked(name: str) -> TypeError:
    return TypeError(f"Treadle has no {name}; to run NumPy's on the host, pass it numpy.asarray(x)")


def _run_on_host(function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return function(*on_host(args), **{key: on_host(value) for key, value in options.items()})


def _stays_in_numpy(operands: tuple[Any, ...], ours: object) -> bool:
    # NumPy may pass its own scalars as arrays with no axes.
    has_host_array = any(isinstance(x, numpy.ndarray) and x.ndim != 0 for x in operands)
    return Array not in map(type, operands) and (ours is None or has_host_array)


def call_ufunc(ufunc: numpy.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The body of __array_ufunc__."""
    name = ufunc.__name__
    ours = _counterpart("numpy", name)
    # Every operator with one of NumPy's scalars on its left comes this way.
    if ours and method == "__call__" and not options and type(inputs[-1]) is Array and isinstance(inputs[0], _KNOWN):
        return ours(*inputs)
    if any(hasattr(x, "__array_ufunc__") and not isinstance(x, _KNOWN) for x in (*inputs, *options.get("out", ()))):
        return NotImplemented
    if method != "__call__":
        name, ours = f"{name}.{method}", getattr(ours, method, None)
    if Array not in map(type, inputs) and _stays_in_numpy(
        (*inputs, *options.get("out", ()), options.get("where")), ours
    ):
        return _run_on_host(getattr(ufunc, method), inputs, options)
    if ours is None:
        raise _lacked(f"numpy.{name}")
    return ours(*inputs, **options)


def call_function(
    function: Callable[..., Any], types: Collection[type], args: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """The body of __array_function__."""
    ours = _counterpart(function.__module__, function.__name__)
    # NumPy's functions of types and text are Treadle's too.
    is_shared = ours is None and getattr(treadle, function.__name__, None) is function
    if is_shared or (Array not in types and (ours is None or any(issubclass(kind, numpy.ndarray) for kind in types))):
        # Unlike the function, this cannot dispatch again, as it would for a Scalar in a container that is not a list.
        return _run_on_host(getattr(function, "_implementation", function), args, options)
    if ours is None:
        raise _lacked(f"{function.__module__}.{function.__name__}")
    args, options = rearranged(function, ours, args, options)
    for keyword in _PERMISSIONS:
        options.pop(keyword, None)
    return ours(*args, **options)


def rearranged(
    theirs: Callable[..., Any], ours: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Passes by keyword what the standard takes only so, and by position what NumPy has another name for."""
    parameters = _signature(ours).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    most = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)
    keywords = {name for name, parameter in parameters.items() if parameter.kind != parameter.POSITIONAL_ONLY}
    options = dict(options)
    if inspect.Parameter.VAR_POSITIONAL in kinds or (len(args) <= most and options.keys() <= keywords | _PERMISSIONS):
        return args, options
    names = list(_signature(theirs).parameters)
    for name in names[len(args) : most]:
        if name not in options:
            break
        args = (*args, options.pop(name))
    return args[:most], dict(zip(names[most:], args[most:], strict=False)) | options
