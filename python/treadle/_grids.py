"""mgrid and ogrid: coordinates from slices."""

import math
from typing import Any

import numpy

from treadle._core import Array, call, call_many
from treadle._creation import arange, linspace

__all__ = ["mgrid", "ogrid"]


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
