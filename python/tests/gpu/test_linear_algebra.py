"""Linear algebra in more shapes than a device in software has time to compile, and with cuSOLVER where there is one."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg
from against_numpy import sample
from test_decompositions import (
    RECTANGLES,
    SQUARES,
    adjoint,
    assert_orthonormal,
    assert_within,
    check_eigh,
    check_qr,
    check_svd,
    hard_symmetric,
    wide,
)
from test_sparse import laplacian

import treadle as td

INEXACT = ["float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize(("shape", "dtype"), [*RECTANGLES, ((3000, 32, 32), "float32"), ((40, 64, 64), "complex128")])
def test_each_size_of_team(device, shape, dtype):
    check_qr(sample(shape, dtype) + 20 * np.eye(*shape[-2:], dtype=dtype), device)
    check_svd(sample(shape, dtype), device)


@pytest.mark.parametrize(("shape", "dtype"), [*SQUARES, ((3000, 32, 32), "float32"), ((40, 64, 64), "complex128")])
def test_each_size_of_team_for_eigenvalues(device, shape, dtype):
    a = sample(shape, dtype)
    check_eigh(a + adjoint(a), device)


@pytest.mark.parametrize("side", [3, 20, 200])
def test_repeated_zero_and_extreme_values(device, side):
    for a in hard_symmetric(side):
        # cuSOLVER's errors are relative to the norm, which for a matrix of ones is its side times its items.
        epsilons = 40 if side <= 64 else 20 * max(float(np.linalg.norm(wide(a), 2)) / (float(abs(a).max()) or 1), 4)
        check_eigh(a, device, epsilons)
        check_svd(a, device, epsilons=epsilons)


def test_sparse_solvers(device):
    a, b = laplacian(60), sample(3600, "float64")
    ours = td.sparse.csr_array(a, device=device)
    for solver in td.sparse.linalg.cg, td.sparse.linalg.gmres:
        x, info = solver(ours, b, rtol=1e-9)
        assert info == 0 and np.linalg.norm(a @ np.asarray(x) - b) < 1.1e-9 * np.linalg.norm(b)
    np.testing.assert_allclose(np.asarray(td.sparse.linalg.eigsh(ours)[0]), scipy.sparse.linalg.eigsh(a)[0], 1e-12)


@pytest.mark.parametrize("dtype", INEXACT)
def test_solves(device, dtype):
    a = (sample((2, 600, 600), dtype) + 100 * np.eye(600)[::-1]).astype(dtype)
    x = td.asarray(a, device=device)
    for b in sample(600, dtype), sample((2, 600, 5), dtype):
        assert_within(
            wide(td.linalg.solve(x, td.asarray(b, device=device))), np.linalg.solve(wide(a), wide(b)), dtype, 200
        )
    definite = a[0] @ adjoint(a[0])
    factor = td.linalg.cholesky(td.asarray(definite, device=device))
    assert_within(wide(factor), np.linalg.cholesky(wide(definite)), dtype)
    for trans in "NTC":
        ours = td.linalg.solve_triangular(factor, x[0], trans, lower=True)
        assert_within(wide(ours), scipy.linalg.solve_triangular(wide(factor), wide(a[0]), trans, lower=True), dtype)
    with pytest.raises(td.linalg.LinAlgError, match="not positive definite"):
        td.linalg.cholesky(td.asarray(definite - np.diag(np.arange(600) == 400).astype(dtype) * 1e6, device=device))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", [(2, 300, 200), (150, 400)])
def test_decompositions(device, shape, dtype):
    a = sample(shape, dtype)
    for mode in "reduced", "complete":
        q, r = map(wide, td.linalg.qr(td.asarray(a, device=device), mode))
        assert_within(q @ r, wide(a), dtype)
        assert_orthonormal(q, dtype)
        check_svd(a, device, full=mode == "complete")
    values = wide(td.linalg.svdvals(td.asarray(a, device=device)))
    assert_within(values[..., None], np.linalg.svdvals(wide(a))[..., None], dtype)
    square = a[..., :150, :150]
    check_eigh(square + adjoint(square), device)


@pytest.mark.parametrize("rank", [0, 1, 100])
def test_a_large_matrix_of_low_rank(device, rank):
    a = sample((300, 200), "float64")[:, :rank] @ sample((200, 200), "float64")[:rank]
    check_svd(a, device)
    assert td.linalg.lstsq(td.asarray(a, device=device), td.ones(300, device=device))[2].item() == rank


def test_a_compiled_function_replays_them(device):
    solve = td.compile(lambda x: td.linalg.solve(x, td.linalg.qr(x).Q))
    for seed in range(4):
        a = sample((200, 200), "float64", seed) + 60 * np.eye(200)
        assert_within(wide(solve(td.asarray(a, device=device))), np.linalg.solve(a, np.linalg.qr(a).Q), float, 400)
