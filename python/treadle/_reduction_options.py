"""`out=`, `initial=` and `where=` of reductions, as elementwise work around the plain rows. That work fuses in."""

import math

from numpy.lib.array_utils import normalize_axis_tuple

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call
from treadle._dtypes import as_dtype
from treadle._output import as_mask, dtype_of_out, scalar_if_0d, stored
from treadle._promotion import promote_types
from treadle._typing import Axes, DType, DTypeLike, Operand, Out

# The elementwise row that each reduction repeats.
_STEPS = {
    "sum": "add", "nansum": "add", "prod": "multiply", "nanprod": "multiply", "any": "logical_or", "all": "logical_and",
    "min": "minimum", "max": "maximum", "nanmin": "fmin", "nanmax": "fmax",
}  # fmt: skip
# Bools are weak, so these keep the dtype of any items beside them.
_IDENTITIES = {"add": False, "multiply": True, "logical_or": False, "logical_and": True}


def reduced_axes(caller: str, x: Array, axis: Axes) -> tuple[int, ...]:
    """The axes, in ascending order and not negative."""
    return tuple(range(x.ndim) if axis is None else sorted(normalize_axis_tuple(axis, x.ndim, caller)))


def mask_for(caller: str, x: Array, where: Operand) -> Array:
    """The argument `where`, with the shape of x."""
    return call("broadcast_to", as_mask(caller, where), x.shape)


def initial_item(caller: str, initial: Operand, dtype: DType) -> Array:
    """The argument `initial`, as an item of the result."""
    item = asarray(initial, dtype, device=None if isinstance(initial, Array) else "auto")
    if item.ndim != 0:
        raise ValueError(f"{caller}: `initial` must be one number, not an array of shape {item.shape}")
    return item


def accumulator_dtype(caller: str, x: Operand, dtype: DTypeLike | None, out: Out) -> DTypeLike | None:
    """With no dtype, NumPy accumulates in the type that holds both the items and `out`."""
    if dtype is not None or out is None:
        return dtype
    return promote_types(unfixed(x).dtype, dtype_of_out(caller, out))


def reduce_with_options(
    name: str, x: Operand, axis: Axes, dtype: DTypeLike | None, out: Out, keepdims: bool, initial: Operand | None,
    where: Operand,
) -> Array:  # fmt: skip
    """A sum, a product, an extreme, any() or all()."""
    items, step = asarray(x), _STEPS[name]
    if step not in _IDENTITIES:
        return stored(name, _extreme(name, items, axis, keepdims, initial, where), out, "unsafe")
    if where is not True:
        items = call("where", mask_for(name, items, where), items, _IDENTITIES[step])
    if name in ("any", "all"):
        result = call(name, items, axis, keepdims)
    else:
        result = call(name, items, axis, keepdims, accumulator_dtype(name, items, dtype, out))
    if initial is not None:
        result = call(step, initial_item(name, initial, result.dtype), result)
    return stored(name, result, out, "unsafe")


def _extreme(name: str, x: Array, axis: Axes, keepdims: bool, initial: Operand | None, where: Operand) -> Array:
    if initial is None:
        if where is not True:
            raise ValueError(f"{name}: has no identity, so `where` needs `initial` too")
        return call(name, x, axis, keepdims)
    first = initial_item(name, initial, x.dtype)
    if where is not True:
        x = call("where", mask_for(name, x, where), x, first)
    if x.size == 0:
        # any() gives the result's shape, and takes no items.
        return scalar_if_0d(call("full_like", call("any", x, axis, keepdims), first, x.dtype))
    return call(_STEPS[name], first, call(name, x, axis, keepdims))


def mean_with_options(
    name: str, x: Operand, axis: Axes, dtype: DTypeLike | None, out: Out, keepdims: bool, where: Operand
) -> Array:
    """mean() or nanmean()."""
    items = asarray(x)
    if items.dtype.kind in "fc":
        dtype = accumulator_dtype(name, items, dtype, out)
    if where is True:
        return stored(name, call(name, items, axis, keepdims, dtype), out, "unsafe")
    mask = mask_for(name, items, where)
    if dtype is not None and as_dtype(dtype).kind not in "fc":
        total = call("sum", call("where", mask, items, False), axis, keepdims, dtype)
        result = call("astype", total / call("count_nonzero", mask, axis, keepdims), dtype)
    else:
        result = call("nanmean", call("where", mask, items, math.nan), axis, keepdims, dtype)
        result = _with_own_nans(name, result, items, mask, axis, keepdims)
    return stored(name, scalar_if_0d(result), out, "unsafe")


def spread_where(
    name: str, x: Operand, axis: Axes, dtype: DTypeLike | None, ddof: float, keepdims: bool, where: Operand
) -> Array:
    """var(), std() or their nan forms, of the items where `where` is true."""
    items = asarray(x)
    mask = mask_for(name, items, where)
    row = "nan" + name.removeprefix("nan")
    chosen = call("where", mask, items, math.nan)
    result = call(row, chosen, axis, keepdims, ddof, dtype)
    if ddof and (row != name or items.dtype.kind not in "fc"):
        # With no degrees of freedom the nan forms give NaN for floats. Anything else divides by 0.
        has_none = call("count_nonzero", mask, axis, keepdims) <= ddof
        result = call("where", has_none, call(row, chosen, axis, keepdims, 0, dtype) * math.inf, result)
    return scalar_if_0d(_with_own_nans(name, result, items, mask, axis, keepdims))


def _with_own_nans(name: str, result: Array, x: Array, mask: Array, axis: Axes, keepdims: bool) -> Array:
    """Items are left out by becoming NaN for a nan form, which also skips the NaNs that should reach the result."""
    if name.startswith("nan") or x.dtype.kind not in "fc":
        return result
    return call("where", call("any", mask & call("isnan", x), axis, keepdims), math.nan, result)
