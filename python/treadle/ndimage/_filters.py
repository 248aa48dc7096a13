"""Weighted sums of each item's neighbours."""

from collections.abc import Sequence
from typing import TypeAlias

from treadle._core import Array, call
from treadle._typing import Axes, Operand, ShapeLike

__all__ = [
    "convolve", "convolve1d", "correlate", "correlate1d", "gaussian_filter", "gaussian_filter1d", "laplace", "prewitt",
    "sobel", "uniform_filter", "uniform_filter1d",
]  # fmt: skip

Modes: TypeAlias = str | Sequence[str]


def correlate(
    input: Operand,
    weights: Operand,
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: ShapeLike = 0,
    axes: Axes = None,
) -> Array:
    """The weighted sum of each item's neighbours. Complex weights are conjugated, and one of 0 leaves its item out."""
    return call("ndimage.correlate", input, weights, (mode, cval), origin, axes)


def convolve(
    input: Operand,
    weights: Operand,
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: ShapeLike = 0,
    axes: Axes = None,
) -> Array:
    """The weighted sum of each item's neighbours, with the weights reversed."""
    return call("ndimage.convolve", input, weights, (mode, cval), origin, axes)


def correlate1d(
    input: Operand, weights: Operand, axis: int = -1, *, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Array:
    """correlate() along one axis. As in SciPy, a weight of 0 here still multiplies its item."""
    return call("ndimage.correlate1d", input, weights, axis, (mode, cval), origin)


def convolve1d(
    input: Operand, weights: Operand, axis: int = -1, *, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Array:
    """convolve() along one axis. As in SciPy, a weight of 0 here still multiplies its item."""
    return call("ndimage.convolve1d", input, weights, axis, (mode, cval), origin)


def gaussian_filter(
    input: Operand,
    sigma: float | Sequence[float],
    order: ShapeLike = 0,
    *,
    mode: Modes = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    radius: ShapeLike | None = None,
    axes: Axes = None,
) -> Array:
    """A Gaussian blur, or its derivative of an order. Without a radius, the weights reach `truncate` deviations."""
    return call("ndimage.gaussian_filter", input, sigma, (mode, cval), order, truncate, radius, axes)


def gaussian_filter1d(
    input: Operand,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    radius: int | None = None,
) -> Array:
    """gaussian_filter() along one axis."""
    return gaussian_filter(input, sigma, order, mode=mode, cval=cval, truncate=truncate, radius=radius, axes=axis)


def uniform_filter(
    input: Operand,
    size: ShapeLike = 3,
    *,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: ShapeLike = 0,
    axes: Axes = None,
) -> Array:
    """The mean of a box around each item."""
    return call("ndimage.uniform_filter", input, size, (mode, cval), origin, axes)


def uniform_filter1d(
    input: Operand, size: int, axis: int = -1, *, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Array:
    """uniform_filter() along one axis."""
    return uniform_filter(input, size, mode=mode, cval=cval, origin=origin, axes=axis)


def sobel(input: Operand, axis: int = -1, *, mode: Modes = "reflect", cval: float = 0.0) -> Array:
    """The difference along an axis, smoothed by 1, 2, 1 along the others."""
    return call("ndimage.sobel", input, axis, (mode, cval))


def prewitt(input: Operand, axis: int = -1, *, mode: Modes = "reflect", cval: float = 0.0) -> Array:
    """The difference along an axis, smoothed by 1, 1, 1 along the others."""
    return call("ndimage.prewitt", input, axis, (mode, cval))


def laplace(input: Operand, *, mode: Modes = "reflect", cval: float = 0.0, axes: Axes = None) -> Array:
    """The sum of the second differences along the axes."""
    return call("ndimage.laplace", input, (mode, cval), axes)
