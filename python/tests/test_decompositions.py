"""QR, eigenvalues, singular values and the exponential, judged by their residuals and against NumPy and SciPy.

The shapes reach each way of sharing out the work: a thread, part of a subgroup or a workgroup for each matrix, in
workgroup memory or in a buffer, and the algorithms for large matrices.
"""

import numpy as np
import pytest
import scipy.linalg
from against_numpy import sample

import treadle as td

TINY, LANES, WORKGROUP = ((5, 3, 3), "float32"), ((7, 7, 7), "complex64"), ((2, 21, 21), "float64")
SQUARES = [TINY, LANES, WORKGROUP, ((70, 70), "complex64")]
RECTANGLES = [TINY, LANES, ((3, 9, 20), "float64"), ((2, 300, 37), "complex64")]


@pytest.fixture(autouse=True)
def own_kernels():
    former = td.set_vendor_libraries(False)
    yield
    td.set_vendor_libraries(former)


def adjoint(x):
    return np.conj(x).mT


def wide(x):
    return np.asarray(x).astype(np.result_type(x.dtype, float))


def assert_within(ours, theirs, dtype, epsilons=40):
    """Relative to the largest item of each matrix."""
    assert ours.shape == theirs.shape
    scale = np.max(abs(theirs), axis=tuple(range(theirs.ndim))[-2:], keepdims=True)
    assert (abs(ours - theirs) <= epsilons * np.finfo(dtype).eps * scale).all()


def assert_orthonormal(q, dtype, epsilons=40):
    gram = adjoint(q) @ q
    assert_within(gram, np.broadcast_to(np.eye(q.shape[-1]), gram.shape), dtype, epsilons)


def check_qr(a, device):
    for ours, theirs in zip(td.linalg.qr(td.asarray(a, device=device)), np.linalg.qr(wide(a)), strict=True):
        assert_within(wide(ours), theirs, a.dtype, 400)


def check_eigh(a, device, epsilons=40):
    values, vectors = map(wide, td.linalg.eigh(td.asarray(np.tril(a), device=device)))
    assert_within(values[..., None], np.linalg.eigvalsh(wide(a))[..., None], a.dtype)
    assert_within(vectors * values[..., None, :] @ adjoint(vectors), wide(a), a.dtype, epsilons)
    assert_orthonormal(vectors, a.dtype, epsilons)


def check_svd(a, device, full=False, epsilons=40):
    u, s, vh = map(wide, td.linalg.svd(td.asarray(a, device=device), full))
    assert (u.shape, vh.shape) == tuple(x.shape for x in np.linalg.svd(a, full)[::2])
    assert_within(s[..., None], np.linalg.svdvals(wide(a))[..., None], a.dtype)
    assert (np.diff(s) <= 0).all()
    assert_within(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], wide(a), a.dtype, epsilons)
    assert_orthonormal(u, a.dtype, epsilons)
    assert_orthonormal(adjoint(vh), a.dtype, epsilons)


@pytest.mark.parametrize(("shape", "dtype"), RECTANGLES)
def test_qr_has_the_factors_and_signs_of_lapack(shape, dtype):
    check_qr(sample(shape, dtype), "interpreter")


@pytest.mark.parametrize("uses_lapack", [False, True])
@pytest.mark.parametrize(("shape", "dtype"), [((3, 4), "float64"), ((20, 9), "complex128"), ((70, 130), "float64")])
def test_pivoted_qr_is_scipys(shape, dtype, uses_lapack):
    td.set_vendor_libraries(uses_lapack)
    a = sample(shape, dtype)
    x = td.asarray(a, device="cpu" if uses_lapack else "interpreter")
    for ours, theirs in zip(td.linalg.qr(x, "complete", pivoting=True), scipy.linalg.qr(a, pivoting=True), strict=True):
        assert ours.dtype == theirs.dtype
        np.testing.assert_allclose(np.asarray(ours), theirs, 0, 1e-11)
    assert [part.shape for part in td.linalg.qr(x, "r", pivoting=True)] == [(min(shape), shape[1]), shape[1:]]


@pytest.mark.parametrize(("shape", "dtype"), SQUARES)
def test_eigenvalues(shape, dtype):
    a = sample(shape, dtype)
    check_eigh(a + adjoint(a), "interpreter")


@pytest.mark.parametrize(("shape", "dtype"), RECTANGLES)
def test_singular_values(shape, dtype):
    check_svd(sample(shape, dtype), "interpreter")


def test_each_device_decomposes_small_and_large_matrices(device):
    small = sample((9, 6, 6), "float32")
    check_eigh(small + small.mT, device)
    check_svd(small, device)
    check_svd(sample((70, 66), "float32"), device)


def hard_symmetric(side):
    rng = np.random.default_rng(side)
    q = np.linalg.qr(rng.normal(size=(side, side))).Q
    spectra = np.resize([1, -1], side), np.logspace(0, -30, side), 1 + 1e-6 * np.arange(side)
    plain = [np.zeros((side, side)), np.ones((side, side)), np.eye(side)[::-1], *(q * s @ q.T for s in spectra)]
    stack = np.array([*plain, plain[-1] * 1e-30, plain[-1] * 1e38], np.float32)
    return np.tril(stack) + np.tril(stack, -1).mT


@pytest.mark.parametrize(("side", "place"), [(3, "interpreter"), (6, "interpreter"), (67, "cpu")])
def test_repeated_zero_and_extreme_values(side, place):
    check_eigh(hard_symmetric(side), place)
    check_svd(hard_symmetric(side), place)
    check_svd(hard_symmetric(side)[:, :, 1:], place, full=True)


def test_a_badly_scaled_matrix_keeps_the_digits_of_its_small_singular_values():
    scales = np.logspace(0, -8, 6)
    a = sample((6, 6), "float64") + 4 * np.eye(6)
    narrow = (a * scales).astype("f4")
    ours = np.asarray(td.linalg.svdvals(td.asarray(narrow, device="interpreter")))
    np.testing.assert_allclose(ours, np.linalg.svdvals(wide(narrow)), 1e-5)


def test_a_large_batch_has_its_sides_compiled_in():
    a = sample((300, 5, 5), "float32")
    definite = a @ a.mT + 5 * np.eye(5, dtype="f4")
    x = td.asarray(definite, device="interpreter")
    assert_within(wide(td.linalg.inv(x)), np.linalg.inv(wide(definite)), "f4")
    assert_within(wide(td.linalg.cholesky(x)), np.linalg.cholesky(wide(definite)), "f4")
    check_eigh(definite, "interpreter")
    check_svd(a, "interpreter")


@pytest.mark.parametrize("side", [3, 70])
def test_a_matrix_that_is_not_finite(side):
    a = np.array([np.eye(side)] * 2, "float32")
    a[1, 2, 0] = np.nan
    x = td.asarray(a, device="interpreter")
    for function in td.linalg.eigh, td.linalg.svd:
        with pytest.raises(td.linalg.LinAlgError, match="infinity or NaN"):
            function(x)
    r = np.asarray(td.linalg.qr(x).R)
    assert (r[0] == a[0]).all() and np.isnan(r[1, 0, 0])
    assert td.linalg.eigh(x, "U").eigenvalues.tolist() == [[1] * side] * 2


@pytest.mark.parametrize("uses_vendor", [False, True])
def test_a_small_solve_is_one_launch_and_one_readback(device, uses_vendor):
    side, dtype = 100, "complex128"
    td.set_vendor_libraries(uses_vendor)
    a, b = sample((side, side), dtype) + side * np.eye(side, dtype=dtype), sample((side, 33), dtype)
    x, y = td.asarray(a, device=device), td.asarray(b, device=device)
    before = td.counters()
    solution = td.linalg.solve(x, y)
    td.eval(solution)
    assert [td.counters()[name] - before[name] for name in ("launches", "readbacks")] == [1, 1]
    assert_within(wide(solution), np.linalg.solve(wide(a), wide(b)), dtype)


@pytest.mark.parametrize("place", ["cpu", "interpreter"])
def test_a_compiled_function_replays_decompositions(place):
    td.set_vendor_libraries(True)
    calls = []

    @td.compile
    def root(x):
        calls.append(x.shape)
        q, r = td.linalg.qr(x)
        return td.linalg.solve(r, q.mT) @ x + td.linalg.svd(x).S

    for seed in range(6):
        a = sample((100, 100), "float64", seed)[:30, :30] + 8 * np.eye(30)
        assert_within(wide(root(td.asarray(a, device=place))), np.eye(30) + np.linalg.svdvals(a), float)
    assert len(calls) < 6


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_the_exponential(dtype):
    a = sample((4, 5, 5), dtype) * np.array([0, 1e-3, 1, 6], "f4")[:, None, None]
    assert_within(wide(td.linalg.expm(td.asarray(a, device="interpreter"))), scipy.linalg.expm(wide(a)), dtype, 200)


def test_the_exponential_of_hard_matrices():
    def exponential(a):
        return np.asarray(td.linalg.expm(td.asarray(a, device="interpreter")))

    # Scaling by the norm would lose eight digits of this.
    np.testing.assert_allclose(exponential([[1, 1e8], [0, -1]]), [[np.e, 1e8 * np.sinh(1)], [0, 1 / np.e]], 1e-14)
    np.testing.assert_allclose(exponential([[-1e3, 1e3], [1e3, -1e3]]), np.full((2, 2), 0.5), 1e-12)
    np.testing.assert_allclose(exponential([[-700.0, 0], [0, -30]]), np.diag(np.exp([-700, -30])), 1e-12)
    assert not exponential(np.float32([[-1e30, 0], [1, -1e30]])).any()
    spoilt = exponential([[[np.inf, 0], [0, 1]], [[0, 1], [0, 0]]])
    assert np.isnan(spoilt[0]).any() and spoilt[1].tolist() == [[1, 1], [0, 1]]
    large = sample((130, 130), "float64") / 8
    assert_within(exponential(large), scipy.linalg.expm(large), float)
