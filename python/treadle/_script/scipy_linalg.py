"""treadle.linalg with the names, defaults and results of scipy.linalg. Any other option runs in SciPy."""

import functools
from collections.abc import Callable
from typing import Any

import numpy

from treadle import isfinite, linalg
from treadle._conversion import asarray
from treadle._core import Array
from treadle._typing import Operand
from treadle.linalg import expm

__all__ = [
    "cholesky", "eigh", "eigvalsh", "expm", "inv", "lu", "norm", "pinv", "qr", "solve", "solve_triangular", "svd",
    "svdvals",
]  # fmt: skip


def _matrices(a: Operand) -> Array:
    """SciPy has types of its own for the results of narrower items, and by default refuses what is not finite."""
    items = asarray(a)
    if items.dtype.name not in ("int32", "int64", "float32", "float64", "complex64", "complex128"):
        raise TypeError(f"SciPy decomposes {items.dtype} in its own way")
    if not isfinite(items).all():
        raise ValueError("SciPy has its own error for an infinity or a NaN")
    return items


def _checking(function: Callable[..., Any], *operands: str) -> Callable[..., Any]:
    """For a function whose first parameters, which have these names, are arrays."""

    @functools.wraps(function)
    def checked(*args: Any, **options: Any) -> Any:
        named = {name: _matrices(x) if name in operands else x for name, x in options.items()}
        return function(*map(_matrices, args[: len(operands)]), *args[len(operands) :], **named)

    return checked


inv, lu, norm, svdvals = (_checking(one, "a") for one in (linalg.inv, linalg.lu, linalg.norm, linalg.svdvals))
solve, solve_triangular = (_checking(one, "a", "b") for one in (linalg.solve, linalg.solve_triangular))


def cholesky(a: Operand, lower: bool = False) -> Array:
    return linalg.cholesky(_matrices(a), upper=not lower)


def eigh(a: Operand, *, lower: bool = True, eigvals_only: bool = False) -> Any:
    return eigvalsh(a, lower=lower) if eigvals_only else tuple(linalg.eigh(_matrices(a), "L" if lower else "U"))


def eigvalsh(a: Operand, *, lower: bool = True) -> Array:
    return linalg.eigvalsh(_matrices(a), "L" if lower else "U")


def pinv(a: Operand, *, rtol: float | None = None) -> Array:
    items = _matrices(a)
    epsilon = numpy.finfo(items.dtype.name if items.dtype.kind in "fc" else float).eps
    return linalg.pinv(items, rtol=max(items.shape[-2:]) * float(epsilon) if rtol is None else rtol)


def qr(a: Operand, *, mode: str = "full", pivoting: bool = False) -> tuple[Array, ...]:
    if mode not in ("full", "economic"):
        raise ValueError(f"SciPy's mode {mode!r} has no counterpart")
    return tuple(linalg.qr(_matrices(a), "complete" if mode == "full" else "reduced", pivoting=pivoting))


def svd(a: Operand, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    return tuple(linalg.svd(_matrices(a), full_matrices)) if compute_uv else svdvals(a)
