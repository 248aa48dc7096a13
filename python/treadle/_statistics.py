"""Weighted means, covariance, interpolation and polynomials, whose coefficients start with the highest power's."""

from typing import Literal, NamedTuple

from treadle._core import Array, call, call_many
from treadle._typing import Axes, DTypeLike, Operand

__all__ = ["average", "corrcoef", "cov", "interp", "mode", "polyder", "polyfit", "polyint", "polyval"]


def average(
    a: Operand, axis: Axes = None, weights: Operand | None = None, returned: bool = False, *, keepdims: bool = False
) -> Array | tuple[Array, ...]:
    """The weighted mean, and with `returned` also the sum of the weights."""
    both = call_many("average", a, axis, weights, keepdims)
    return both if returned else both[0]


def cov(
    m: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Operand | None = None,
    aweights: Operand | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariances of the rows, or columns, computed in `dtype` or else in the default float.

    fweights says how often each observation was made, and aweights how much it counts.
    """
    return call("cov_as", m, y, rowvar, int(not bias) if ddof is None else ddof, fweights, aweights, dtype)


def corrcoef(
    x: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    *,
    fweights: Operand | None = None,
    aweights: Operand | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """Pearson's correlations of the rows, or columns, with weights and a dtype as in cov()."""
    return call("corrcoef_as", x, y, rowvar, 0, fweights, aweights, dtype)


def interp(
    x: Operand,
    xp: Operand,
    fp: Operand,
    left: Operand | None = None,
    right: Operand | None = None,
    period: float | None = None,
    *,
    method: Literal["linear", "nearest", "previous", "next"] = "linear",
    extrapolate: bool = False,
) -> Array:
    """The line through the points (xp, fp), with xp ascending, at each x. Another method takes a neighbour's value.

    With `extrapolate`, the first and the last line go on beyond the points.
    """
    return call("interpolate", x, xp, fp, left, right, period, method, extrapolate)


class ModeResult(NamedTuple):
    mode: Array
    count: Array  # type: ignore[assignment]


def mode(a: Operand, axis: int | None = 0, *, keepdims: bool = False) -> ModeResult:
    """The most common item along an axis, the least among ties, and how often it occurs."""
    return ModeResult(*call_many("mode", a, axis, keepdims))


def polyval(p: Operand, x: Operand) -> Array:
    """The polynomial's value at each x."""
    return call("polyval", p, x)


def polyder(p: Operand, m: int = 1) -> Array:
    """The polynomial's derivative of order m. As in NumPy, that of order 0 is p itself."""
    result = call("polyder", p, m)
    return p if m == 0 and isinstance(p, Array) else result


def polyint(p: Operand, m: int = 1, k: Operand | None = None) -> Array:
    """The polynomial's integral of order m, with the constants k. That of order 0 is p itself."""
    result = call("polyint", p, m, 0 if k is None else k)
    return p if m == 0 and isinstance(p, Array) else result


def polyfit(x: Operand, y: Operand, deg: int, rcond: float | None = None, *, w: Operand | None = None) -> Array:
    """The least-squares polynomial through y, or each of its columns. It is solved on the host, as a fallback."""
    return call("polyfit", x, y, deg, rcond, w)
