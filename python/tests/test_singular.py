"""Matrices that are exactly singular, and those that are only near it."""

import numpy as np
import pytest
import scipy.linalg

import treadle as td

INEXACT = ["float32", "float64", "complex64", "complex128"]


def whole(rng, shape, dtype, most):
    parts = rng.integers(-most, most + 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def singular(rng, count, side, dtype, most=3):
    """Products of factors that are one too narrow."""
    return whole(rng, (count, side, side - 1), dtype, most) @ whole(rng, (count, side - 1, side), dtype, most)


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("side", [2, 3, 4])
def test_a_determinant_is_zero_just_where_it_is_exactly(device, dtype, side):
    rng = np.random.default_rng(side)
    a = np.concatenate([singular(rng, 100, side, dtype), whole(rng, (100, side, side), dtype, 5)])
    # These are so small that NumPy's f64 is within rounding of the whole number.
    exact = np.round(np.linalg.det(a.astype(complex)))
    assert 100 <= np.count_nonzero(exact == 0) < 150
    ours = np.asarray(td.linalg.det(td.asarray(a, device=device)))
    np.testing.assert_allclose(ours, exact, 1e-3, 0)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_each_singular_matrix_is_refused(device, dtype):
    rng = np.random.default_rng(0)
    for a in np.array([[1, 1], [3, 3]], dtype), *singular(rng, 15, 2, dtype, 9), *singular(rng, 15, 3, dtype):
        x = td.asarray(a, device=device)
        with pytest.raises(td.linalg.LinAlgError, match="inv: the matrix is singular"):
            td.linalg.inv(x)
        with pytest.raises(td.linalg.LinAlgError, match="solve: the matrix is singular"):
            td.linalg.solve(x, x[0])
        with pytest.raises(td.linalg.LinAlgError, match="not positive definite"):
            td.linalg.cholesky(td.asarray(a @ a.conj().T, device=device))


def test_all_that_rests_on_lu_sees_the_singular_matrix_of_a_batch(device):
    a = td.asarray(np.array([np.eye(3), np.arange(1, 10).reshape(3, 3), np.eye(3)], np.float32), device=device)
    with pytest.raises(td.linalg.LinAlgError, match="matrix 1 of the batch is singular"):
        td.linalg.matrix_power(a, -1)
    assert [part.tolist() for part in td.linalg.slogdet(a)] == [[1, 0, 1], [0, -np.inf, 0]]
    assert td.linalg.cond(a, 1).tolist() == [1, np.inf, 1]


@pytest.mark.parametrize(("side", "dtype"), [(9, "float32"), (40, "float64"), (128, "float64")])
def test_larger_singular_matrices_are_found(device, side, dtype):
    a = singular(np.random.default_rng(1), 2, side, dtype, 1)
    a[1] += side * np.eye(side)
    assert abs(td.linalg.slogdet(td.asarray(a, device=device)).sign).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_repeated_line_of_any_floats_is_singular(device, dtype):
    rng = np.random.default_rng(2)
    a = (rng.normal(size=(40, 4, 4)) * 10.0 ** rng.integers(-6, 6, (40, 1, 4))).astype(dtype)
    a[:20, 3], a[20:, :, 1] = a[:20, 0] / 8, -a[20:, :, 2]
    assert not np.asarray(td.linalg.det(td.asarray(a, device=device))).any()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_matrix_one_rounding_from_singular_is_solved(device, dtype):
    step = np.finfo(dtype).eps
    a = td.asarray(np.array([[1, 1], [1, 1 + step]], dtype), device=device)
    np.testing.assert_allclose(np.asarray(td.linalg.inv(a)), np.array([[1, -1], [-1, 1]]) / step, 1e-6)
    np.testing.assert_allclose(np.asarray(td.linalg.cholesky(a)), [[1, 0], [1, step**0.5]], 1e-6)
    assert td.linalg.det(a).item() == step


def test_a_determinant_that_one_prime_divides_is_not_zero(device):
    # The exact test works modulo these. The last pivot is 2^-29 of its column, so it is examined.
    for prime in 2147483629, 2147483549:
        a = np.array([[2, 0, 2.0**60], [0, 1, 0], [0, 0, prime]])
        assert td.linalg.det(td.asarray(a, device=device)).item() == 2 * prime


def test_an_ill_conditioned_system_has_a_small_residual(device):
    a, b = scipy.linalg.hilbert(13), np.ones(13)
    x = np.asarray(td.linalg.solve(td.asarray(a, device=device), td.asarray(b, device=device)))
    assert np.linalg.norm(a @ x - b) < 1e-15 * np.linalg.norm(x)


def test_f32_that_loses_a_pivot_is_solved_as_numpy_solves_it(device):
    a = np.array([[4097, 4096], [4098, 4097]], np.float32)
    np.testing.assert_allclose(np.asarray(td.linalg.inv(td.asarray(a, device=device))), np.linalg.inv(a), 1e-6)
    spd = np.array([[4096**2 - 1, 4096], [4096, 1 + 2**-23]], np.float32)
    np.testing.assert_allclose(np.asarray(td.linalg.cholesky(td.asarray(spd, device=device))), np.linalg.cholesky(spd))


def test_infinity_and_nan_are_not_singular(device):
    a = np.array([[[np.inf, np.inf], [np.inf, np.inf]], [[np.nan, np.nan], [1, 1]]], np.float32)
    assert np.isnan(np.asarray(td.linalg.inv(td.asarray(a, device=device)))).all()
    assert np.isnan(np.asarray(td.linalg.det(td.asarray(a, device=device)))).all()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_large_matrix_with_a_repeated_column_is_singular(device, dtype):
    for side in [129] if device == "interpreter" else [129, 300]:
        a = np.random.default_rng(0).integers(-3, 4, (side, side)).astype(dtype)
        a[:, 1] = a[:, 0]
        x = td.asarray(a, device=device)
        with pytest.raises(td.linalg.LinAlgError, match="inv: the matrix is singular"):
            td.linalg.inv(x)
        assert td.linalg.det(x).item() == 0


def test_large_singular_matrices_are_told_from_nearly_singular_ones(device):
    rng = np.random.default_rng(3)
    a = whole(rng, (3, 130, 130), "float64", 3)
    a[:, :3, 0] = 0  # The exact elimination must exchange rows.
    a[:2, 0] = a[:2, 1] + 3 * a[:2, 2]
    a[1, 0, -1] += 2.0**-30
    sign = td.linalg.slogdet(td.asarray(a, device=device)).sign
    assert abs(sign).tolist() == [0, 1, 1]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(("side", "place"), [(2, 0), (3, 0), (3, 1), (70, 20)])
def test_nan_on_the_diagonal_spoils_only_its_own_matrix(device, dtype, side, place):
    a = np.array([np.eye(side)] * 2, dtype)
    a[0, place, place] = np.nan
    x = td.asarray(a, device=device)
    np.testing.assert_array_equal(np.asarray(td.linalg.det(x)), [np.nan, 1])
    np.testing.assert_array_equal(np.asarray(td.linalg.slogdet(x).logabsdet), [np.nan, 0])
    inverse = np.asarray(td.linalg.inv(x))
    assert np.isnan(inverse[0, place, place])
    np.testing.assert_array_equal(inverse[1], a[1])


@pytest.mark.parametrize("side", [3, 70])
def test_infinity_on_the_diagonal_gives_an_infinite_determinant(device, side):
    a = np.eye(side, dtype=np.float32)
    a[1, 1] = -np.inf
    x = td.asarray(a, device=device)
    assert td.linalg.det(x).item() == -np.inf
    assert [part.item() for part in td.linalg.slogdet(x)] == [-1, np.inf]
    np.testing.assert_array_equal(np.asarray(td.linalg.inv(x)), np.diag(1 / np.diag(a)))
