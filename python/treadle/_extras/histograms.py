"""Histograms of points in several dimensions."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import treadle
from treadle._conversion import asarray
from treadle._core import Array, call_many
from treadle._typing import Operand

__all__ = ["histogram2d", "histogram_bin_edges", "histogramdd"]

_Ranges: TypeAlias = Sequence[Sequence[float] | None] | None


def _has_length(bins: object) -> bool:
    return isinstance(bins, Sequence) or getattr(bins, "ndim", 0) != 0


def histogramdd(
    sample: Operand, bins: Any = 10, range: _Ranges = None, density: bool | None = None, weights: Operand | None = None
) -> tuple[Array, list[Array]]:
    """The counts of points in a grid, as floats, and its edges along each axis.

    The points are the rows of an array, or a list has a vector for each coordinate. `bins` is a number, or for each
    axis a number or the edges.
    """
    if isinstance(sample, list | tuple):
        points = asarray(sample)
        coordinates = list(points) if points.ndim > 1 else [points]
    else:
        points = asarray(sample)
        coordinates = list(points.T) if points.ndim > 1 else [points]
    each = list(bins) if _has_length(bins) else [bins] * len(coordinates)
    ranges = [None] * len(coordinates) if range is None else range
    counts, *edges = call_many("histogramdd", coordinates, each, ranges, weights, bool(density))
    return counts, edges


def histogram2d(
    x: Operand,
    y: Operand,
    bins: Any = 10,
    range: _Ranges = None,
    density: bool | None = None,
    weights: Operand | None = None,
) -> tuple[Array, Array, Array]:
    """histogramdd() of the points (x, y). One vector of edges may serve both axes."""
    if _has_length(bins) and len(bins) > 2:
        bins = [bins, bins]
    counts, (x_edges, y_edges) = histogramdd([x, y], bins, range, density, weights)
    return counts, x_edges, y_edges


def histogram_bin_edges(
    a: Operand, bins: Any = 10, range: tuple[float, float] | None = None, weights: Operand | None = None
) -> Array:
    """The edges that histogram() would use."""
    return treadle.histogram(a, bins, range, weights=weights)[1]
