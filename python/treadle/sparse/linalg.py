"""Iterative solvers. A matrix is a sparse array of Treadle's or SciPy's, or a dense one."""

from typing import Any

from treadle import _evaluation
from treadle._conversion import asarray
from treadle._core import Array, call_any
from treadle._typing import Operand
from treadle.sparse._base import SparseArray
from treadle.sparse._formats import csr_array
from treadle.sparse._pattern import Members

__all__ = ["cg", "eigsh", "gmres"]


def _refuse_options(caller: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise NotImplementedError(f"{caller}: Treadle lacks the option {name}")


def _rows(caller: str, matrix: Any, beside: object) -> Members:
    """Computed, so that no product gathers or converts the entries again."""
    if hasattr(matrix, "matvec") or callable(matrix):
        raise NotImplementedError(f"{caller}: Treadle takes a matrix, and no LinearOperator")
    if not isinstance(matrix, SparseArray):
        matrix = csr_array(matrix, device=beside.device if isinstance(beside, Array | SparseArray) else None)
    rows: Members = matrix._csr()
    _evaluation.eval(rows[0])
    return rows


def _solve(caller: str, A: Any, b: Any, x0: Any, M: Any, limits: tuple[Any, ...], restart: int | None) -> Any:
    rows = _rows(caller, A, b)

    def vector(x: Any) -> Array:
        items = x if isinstance(x, Array) else asarray(x, device=rows[0].device)
        return items[:, 0] if items.ndim == 2 and items.shape[1] == 1 else items

    if isinstance(x0, str):
        raise NotImplementedError(f"{caller}: Treadle lacks x0={x0!r}")
    inverse = None if M is None else _rows(caller, M, rows[0])
    return call_any("sparse.solve", rows, vector(b), None if x0 is None else vector(x0), *limits, inverse, restart)


def cg(
    A: Any,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: None = None,
) -> tuple[Array, int]:
    """Solves A @ x = b by conjugate gradients, for a Hermitian positive definite A. M approximates its inverse.

    Gives x, and 0 if norm(b - A @ x) came within atol or rtol * norm(b), or else maxiter.
    """
    _refuse_options("cg", callback=callback)
    solution: tuple[Array, int] = _solve("cg", A, b, x0, M, (rtol, atol, maxiter), None)
    return solution


def gmres(
    A: Any,
    b: Operand,
    x0: Operand | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: None = None,
    callback_type: None = None,
) -> tuple[Array, int]:
    """The same for any square A, by GMRES. maxiter counts cycles of `restart` steps, which are 20 by default."""
    _refuse_options("gmres", callback=callback, callback_type=callback_type)
    steps = 20 if restart is None else restart
    solution: tuple[Array, int] = _solve("gmres", A, b, x0, M, (rtol, atol, maxiter), steps)
    return solution


def eigsh(
    A: Any,
    k: int = 6,
    M: None = None,
    sigma: None = None,
    which: str = "LM",
    v0: Operand | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
) -> tuple[Array, Array] | Array:
    """k eigenvalues of a Hermitian matrix, ascending, and their vectors, by the Lanczos method.

    They are the largest or smallest in magnitude if `which` is "LM" or "SM", and in value if it is "LA" or "SA".
    Without the vectors, the most extreme comes last, as in SciPy.
    """
    _refuse_options("eigsh", M=M, sigma=sigma)
    rows = _rows("eigsh", A, v0)
    start = None if v0 is None else asarray(v0, device=rows[0].device)
    result: tuple[Array, Array] = call_any(
        "sparse.eigsh", rows, k, which, start, ncv, maxiter, tol, return_eigenvectors
    )
    return result if return_eigenvectors else result[0]
