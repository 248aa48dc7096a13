"""NumPy's functions, called on Treadle's arrays, run Treadle's of the same name."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy

import treadle
from treadle._core import Array, call
from treadle._dtypes import BFloat16, as_dtype, float32
from treadle._shorthands import unfixed
from treadle._typing import DType

_STANDARD_NAMES = {
    "absolute": "abs", "amax": "max", "amin": "min", "arccos": "acos", "arccosh": "acosh", "arcsin": "asin",
    "arcsinh": "asinh", "arctan": "atan", "arctan2": "atan2", "arctanh": "atanh", "around": "round",
    "asanyarray": "asarray", "concatenate": "concat", "conjugate": "conj", "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift", "power": "pow", "right_shift": "bitwise_right_shift",
}  # fmt: skip

_UFUNC_METHODS = {
    ("add", "reduce"): "sum", ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max", ("minimum", "reduce"): "min",
    ("fmax", "reduce"): "nanmax", ("fmin", "reduce"): "nanmin",
    ("logical_and", "reduce"): "all", ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum", ("multiply", "accumulate"): "cumprod",
    ("maximum", "accumulate"): "cummax", ("minimum", "accumulate"): "cummin",
    ("fmax", "accumulate"): "nancummax", ("fmin", "accumulate"): "nancummin",
}  # fmt: skip

# Their `order` and `subok` choose a layout in memory and a subclass, neither of which an Array shows.
_MAKERS = {
    "array", "asanyarray", "asarray", "copy", "einsum", "empty", "empty_like", "full", "full_like", "ones", "ones_like",
    "zeros", "zeros_like",
}  # fmt: skip

_signature = cache(inspect.signature)


def _counterpart(module: str, name: str) -> Callable[..., Any]:
    namespace: Any = treadle
    for part in module.removesuffix(".lib.stride_tricks").split(".")[1:]:
        namespace = getattr(namespace, part, None)
    function = getattr(namespace, name, None) or getattr(namespace, _STANDARD_NAMES.get(name, name), None)
    if not inspect.isfunction(function):
        raise TypeError(f"Treadle has no {module}.{name}; to run NumPy's on the host, pass it numpy.asarray(x)")
    return function


def _stored(name: str, result: Array, out: object) -> Array:
    if out is None:
        return result
    if not isinstance(out, Array):
        raise TypeError(f"{name}: the result is a treadle.Array, so `out` cannot be a {type(out).__name__}")
    if result.shape != out.shape:
        raise ValueError(f"{name}: the result has shape {result.shape}, and `out` has {out.shape}")
    if "buifc".index(result.dtype.kind) > "buifc".index(out.dtype.kind):
        raise TypeError(f"{name}: cannot cast the result from {result.dtype} to {out.dtype}")
    out[...] = result
    return out


def call_ufunc(ufunc: numpy.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The body of __array_ufunc__."""
    name = ufunc.__name__
    (out, *more_outs) = options.pop("out", (None,))
    if method == "outer":
        first, second = inputs
        inputs = treadle.reshape(first, treadle.shape(first) + (1,) * treadle.ndim(second)), second
        method = "__call__"
    if method != "__call__":
        name = _UFUNC_METHODS.get((name, method), f"{name}.{method}")
        options = {"axis": 0} | {key: value for key, value in options.items() if key != "dtype" or value is not None}
    if more_outs:
        raise TypeError(f"{name}: Treadle takes only one `out`")
    ours = _counterpart("numpy", name)
    if method == "__call__" and (dtype := options.pop("dtype", None)) is not None:
        inputs = _cast_for_result(ufunc, inputs, as_dtype(dtype))
    return _stored(name, ours(*inputs, **options), out)


def _cast_for_result(ufunc: numpy.ufunc, inputs: tuple[Any, ...], dtype: DType) -> tuple[Any, ...]:
    """The inputs as those of NumPy's loop that gives the dtype. It raises TypeError if there is none."""

    def in_numpy(own: DType) -> numpy.dtype[Any]:
        return float32 if isinstance(own, BFloat16) else own

    def described(x: Any) -> Any:
        return type(x) if type(x) in (int, float, complex) else in_numpy(x.dtype)

    if dtype.kind == "b" and any(x is None for x in inputs):
        return inputs
    inputs = tuple(x if type(x) in (int, float, complex) else unfixed(x) for x in inputs)
    signature = (None,) * ufunc.nin + (in_numpy(dtype),) * ufunc.nout
    loop = ufunc.resolve_dtypes((*map(described, inputs), *[None] * ufunc.nout), signature=signature)
    # Bools come from bools, or from a comparison, which is exact on the inputs as they are.
    if dtype.kind == "b":
        return inputs
    types = (dtype if own == in_numpy(dtype) else own for own in loop[: ufunc.nin])
    return tuple(call("astype", x, own) for x, own in zip(inputs, types, strict=True))


def call_function(function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """The body of __array_function__."""
    name = function.__name__
    ours = _counterpart(function.__module__, name)
    if name in _MAKERS:
        options = {key: value for key, value in options.items() if key not in ("order", "subok")}
    args, options = _rearranged(function, ours, args, options)
    out = options.pop("out", None)
    return _stored(name, ours(*args, **options), out)


def _rearranged(
    theirs: Callable[..., Any], ours: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Passes by keyword what the standard takes only so, and by position what NumPy has another name for."""
    parameters = _signature(ours).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    most = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)
    keywords = {name for name, parameter in parameters.items() if parameter.kind != parameter.POSITIONAL_ONLY}
    options = dict(options)
    if inspect.Parameter.VAR_POSITIONAL in kinds or (len(args) <= most and options.keys() <= keywords | {"out"}):
        return args, options
    names = list(_signature(theirs).parameters)
    for name in names[len(args) : most]:
        if name not in options:
            break
        args = (*args, options.pop(name))
    return args[:most], dict(zip(names[most:], args[most:], strict=False)) | options
