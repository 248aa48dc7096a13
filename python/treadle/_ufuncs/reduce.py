"""The methods reduce, accumulate and reduceat of a binary ufunc."""

import math

import numpy
from numpy.lib.array_utils import normalize_axis_index

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call
from treadle._creation import arange, full
from treadle._dtypes import as_dtype, in_numpy
from treadle._generated.arrays import moveaxis
from treadle._manipulation import concat
from treadle._output import dtype_of_out, scalar_if_0d, stored
from treadle._promotion import promote_types
from treadle._reduction_options import initial_item, mask_for, reduce_with_options, reduced_axes
from treadle._typing import Axes, DType, DTypeLike, Operand, Out
from treadle._ufuncs.folds import ASSOCIATIVE, fold, fold_segments, scan

_REDUCTIONS = {
    "add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max", "fmin": "nanmin", "fmax": "nanmax",
    "logical_and": "all", "logical_or": "any",
}  # fmt: skip
_SCANS = {
    "add": "cumsum", "multiply": "cumprod", "minimum": "cummin", "maximum": "cummax", "fmin": "nancummin",
    "fmax": "nancummax", "logical_and": "cummin", "logical_or": "cummax",
}  # fmt: skip
_MONOIDS = {"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max"}
_BOOL_MONOIDS = {
    "add": "any", "maximum": "any", "logical_or": "any", "bitwise_or": "any",
    "multiply": "all", "minimum": "all", "logical_and": "all", "bitwise_and": "all",
}  # fmt: skip


def monoid_of(name: str, dtype: DType) -> str | None:
    """The primitives' name for the operation on such items, if they have it."""
    return None if dtype.kind == "c" else (_BOOL_MONOIDS if dtype.kind == "b" else _MONOIDS).get(name)


def reduce(
    name: str, array: Operand, axis: Axes, dtype: DTypeLike | None, out: Out, keepdims: bool, initial: Operand | None,
    where: Operand,
) -> Array:  # fmt: skip
    caller, x = f"{name}.reduce", _items_for_loop(name, array, dtype, out)
    if x.ndim == 0 and axis in (0, -1):
        axis = None
    if name in _REDUCTIONS:
        return reduce_with_options(_REDUCTIONS[name], x, axis, x.dtype, out, keepdims, initial, where)
    axes = reduced_axes(caller, x, axis)
    if len(axes) > 1 and name not in ASSOCIATIVE:
        raise ValueError(f"{caller}: the order of the items matters, so it takes only one axis")
    kept = [length for k, length in enumerate(x.shape) if k not in axes]

    def as_rows(items: Array) -> Array:
        return moveaxis(items, axes, range(len(axes))).reshape(math.prod(x.shape[k] for k in axes), *kept)

    first = _identity(name, x.dtype) if initial is None else initial_item(caller, initial, x.dtype)
    mask = None if where is True else as_rows(mask_for(caller, x, where))
    result = call("detach", _folded(name, as_rows(x), first, mask))
    if keepdims:
        result = call("expand_dims", result, axes)
    return stored(caller, scalar_if_0d(result), out, "unsafe")


def _identity(name: str, dtype: DType) -> Array | None:
    identity = getattr(numpy, name).identity
    return None if identity is None else call("astype", unfixed(identity), dtype)


def _folded(name: str, rows: Array, first: Array | None, mask: Array | None) -> Array:
    if first is None:
        if mask is not None or len(rows) == 0:
            raise ValueError(f"{name}.reduce: has no identity, so with `where` or with no items it needs `initial`")
        return _fold(name, rows)
    start = full((1, *rows.shape[1:]), first, device=rows.device)
    identity = _identity(name, rows.dtype)
    if mask is None or identity is not None:
        return _fold(name, concat([start, rows if mask is None else call("where", mask, rows, identity)]))
    total = start[0]
    for is_chosen, row in zip(mask, rows, strict=True):
        total = call("where", is_chosen, call(name, total, call("where", is_chosen, row, True)), total)
    return total


def _fold(name: str, rows: Array) -> Array:
    return call("sum", _as_terms(rows), 0, False, rows.dtype) if name == "subtract" else fold(name, rows)


def _as_terms(rows: Array) -> Array:
    """Repeated subtraction is a sum of these."""
    return concat([rows[:1], -rows[1:]])


def accumulate(name: str, array: Operand, axis: int, dtype: DTypeLike | None, out: Out) -> Array:
    caller, x = f"{name}.accumulate", _items_for_loop(name, array, dtype, out)
    axis = _only_axis(caller, x, axis)
    if name in ("add", "multiply"):
        result = call(_SCANS[name], x, axis, x.dtype)
    elif name in _SCANS:
        result = call(_SCANS[name], x, axis)
    else:
        rows = moveaxis(x, axis, 0)
        totals = call("cumsum", _as_terms(rows), 0, x.dtype) if name == "subtract" else scan(name, rows)
        result = moveaxis(totals, 0, axis)
    return stored(caller, result, out, "unsafe")


def reduceat(name: str, array: Operand, indices: Operand, axis: int, dtype: DTypeLike | None, out: Out) -> Array:
    caller, x = f"{name}.reduceat", _items_for_loop(name, array, dtype, out)
    axis = _only_axis(caller, x, axis)
    rows, starts = moveaxis(x, axis, 0), unfixed(indices)
    if starts.ndim != 1:
        raise ValueError(f"{caller}: the indices must have one axis, not the shape {starts.shape}")
    if starts.size == 0:
        return stored(caller, moveaxis(call("detach", rows[:0]), 0, axis), out, "unsafe")
    if starts.dtype.kind not in "biu":
        raise TypeError(f"{caller}: the indices must be integers, not {starts.dtype}")
    starts = asarray(starts, "int64")
    if ((starts < 0) | (starts >= len(rows))).any():
        raise IndexError(f"{caller}: an index is out of range for an axis of length {len(rows)}")
    lengths = call("maximum", concat([starts[1:], unfixed([len(rows)])]) - starts, 1)
    return stored(caller, moveaxis(reduce_segments(name, rows, starts, lengths), 0, axis), out, "unsafe")


def reduce_segments(name: str, rows: Array, starts: Array, lengths: Array) -> Array:
    """The reduction of each segment along the first axis. None is empty, and they may overlap."""
    monoid = monoid_of(name, rows.dtype)
    if monoid is None or rows.size == 0:
        return fold_segments(name, rows, starts, lengths)
    # The primitive takes adjacent segments of one vector, so they are laid end to end, column after column.
    offsets = call("cumsum", lengths, 0) - lengths
    shifts = call("repeat", starts - offsets, lengths, 0)
    total, columns = len(shifts), math.prod(rows.shape[1:])
    items = moveaxis(rows[shifts + arange(total, device="auto")], 0, -1).reshape(-1)
    bounds = concat([arange(columns, device="auto")[:, None] * total + offsets, unfixed([items.size])], None)
    # The primitive accumulates in the type of its items, and 16 bits would lose most digits.
    wide = promote_types(rows.dtype, "float32") if rows.dtype.kind == "f" else rows.dtype
    totals = call("primitives.segmented_reduce", asarray(items, wide), bounds, monoid)
    return moveaxis(asarray(totals, rows.dtype).reshape(*rows.shape[1:], -1), -1, 0)


def _only_axis(caller: str, x: Array, axis: int) -> int:
    if x.ndim == 0:
        raise TypeError(f"{caller}: takes an array with at least one axis")
    axes = reduced_axes(caller, x, axis)
    if len(axes) != 1:
        raise ValueError(f"{caller}: takes one axis, not {axis}")
    return normalize_axis_index(axes[0], x.ndim)


def _items_for_loop(name: str, array: Operand, dtype: DTypeLike | None, out: Out) -> Array:
    """The items in the type that NumPy accumulates in. It raises TypeError if no loop takes its own result."""
    x = asarray(array)
    given = x.dtype if dtype is None else as_dtype(dtype)
    described = (None if out is None else in_numpy(dtype_of_out(name, out)), in_numpy(x.dtype), None)
    signature = (None if dtype is None else in_numpy(given), None, None)
    loop = getattr(numpy, name).resolve_dtypes(described, signature=signature, casting="unsafe", reduction=True)
    return asarray(x, given if loop[0] == in_numpy(given) else loop[0])
