"""Dense and sparse linear algebra. Vectors of eigh and svd are computed but not compared, since their signs are open."""

from collections.abc import Callable
from typing import Any

import numpy as np
from inputs import Maker, Row, changed, normal, row
from portable import scipy_module

f32, f64 = np.float32, np.float64


def square(side: int, dtype: Any) -> Maker:
    return lambda rng, shrink: rng.standard_normal((max(int(side / shrink**0.5), 8),) * 2).astype(dtype)


def symmetric(a: Any) -> Any:
    return a + np.swapaxes(a, -1, -2)


def definite(a: Any) -> Any:
    side = a.shape[-1]
    return symmetric(a) + np.eye(side, dtype=a.dtype) * (4 * side**0.5 + 8)


def dense_rows(suffix: str, matrices: Maker) -> dict[str, Row]:
    regular = changed(matrices, definite)
    return {
        f"solve_{suffix}": row(
            lambda xp, a, b: xp.linalg.solve(a, b), regular, changed(matrices, lambda a: a[..., :1].copy())
        ),
        f"inv_{suffix}": row(lambda xp, a: xp.linalg.inv(a), regular),
        f"cholesky_{suffix}": row(lambda xp, a: xp.linalg.cholesky(a), regular),
        # CuPy takes these a matrix at a time, which would take it many seconds for the whole batch.
        f"qr_{suffix}": row(lambda xp, a: tuple(xp.linalg.qr(a)), changed(regular, lambda a: a[:2_003])),
        f"eigh_{suffix}": row(lambda xp, a: xp.linalg.eigh(a)[0], changed(matrices, symmetric)),
        f"svd_{suffix}": row(lambda xp, a: xp.linalg.svd(a)[1], matrices),
    }


def compressed(matrix: Any, rng: np.random.Generator) -> list[Any]:
    return [matrix.data, matrix.indices.astype("i4"), matrix.indptr.astype("i4"), rng.standard_normal(matrix.shape[0])]


def stencil(side: int, shift: float = 0) -> Callable[[np.random.Generator, int], list[Any]]:
    def make(rng: np.random.Generator, shrink: int) -> list[Any]:
        sparse = scipy_module(np, "sparse")
        line = sparse.diags_array([-1.0, 2 + shift, -1], offsets=[-1, 0, 1], shape=(int(side / shrink**0.5),) * 2)
        return compressed(sparse.kronsum(line, 1.3 * line, "csr"), rng)

    return make


def power_law(rng: np.random.Generator, shrink: int) -> list[Any]:
    """A few vertices have most of the edges, at either end."""
    vertices, edges = 1_000_003 // shrink, 12_000_000 // shrink
    names = rng.permutation(vertices)
    ends = [names[(vertices * rng.random(edges) ** 4).astype(int)] for _ in range(2)]
    return compressed(scipy_module(np, "sparse").csr_array((rng.random(edges), ends), (vertices, vertices)), rng)


def sparse_row(program: Callable[..., Any], inputs: Callable[[np.random.Generator, int], list[Any]]) -> Row:
    """The program takes sparse.linalg, the matrix and a vector."""

    def assemble(xp: Any, data: Any, indices: Any, indptr: Any, x: Any) -> list[Any]:
        matrix = scipy_module(xp, "sparse").csr_matrix((data, indices, indptr), (len(x), len(x)))
        return [scipy_module(xp, "sparse.linalg"), matrix, x]

    return Row(lambda xp, *arguments: program(*arguments), inputs, False, assemble=assemble)


def with_columns(rng: np.random.Generator, shrink: int) -> list[Any]:
    *matrix, x = stencil(701)(rng, shrink)
    return [*matrix, rng.standard_normal((len(x), 16))]


PROGRAMS = {
    **dense_rows("3x3", normal(100_003, 3, 3)),
    **dense_rows("8x8", normal(20_011, 8, 8)),
    **dense_rows("16x16_f64", normal(5_003, 16, 16, dtype=f64)),
    **dense_rows("32x32", normal(2_003, 32, 32)),
    **dense_rows("large", square(2_001, f32)),
    **dense_rows("large_f64", square(1_501, f64)),
    "solve_one_complex": row(
        lambda xp, a, b: xp.linalg.solve(a, b), *[normal(100, 100, dtype=np.complex128, along=None)] * 2
    ),
    "det_8x8": row(lambda xp, a: xp.linalg.det(a), normal(20_011, 8, 8)),
    "qr_tall": row(lambda xp, a: tuple(xp.linalg.qr(a)), normal(200_003, 24)),
    "lstsq_tall": row(
        lambda xp, a, b: xp.linalg.lstsq(a, b, rcond=None)[0],
        normal(100_003, 20, dtype=f64),
        normal(100_003, dtype=f64),
    ),
    "expm": row(lambda xp, a: scipy_module(xp, "linalg").expm(a), changed(square(701, f64), lambda a: a / 4)),
    "spmv_stencil": sparse_row(lambda _, a, x: a @ x, stencil(2_001)),
    "spmv_power_law": sparse_row(lambda _, a, x: a @ x, power_law),
    "spmm_16_columns": sparse_row(lambda _, a, x: a @ x, with_columns),
    "sparse_sum": sparse_row(lambda _, a, x: (a + a.T) @ x, stencil(701)),
    "cg_200_steps": sparse_row(lambda solvers, a, b: solvers.cg(a, b, rtol=1e-30, maxiter=200)[0], stencil(701)),
    "gmres_to_tolerance": sparse_row(lambda solvers, a, b: solvers.gmres(a, b, rtol=1e-9)[0], stencil(501, 0.05)),
    "eigsh_4": sparse_row(lambda solvers, a, _: solvers.eigsh(a, 4)[0], stencil(101)),
}
