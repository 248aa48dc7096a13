"""An elementwise call with any of NumPy's keywords. The plain call does not come here."""

from collections.abc import Sequence
from typing import Any

import numpy

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call
from treadle._dtypes import as_dtype, in_numpy
from treadle._order import in_order
from treadle._output import as_mask, scalar_if_0d, stored_elementwise
from treadle._typing import Casting, DType, DTypeLike, Operand

_WEAK = (int, float, complex)


def call_with_options(
    name: str,
    inputs: Sequence[Any],
    out: Any = None,
    where: Operand = True,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
    order: str = "K",
) -> Array:
    """The row of that name."""
    (out,) = outputs(name, out, 1)
    if isinstance(out, Array):
        inputs = [x if isinstance(x, _WEAK) or x is None else unfixed(x) for x in inputs]
    inputs = cast_for_loop(name, inputs, dtype, casting)
    if name == "pow" and where is not True and not isinstance(inputs[1], _WEAK):
        # A negative power of an integer is an error only if it is asked for.
        inputs = inputs[0], call("where", as_mask(name, where), inputs[1], True)
    return delivered(name, apply_row(name, *inputs), out, where, casting, order)


def divmod_with_options(inputs: Sequence[Any], out: Any, **options: Any) -> tuple[Array, Array]:
    """Both results are recorded before either is written, since an output may be an input."""
    where, casting, order = options.pop("where", True), options.get("casting", "same_kind"), options.pop("order", "K")
    results = [call_with_options(row, inputs, **options) for row in ("floor_divide", "remainder")]
    quotient, remainder = (
        delivered("divmod", result, own, where, casting, order)
        for result, own in zip(results, outputs("divmod", out, 2), strict=True)
    )
    return quotient, remainder


def outputs(name: str, out: Any, count: int) -> tuple[Any, ...]:
    """The argument `out`, with an entry for each result."""
    if out is None or out is ...:
        return (out,) * count
    if not isinstance(out, tuple):
        if count != 1:
            raise TypeError(f"{name}: `out` must be a tuple of {count} arrays")
        return (out,)
    if len(out) != count:
        raise ValueError(f"{name}: `out` must have an entry for each of {count} results, not {len(out)}")
    return out


def delivered(name: str, result: Array, out: Any, where: Operand, casting: Casting, order: str) -> Array:
    """What the call returns. `out=...` asks for an array in the place of a scalar."""
    if out is not None and out is not ...:
        return stored_elementwise(name, result, out, casting, where)
    result = in_order(name, stored_elementwise(name, result, None, casting, where), order)
    return result if out is None else asarray(result)


def apply_row(name: str, *inputs: Any) -> Array:
    """The row's result. No number equals None."""
    if name in ("equal", "not_equal") and (inputs[0] is None) != (inputs[1] is None):
        return scalar_if_0d(call("full_like", inputs[inputs[0] is None], name == "not_equal", bool))
    return call(name, *inputs)


def cast_for_loop(name: str, inputs: Sequence[Any], dtype: DTypeLike | None, casting: Casting) -> Sequence[Any]:
    """The inputs as those of NumPy's loop that gives the dtype. It raises TypeError if `casting` allows none."""
    if (dtype is None and casting in ("same_kind", "unsafe")) or any(x is None for x in inputs):
        return inputs
    ufunc: numpy.ufunc = getattr(numpy, name)
    inputs = [x if type(x) in _WEAK else unfixed(x) for x in inputs]
    described = (*(type(x) if type(x) in _WEAK else in_numpy(x.dtype) for x in inputs), None)
    # The two rules differ only in byte order, and NumPy crashes on "equiv" with a Python number.
    rule: Any = "no" if casting == "equiv" else casting
    if dtype is None:
        ufunc.resolve_dtypes(described, casting=rule)
        return inputs
    wanted: DType = as_dtype(dtype)
    loop = ufunc.resolve_dtypes(described, signature=(*[None] * ufunc.nin, in_numpy(wanted)), casting=rule)
    # A comparison is exact on the inputs as they are.
    if wanted.kind == "b" and any(own.kind != "b" for own in loop):
        return inputs
    types = (wanted if own == in_numpy(wanted) else own for own in loop[: ufunc.nin])
    return [call("astype", x, own) for x, own in zip(inputs, types, strict=True)]
