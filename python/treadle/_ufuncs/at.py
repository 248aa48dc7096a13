"""The method at: an update in place that takes every occurrence of a repeated index."""

from typing import Any

import numpy

from treadle._conversion import asarray, on_host, unfixed
from treadle._core import Array, call, call_any, call_many
from treadle._creation import arange
from treadle._output import dtype_of_out
from treadle._typing import DType, Operand
from treadle._ufuncs.folds import ASSOCIATIVE
from treadle._ufuncs.reduce import monoid_of, reduce_segments


def at(name: str, a: Any, key: Any, b: Operand | None) -> None:
    dtype_of_out(f"{name}.at", a)
    if isinstance(a, numpy.ndarray):
        getattr(numpy, name).at(a, on_host(key), *([] if b is None else [on_host(b)]))
        return
    if not call_any("is_writable", a):
        raise ValueError(f"{name}.at: the array is read-only")
    if b is None:
        _update_in_rounds(name, a, key, None)
        return
    values = unfixed(b)
    # This also refuses types that the operation does not take.
    dtype = call(name, call("zeros", (), a.dtype, "auto"), values).dtype
    if name == "subtract" and _keeps_result("add", dtype, a.dtype):
        name, values = "add", -asarray(values, a.dtype)
    monoid = monoid_of(name, a.dtype)
    if name == "add" and a.dtype.kind == "c":
        call_any("combine_at", a.real, key, values.real, "sum")
        call_any("combine_at", a.imag, key, values.imag, "sum")
    elif monoid is not None and _keeps_result(name, dtype, a.dtype):
        call_any("combine_at", a, key, values, monoid)
    else:
        _update_in_rounds(name, a, key, values)


def _keeps_result(name: str, computed: DType, target: DType) -> bool:
    """Whether casting the values to the target's type first gives the same result, but for rounding."""
    wraps_alike = name in ("add", "multiply") and computed.kind in "iu" and target.kind in "iu"
    return computed is target or wraps_alike or (computed.kind == target.kind and target.kind in "fc")


def _update_in_rounds(name: str, a: Array, key: Any, values: Array | None) -> None:
    """Round r applies the r-th occurrence of each index, so no round has an index twice."""
    chosen = arange(a.size, device=a.device).reshape(a.shape)[key]
    if values is not None:
        values = call("broadcast_to", values, chosen.shape).reshape(-1)
    if chosen.size == 0:
        return
    order = call("argsort", chosen.reshape(-1), 0, False)
    positions, lengths = call_many("primitives.run_length_encode", chosen.reshape(-1)[order])
    # Reading this raises for a bad index, before anything is written.
    rounds = int(lengths.max())
    starts = call("cumsum", lengths, 0) - lengths
    if values is not None:
        values = values[order]
        if name in ASSOCIATIVE and values.dtype is a.dtype and call(name, values, values).dtype is a.dtype:
            values, starts, rounds = (
                reduce_segments(name, values, starts, lengths),
                arange(len(starts), device="auto"),
                1,
            )
    for occurrence in range(rounds):
        is_left = lengths > occurrence
        places = positions[is_left]
        operands = [] if values is None else [values[starts[is_left] + occurrence]]
        updated = call(name, call("take", a, places, None, "raise"), *operands)
        call_any("put", a, places, call("astype", updated, a.dtype), "raise")
