"""Factorisations, solves and norms, against NumPy and SciPy."""

import numpy as np
import pytest
import scipy.linalg
from against_numpy import assert_same, sample

import treadle as td

INEXACT = ["float32", "float64", "complex64", "complex128"]
SQUARES = [(0, 0), (0, 3, 3), (1, 1), (5, 2, 3, 3), (2, 37, 37)]
RECTANGLES = [(0, 3), (3, 0), (1, 1), (2, 7, 3), (3, 7), (23, 19)]


@pytest.fixture
def lapack():
    td.set_strict(False)


@pytest.fixture(params=[True, False], ids=["vendor", "own"])
def either_product(request):
    former = td.set_vendor_libraries(request.param)
    yield
    td.set_vendor_libraries(former)


def on(x, device="interpreter"):
    return td.asarray(x, device=device)


def adjoint(x):
    return np.conj(x).mT


def regular(shape, dtype="float32"):
    """Well conditioned, and in need of pivoting."""
    return (sample(shape, dtype) + 3 * shape[-1] ** 0.5 * np.eye(shape[-1])[::-1]).astype(dtype)


def definite(shape, dtype="float32"):
    return regular(shape, dtype) @ adjoint(regular(shape, dtype))


def assert_near(ours, theirs, ulps=200):
    """Relative to the largest item."""
    for got, wanted in zip(ours, theirs, strict=True) if isinstance(theirs, tuple) else [(ours, theirs)]:
        wanted = np.asarray(wanted)
        scale = np.max(np.abs(wanted[np.isfinite(wanted)]), initial=0)
        assert_same(got, wanted, 0, ulps * np.finfo(wanted.dtype).eps * scale if wanted.dtype.kind in "fc" else 0)


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", SQUARES)
def test_what_rests_on_lu_and_cholesky(shape, dtype):
    a, spd = regular(shape, dtype), definite(shape, dtype)
    for b in sample(shape[-1], dtype), sample((3, *[1] * (len(shape) - 2), shape[-1], 2), dtype):
        assert_near(td.linalg.solve(on(a), on(b)), np.linalg.solve(a, b))
    assert_near(td.linalg.inv(on(a).mT), np.linalg.inv(a.mT))
    assert_near(td.linalg.det(on(a / 16)), np.linalg.det(a / 16))
    assert_near(td.linalg.slogdet(on(a)), np.linalg.slogdet(a))
    assert_near(td.linalg.matrix_power(on(a), -2), np.linalg.matrix_power(a, -2))
    assert_near(td.linalg.cholesky(on(np.tril(spd))), np.linalg.cholesky(spd))
    assert_near(td.linalg.cholesky(on(np.triu(spd)), upper=True), np.linalg.cholesky(spd, upper=True))


def test_matrices_of_several_blocks(device, either_product):
    a, spd, b = regular((293, 293)), definite((293, 293)), sample((293, 20))
    assert_near(td.linalg.solve(on(a, device), on(b, device)), np.linalg.solve(a, b))
    assert_near(td.linalg.cholesky(on(spd, device)), np.linalg.cholesky(spd))


def test_complex_matrices_of_several_blocks(either_product):
    spd = definite((2, 270, 270), "complex128")
    assert_near(td.linalg.cholesky(on(spd, "cpu")), np.linalg.cholesky(spd))


def test_a_batch_of_small_matrices(device):
    a = regular((301, 3, 3), "complex64")
    assert_near(td.linalg.inv(on(a, device)), np.linalg.inv(a))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 7, 3), (3, 7), (41, 19), (19, 41)])
def test_lu_chooses_the_pivots_that_scipy_does(shape, dtype):
    a = sample(shape, dtype)
    assert_near(td.linalg.lu(on(a), permute_l=True), tuple(scipy.linalg.lu(a, permute_l=True)))
    for options in {}, {"p_indices": True}:
        np.testing.assert_array_equal(np.asarray(td.linalg.lu(on(a), **options)[0]), scipy.linalg.lu(a, **options)[0])


@pytest.mark.parametrize(("rows", "dtype"), [(70, "c16"), (600, "c8"), (1100, "f8"), (2100, "f4"), (4200, "f4")])
def test_lu_of_tall_matrices_in_and_out_of_registers(rows, dtype):
    a = sample((2, rows, 20), dtype)
    assert_near(td.linalg.lu(on(a), permute_l=True), tuple(scipy.linalg.lu(a, permute_l=True)))


@pytest.mark.parametrize("trans", ["N", "T", 2])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("unit", [False, True])
def test_a_triangular_solve_reads_only_its_triangle(trans, lower, unit):
    a, b = sample((19, 19), "complex128") / 8 + np.eye(19), sample((19, 2), "complex128")
    spoilt = np.where((np.tri(19, k=-unit) if lower else np.tri(19, k=-unit).T) == 1, a, np.nan)
    ours = td.linalg.solve_triangular(on(spoilt), on(b), trans, lower, unit)
    assert_near(ours, scipy.linalg.solve_triangular(a, b, trans, lower, unit))


@pytest.mark.parametrize(("dtype", "lower", "unit"), [("float32", False, False), ("complex64", True, True)])
def test_a_large_triangle_with_few_right_sides(device, dtype, lower, unit):
    a, b = sample((301, 301), dtype) / 512 + np.eye(301, dtype=dtype), sample((301, 2), dtype)
    spoilt = np.where((np.tri(301, k=-unit) if lower else np.tri(301, k=-unit).T) == 1, a, np.nan)
    ours = td.linalg.solve_triangular(on(spoilt, device), on(b, device), "N", lower, unit)
    assert_near(ours, scipy.linalg.solve_triangular(a, b, "N", lower, unit))


def test_a_singular_or_indefinite_matrix_is_an_error(device):
    a = on(np.array([[[2, 0], [0, 2]], [[1, 2], [2, 4]]], np.float32), device)
    with pytest.raises(td.linalg.LinAlgError, match="inv: matrix 1 of the batch is singular"):
        td.linalg.inv(a)
    with pytest.raises(td.linalg.LinAlgError, match="solve: the matrix is singular"):
        td.linalg.solve(a[1], a[0])
    with pytest.raises(td.linalg.LinAlgError, match="singular"):
        td.linalg.solve_triangular(a[0, ::-1], a[0])
    with pytest.raises(td.linalg.LinAlgError, match="not positive definite"):
        td.linalg.cholesky(a - 1)
    assert td.linalg.det(a).tolist() == [4, 0]
    assert [part.item() for part in td.linalg.slogdet(a[1])] == [0, -np.inf]


def test_a_determinant_survives_a_product_that_overflows():
    a = np.diag(np.array([1e30, 1e30, 1e-30, -1e-30], np.float32))
    assert td.linalg.det(on(a)).item() == pytest.approx(-1, rel=1e-4)


def test_integers_become_floats_and_nan_spreads():
    a = np.array([[1, 2], [3, 5]])
    assert_near(td.linalg.inv(on(a)), np.linalg.inv(a))
    assert np.isnan(np.asarray(td.linalg.solve(on([[np.nan, 1], [1, 1]]), on([1.0, 1.0])))).all()


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", RECTANGLES)
def test_qr_and_singular_values(shape, dtype):
    a = sample(shape, dtype)
    for mode in "reduced", "complete", "r":
        assert_near(td.linalg.qr(on(a), mode), np.linalg.qr(a, mode))
    for full in True, False:
        u, s, vh = map(np.asarray, td.linalg.svd(on(a), full))
        assert [x.shape for x in (u, s, vh)] == [x.shape for x in np.linalg.svd(a, full)]
        assert_near(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], a)
        assert np.allclose(adjoint(u) @ u, np.eye(u.shape[-1]), atol=1e-5)
    assert_near(td.linalg.svdvals(on(a)), np.linalg.svdvals(a))
    assert_near(td.linalg.pinv(on(a)), np.linalg.pinv(a))


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("shape", SQUARES)
def test_eigenvalues(lapack, shape, dtype):
    a, spd = sample(shape, dtype), definite(shape, dtype)
    values, vectors = map(np.asarray, td.linalg.eig(on(a)))
    assert_near(a @ vectors, vectors * values[..., None, :])
    assert_near(np.sort(np.abs(np.asarray(td.linalg.eigvals(on(a))))), np.sort(np.abs(np.linalg.eigvals(a))), 2000)
    values, vectors = map(np.asarray, td.linalg.eigh(on(np.triu(spd)), "U"))
    assert_near(spd @ vectors, vectors * values[..., None, :])
    assert_near(td.linalg.eigvalsh(on(np.tril(spd))), np.linalg.eigvalsh(spd))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_least_squares_and_rank(dtype):
    tall = sample((11, 3), dtype)
    for a in tall, tall.T, tall[:, [0, 1, 1]]:
        assert td.linalg.matrix_rank(on(a)).item() == np.linalg.matrix_rank(a)
        assert td.linalg.matrix_rank(on(a), 3).item() == np.linalg.matrix_rank(a, 3)
        for b in sample(len(a), dtype, 1), sample((len(a), 2), dtype, 1):
            x, residuals, rank, s = np.linalg.lstsq(a, b)
            assert_near(td.linalg.lstsq(on(a), on(b)), (x, residuals, np.int64(rank), s))


def test_the_default_cutoff_keeps_a_short_column(device):
    x = np.arange(10_000, dtype=np.float32)
    a, b = np.stack([np.ones_like(x), x], 1), 2020 + 2020 * x
    solution, _, rank, _ = td.linalg.lstsq(on(a, device), on(b, device))
    assert rank.item() == 2
    assert_same(solution, np.linalg.lstsq(a, b)[0])
    assert_near(td.linalg.pinv(on(a, device)), np.linalg.pinv(a))
    assert td.linalg.matrix_rank(on(a, device)).item() == np.linalg.matrix_rank(a)


def test_the_default_cutoff_tells_badly_scaled_data_from_rounding():
    design = np.stack([np.full(1000, 1e-14), np.linspace(-1, 1, 1000)], 1)
    assert_near(td.linalg.pinv(on(design, "cpu")) @ on(np.ones(1000), "cpu"), np.array([1e14, 0]), 1e9)
    assert_near(td.linalg.pinv(on(np.ones((300, 300)), "cpu")), np.full((300, 300), 1 / 300**2), 4 * 300)


@pytest.mark.parametrize("order", [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf])
def test_matrix_norms_and_condition(order):
    a = regular((2, 5, 5), "complex64")
    assert_near(td.linalg.norm(on(a), order, (2, 0), True), np.linalg.norm(a, order, (2, 0), True))
    assert_near(td.linalg.cond(on(a), order), np.linalg.cond(a, order))
    assert td.linalg.cond(on(np.zeros((2, 2))), order).item() == np.inf


@pytest.mark.parametrize("order", [0, 1, 2, 3, -1, 0.5, np.inf, -np.inf])
@pytest.mark.parametrize("dtype", ["int16", "float32", "complex128"])
def test_vector_norms(order, dtype):
    a = sample((3, 5, 7), dtype) * 2 + 1
    for axis in None, 1, (0, 2):
        assert_near(td.linalg.vector_norm(on(a), axis=axis, ord=order), np.linalg.vector_norm(a, axis=axis, ord=order))


def test_symmetry_and_bandwidth():
    z = sample((5, 5), "complex128")
    for a in z, z + z.T, z + adjoint(z), z + z.T + 1e-9 * z, np.triu(np.tril(z, 2), -1), np.zeros((0, 0)):
        assert tuple(map(int, td.linalg.bandwidth(on(a)))) == scipy.linalg.bandwidth(a)
        for options in {}, {"atol": 1e-6}, {"rtol": 1e-6}:
            assert bool(td.linalg.issymmetric(on(a), **options)) == scipy.linalg.issymmetric(a, **options)
            assert bool(td.linalg.ishermitian(on(a), **options)) == scipy.linalg.ishermitian(a, **options)


def test_eig_is_a_fallback_unless_the_array_is_on_the_cpu(device):
    a = on(regular((3, 3)), device)
    if a.device != "cpu":
        with pytest.raises(td.UnsupportedError, match="eig runs in LAPACK"):
            td.linalg.eig(a)
    td.set_strict(False)
    before = td.counters()["fallbacks"]
    assert td.linalg.eigvals(a).device == a.device
    assert td.counters()["fallbacks"] == before + (a.device != "cpu")


def test_what_cannot_be_done_is_named(lapack):
    a = on(regular((3, 3)))
    for wrong, error, words in [
        (lambda: td.linalg.inv(a[:2]), td.linalg.LinAlgError, r"square matrices, not the shape \(2, 3\)"),
        (lambda: td.linalg.solve(a, a[:2]), ValueError, "do not align"),
        (lambda: td.linalg.svd(a / 0), td.linalg.LinAlgError, "infinity or NaN"),
        (lambda: td.linalg.qr(a, "raw"), ValueError, "raw"),
        (lambda: td.linalg.norm(a, 3), ValueError, "order"),
        (lambda: np.linalg.svd(a, hermitian=True), TypeError, "hermitian"),
    ]:
        with pytest.raises(error, match=words):
            wrong()
    former = td.set_vendor_libraries(False)
    with pytest.raises(td.UnsupportedError, match="eig: needs LAPACK"):
        td.linalg.eig(a)
    td.set_vendor_libraries(former)
