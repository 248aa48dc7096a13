"""How a result reaches its caller: as a scalar, or in `out=`, under the rules of `casting=` and `where=`."""

from typing import Any

import numpy

from treadle._conversion import asarray, to_numpy, unfixed
from treadle._core import Array, ExecutionError, Scalar, call, call_any
from treadle._dtypes import allows_cast, as_dtype
from treadle._typing import Casting, DType, Operand, Out


def scalar_if_0d(x: Array) -> Array:
    """For a result that NumPy gives as a scalar when it has no axes."""
    return x[()] if x.ndim == 0 else x


def require_cast(caller: str, what: str, source: DType, target: DType, casting: Casting) -> None:
    if not allows_cast(source, target, casting):
        raise TypeError(f"{caller}: cannot cast {what} from {source} to {target} under the rule {casting!r}")


def as_mask(caller: str, where: Operand) -> Array:
    """The argument `where`. As in NumPy, Python's numbers count by their truth, and an array must hold bools."""
    if not isinstance(where, Array | numpy.ndarray):
        return asarray(where, bool, device="auto")
    if where.dtype.kind != "b":
        raise TypeError(f"{caller}: `where` must hold bools, not {where.dtype}")
    return unfixed(where)


def dtype_of_out(caller: str, out: object) -> DType:
    """Raises TypeError unless `out` is an array."""
    if isinstance(out, Scalar) or not isinstance(out, Array | numpy.ndarray):
        raise TypeError(f"{caller}: can write only to an array, not to a {type(out).__name__}")
    return as_dtype(out.dtype)


def stored(caller: str, result: Array, out: Out, casting: Casting = "same_kind") -> Array:
    """The result; or `out`, once the result is written there. It must have the result's shape."""
    if out is None:
        return result
    return _written(caller, _cast_for(caller, result, out, casting), out)


def stored_elementwise(caller: str, result: Array, out: Out, casting: Casting, where: Operand) -> Array:
    """stored() of a result that may broadcast to `out`, whose items stay as they are unless `where` is true."""
    if out is None:
        return result if where is True else scalar_if_0d(call("where", as_mask(caller, where), result, False))
    result = _cast_for(caller, result, out, casting)
    if where is not True:
        result = call("where", as_mask(caller, where), result, out)
    # Trying first, where the shapes could be equal, leaves the length of a masked `out` on the device.
    if result.ndim == out.ndim:
        try:
            return _written(caller, result, out)
        except ExecutionError:
            raise
        except ValueError:
            if result.shape == out.shape:
                raise
    if result.ndim > out.ndim or any(n not in (1, m) for n, m in zip(result.shape[::-1], out.shape[::-1])):
        raise ValueError(f"{caller}: a result of shape {result.shape} does not broadcast to the shape {out.shape}")
    return _written(caller, call("broadcast_to", result, out.shape), out)


def _cast_for(caller: str, result: Array, out: object, casting: Casting) -> Array:
    dtype = dtype_of_out(caller, out)
    if result.dtype is dtype:
        return result
    require_cast(caller, "the result", result.dtype, dtype, casting)
    return call("astype", result, dtype)


def _written(caller: str, result: Array, out: Any) -> Array:
    if isinstance(out, Array):
        call_any("assign_result", out, result)
    elif result.shape == out.shape:
        out[...] = to_numpy(result)
    else:
        raise ValueError(f"{caller}: the result has the shape {result.shape}, and `out` has {out.shape}")
    return out  # type: ignore[no-any-return]
