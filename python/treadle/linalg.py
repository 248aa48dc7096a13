"""Linear algebra on the last two axes: the array API standard's extension, with more of NumPy's and SciPy's.

All of it runs on the array's device, except that eig and eigvals come from LAPACK on the host and count as fallbacks.
A function that can raise LinAlgError waits until it knows.
"""

from typing import NamedTuple

from numpy.linalg import LinAlgError

from treadle._conversion import asarray
from treadle._core import Array, call, call_many
from treadle._creation import arange
from treadle._generated import linalg as _generated
from treadle._generated.arrays import cross, matrix_transpose
from treadle._generated.linalg import *
from treadle._products import matmul, tensordot, vecdot
from treadle._typing import DTypeLike, Operand

__all__ = [
    "LinAlgError", "cond", "cross", "diagonal", "eig", "eigh", "eigvalsh", "lu", "matmul", "matrix_norm",
    "matrix_power", "matrix_rank", "matrix_transpose", "outer", "pinv", "qr", "slogdet", "solve_triangular", "svd",
    "tensordot", "trace", "vecdot",
]  # fmt: skip
__all__ += _generated.__all__


class EigResult(NamedTuple):
    """Each column of eigenvectors goes with one of eigenvalues."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """Q has orthonormal columns, and R is upper triangular."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """The determinant is sign * exp(logabsdet)."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """S is descending."""

    U: Array
    S: Array
    Vh: Array


def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """A diagonal of each matrix."""
    return call("diagonal", x, offset, -2, -1)


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix."""
    return call("trace", x, offset, -2, -1, dtype)


def outer(x1: Operand, x2: Operand, /) -> Array:
    """The product of each item of one vector with each of another."""
    x1, x2 = asarray(x1), asarray(x2)
    if (x1.ndim, x2.ndim) != (1, 1):
        raise ValueError(f"outer: takes two vectors, not the shapes {x1.shape} and {x2.shape}")
    return call("outer", x1, x2)


def matrix_power(x: Operand, n: int, /) -> Array:
    """The product of n copies, or of -n inverses. As in NumPy, the first power is x itself."""
    power = call("linalg.matrix_power", x, n)
    return x if n == 1 and isinstance(x, Array) else power


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> Array:
    """The norm "fro" or "nuc", or of the order 1, 2, inf or their negatives."""
    return call("linalg.matrix_norm", x, keepdims, "fro" if ord is None else ord)


def lu(a: Operand, permute_l: bool = False, *, p_indices: bool = False) -> tuple[Array, ...]:
    """P, L and U for which a = P @ L @ U. With p_indices a = L[P] @ U, and permute_l gives P @ L and U."""
    rows, lower, upper = call_many("linalg.lu", a)
    if permute_l:
        return call("take_along_axis", lower, rows[..., None], -2), upper
    if p_indices:
        return rows, lower, upper
    chosen = rows[..., None] == arange(rows.shape[-1], device=rows.device)
    return asarray(chosen, lower.real.dtype), lower, upper


def slogdet(x: Operand, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its size."""
    return SlogdetResult(*call_many("linalg.slogdet", x))


def solve_triangular(
    a: Operand, b: Operand, trans: int | str = 0, lower: bool = False, unit_diagonal: bool = False
) -> Array:
    """solve(), reading one triangle. With trans "T" or "C" it solves with the transpose or the conjugate one."""
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans is 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    if trans not in (0, "N"):
        a, lower = matrix_transpose(a if trans in (1, "T") else call("conj", a)), not lower
    return call("linalg.solve_triangular", a, b, lower, unit_diagonal)


def qr(x: Operand, /, mode: str = "reduced", *, pivoting: bool = False) -> QRResult | Array | tuple[Array, ...]:
    """Q and R for which x = Q @ R. Q is square if mode is "complete", and "r" gives R alone.

    With pivoting, as in SciPy, they are followed by the order P of the columns, and x[:, P] = Q @ R.
    """
    if pivoting:
        return call_many("linalg.pivoted_qr", x, mode)[mode == "r" :]
    result = QRResult(*call_many("linalg.qr", x, mode))
    return result.R if mode == "r" else result


def svd(x: Operand, /, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | Array:
    """U, S and Vh for which x = U @ diag(S) @ Vh, or without compute_uv S alone."""
    return SVDResult(*call_many("linalg.svd", x, full_matrices)) if compute_uv else call("linalg.svdvals", x)


def _is_upper(triangle: str) -> bool:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO is 'L' or 'U', not {triangle!r}")
    return triangle.upper() == "U"


def eigh(x: Operand, /, UPLO: str = "L") -> EigResult:
    """The eigenvalues, ascending, and eigenvectors of a Hermitian matrix, from one triangle."""
    return EigResult(*call_many("linalg.eigh", x, _is_upper(UPLO)))


def eigvalsh(x: Operand, /, UPLO: str = "L") -> Array:
    """The eigenvalues of eigh()."""
    return call("linalg.eigvalsh", x, _is_upper(UPLO))


def eig(x: Operand, /) -> EigResult:
    """The eigenvalues and right eigenvectors. They are complex whatever x is."""
    return EigResult(*call_many("linalg.eig", x))


def pinv(x: Operand, /, rcond: Operand | None = None, *, rtol: Operand | None = None) -> Array:
    """The pseudo-inverse. Singular values up to rtol, or rcond, times the largest count as 0."""
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: takes rcond or rtol, not both")
    return call("linalg.pinv", x, rcond if rtol is None else rtol)


def matrix_rank(x: Operand, /, tol: Operand | None = None, *, rtol: Operand | None = None) -> Array:
    """How many singular values are above tol, or above rtol times the largest."""
    return call("linalg.matrix_rank", x, rtol, tol)


def cond(x: Operand, p: float | str | None = None) -> Array:
    """The condition number, in the matrix_norm() of order p. The default is 2."""
    return call("linalg.cond", x, 2 if p is None else p)
