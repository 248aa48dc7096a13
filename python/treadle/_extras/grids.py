"""Grids of coordinates."""

import math
from collections.abc import Sequence
from typing import Any

import numpy

from treadle._conversion import asarray
from treadle._core import Array, call, call_many
from treadle._creation import arange, linspace
from treadle._generated.arrays import tril_indices, triu_indices
from treadle._typing import DeviceLike, DTypeLike, Operand

__all__ = [
    "diag_indices", "diag_indices_from", "indices", "ix_", "mgrid", "ogrid", "tril_indices_from", "triu_indices_from",
]  # fmt: skip


class Grid:
    """grid[0:3, 0:1:5j] has the coordinates along each slice. An imaginary step is a count, and includes the end."""

    def __init__(self, is_open: bool) -> None:
        self._is_open = is_open

    def __repr__(self) -> str:
        return "treadle.ogrid" if self._is_open else "treadle.mgrid"

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        ranges = [_bounds(one) for one in (key if isinstance(key, tuple) else [key])]
        is_integral = all(isinstance(bound, int) for bounds in ranges for bound in bounds)
        lines = [_line(start, stop, step, is_integral) for start, stop, step in ranges]
        if not isinstance(key, tuple):
            return lines[0]
        grids = call_many("meshgrid", lines, "ij", self._is_open)
        return grids if self._is_open else call("stack", grids, 0)


def _bounds(one: slice) -> list[Any]:
    """The start, stop and step as Python's numbers."""
    if not isinstance(one, slice) or one.stop is None:
        raise TypeError(f"a grid takes slices that have a stop, not {one!r}")
    given = 0 if one.start is None else one.start, one.stop, 1 if one.step is None else one.step
    return [x.item() if isinstance(x, Array | numpy.ndarray | numpy.generic) else x for x in given]


def _line(start: float, stop: float, step: complex, is_integral: bool) -> Array:
    if isinstance(step, complex):
        return linspace(float(start), float(stop), int(abs(step)))
    if is_integral:
        return arange(start, stop, step)
    return arange(math.ceil((stop - start) / step)) * float(step) + start


mgrid = Grid(is_open=False)
ogrid = Grid(is_open=True)


def indices(
    dimensions: Sequence[int], dtype: DTypeLike = "int64", sparse: bool = False, *, device: DeviceLike | None = None
) -> Any:
    """Each item's coordinates, along a new first axis. With `sparse` they are a tuple of arrays that broadcast."""
    if any(length < 0 for length in dimensions):
        raise ValueError(f"indices: the shape {dimensions} has a negative length")
    grids = call_many("meshgrid", [arange(length, device=device).astype(dtype) for length in dimensions], "ij", sparse)
    return grids if sparse else call("stack", grids, 0) if grids else call("zeros", 0, dtype, device)


def ix_(*args: Operand) -> tuple[Array, ...]:
    """Vectors of indices, or masks, shaped so that indexing with them selects every combination."""
    lines = [asarray(line) for line in args]
    if any(line.ndim != 1 for line in lines):
        raise ValueError(f"ix_: takes vectors, not the shapes {[line.shape for line in lines]}")
    lines = [call("flatnonzero", line) if line.dtype.kind == "b" else line for line in lines]
    return call_many("meshgrid", [line if line.size else line.astype("int64") for line in lines], "ij", True)


def diag_indices(n: int, ndim: int = 2, *, device: DeviceLike | None = None) -> tuple[Array, ...]:
    """The coordinates of the main diagonal of an array with `ndim` axes of length n."""
    return (arange(n, device=device),) * ndim


def diag_indices_from(arr: Operand) -> tuple[Array, ...]:
    """diag_indices() for this array."""
    x = asarray(arr)
    if x.ndim < 2 or len(set(x.shape)) != 1:
        raise ValueError(f"diag_indices_from: takes two or more axes of one length, not the shape {x.shape}")
    return diag_indices(len(x), x.ndim, device=x.device)


def _as_matrix(caller: str, arr: Operand) -> Array:
    if (x := asarray(arr)).ndim != 2:
        raise ValueError(f"{caller}: takes a matrix, not the shape {x.shape}")
    return x


def tril_indices_from(arr: Operand, k: int = 0) -> tuple[Array, Array]:
    """tril_indices() for this matrix."""
    x = _as_matrix("tril_indices_from", arr)
    return tril_indices(x.shape[0], k, x.shape[1], device=x.device)


def triu_indices_from(arr: Operand, k: int = 0) -> tuple[Array, Array]:
    """triu_indices() for this matrix."""
    x = _as_matrix("triu_indices_from", arr)
    return triu_indices(x.shape[0], k, x.shape[1], device=x.device)
