"""Results that are in range although a step on the way to them is not. NumPy in long double, or a closed form, is right."""

import numpy as np
import pytest
from against_numpy import assert_close, assert_same, sample

import treadle as td

EXTREMES = [("float32", 1e30), ("float32", 1e-30), ("complex128", 1e300), ("complex128", 1e-300)]


def widest(x):
    return x.astype(np.result_type(x, np.longdouble))


def scaled(shape, dtype, scale, seed=0):
    return (sample(shape, dtype, seed) * scale).astype(dtype)


def assert_rounded(ours, exact, ulps=16):
    ours = np.asarray(ours)
    assert_same(ours, np.asarray(exact).astype(ours.dtype), ulps)


@pytest.mark.parametrize(("dtype", "scale"), EXTREMES)
def test_norms(device, dtype, scale):
    a = scaled((3, 50), dtype, scale)
    a[1] /= scale
    a[2, 1:] = 0
    x = td.asarray(a, device=device)
    assert_rounded(td.linalg.norm(x), np.linalg.norm(widest(a)))
    for order in 2, 3, -2:
        with np.errstate(divide="ignore"):
            assert_rounded(td.linalg.norm(x, order, 1), np.linalg.norm(widest(a), order, 1))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_norm_is_right_at_every_exponent(device, dtype):
    info = np.finfo(dtype)
    sizes = np.ldexp(np.ones(1, dtype), np.arange(info.minexp, info.maxexp - 4))
    assert_rounded(
        td.linalg.norm(td.asarray(sizes[:, None] * np.array([3, -4, 12], dtype), device=device), axis=1), 13 * sizes, 4
    )
    special = np.array([[np.inf, 1], [info.max, np.nan], [np.inf, np.nan], [0, 0], [info.max, info.max]], dtype)
    assert_rounded(td.linalg.norm(td.asarray(special, device=device), axis=1), [np.inf, np.nan, np.nan, 0, np.inf])


def test_a_norm_of_a_selection_does_not_wait_for_its_length(device):
    x = td.asarray(np.float32([3e20, -1, 4e20]), device=device)
    before = td.counters()["readbacks"]
    norm = td.linalg.norm(x[x > 0])
    assert td.counters()["readbacks"] == before
    assert_rounded(norm, 5e20)
    assert_rounded(td.linalg.norm(x[x > 0], 3), 91 ** (1 / 3) * 1e20)


@pytest.mark.parametrize(("dtype", "scale"), EXTREMES)
def test_weighted_means(device, dtype, scale):
    a, weights = scaled((3, 20), dtype, scale) + scale * 4, abs(scaled(20, dtype, scale, 1))
    ours = td.average(td.asarray(a, device=device), 1, td.asarray(weights, device=device))
    assert_rounded(ours, np.average(widest(a), 1, widest(weights)))


def test_weights_whose_sum_overflows(device):
    x, weights = td.asarray(np.float32([1, 3]), device=device), td.asarray(np.float32([3e38, 3e38]), device=device)
    assert [part.item() for part in td.average(x, weights=weights, returned=True)] == [2, np.inf]


@pytest.mark.parametrize(("dtype", "scale"), [("float16", 300), *EXTREMES])
def test_correlations(device, dtype, scale):
    a = scaled((3, 20), dtype, scale)
    a[1] /= scale
    x = td.asarray(a, device=device)
    assert_close(td.corrcoef(x), np.corrcoef(widest(a)))
    assert_close(td.corrcoef(x, dtype=dtype), np.corrcoef(widest(a)))
    assert (td.corrcoef(x).dtype, td.corrcoef(x, dtype=dtype).dtype) == (np.result_type(a, float), dtype)


def test_covariances(device):
    halves = np.float16([[300, 600, 1200], [300, 600, 900]])
    assert_same(td.cov(td.asarray(halves, device=device)), np.cov(halves))
    a, weights = np.array([[1e154, -1e154, 5e153, 1e300], [1e-150, 0, 3e-150, 1]]), np.array([1e300, 2e300, 1e300, 0])
    ours = td.cov(td.asarray(a, device=device), aweights=td.asarray(weights, device=device))
    assert_rounded(ours, np.cov(widest(a[:, :3]), aweights=[1, 2, 1]))


@pytest.mark.parametrize(("dtype", "scale"), [("float16", 300), *EXTREMES])
def test_einsum(device, dtype, scale):
    a, b = scaled(5, dtype, scale), scaled(5, dtype, 1 / scale, 1)
    x, y = td.asarray(a, device=device), td.asarray(b, device=device)
    assert_rounded(td.einsum("i,i,i->i", x, x, y), widest(a) * a * b)
    assert_rounded(td.einsum("j,i,i->j", y, abs(x), abs(x)), widest(b) * np.sum(abs(widest(a)) ** 2))


def test_einsum_leaves_factors_of_very_mixed_sizes_alone(device):
    a = np.float32([1e-37, 1e-10, 1])
    x = td.asarray(a, device=device)
    assert_rounded(td.einsum("i,i,i,i->i", x, x, x, x + 1), widest(a) ** 3 * (a + 1))


def test_sums_and_differences_that_come_back_into_range(device):
    def on(items, dtype):
        return td.asarray(np.array(items, dtype), device=device)

    assert_rounded(td.trace(on(np.diag([3e38, 3e38, -3e38]), "float32")), 3e38)
    assert td.cross(on([300, 300, 0], "float16"), on([300, 301, 0], "float16")).tolist() == [0, 0, 300]
    assert td.cross(on([2**64, 2**64, 0], "float32"), on([2**64, 2**64 + 2**44, 0], "float32"))[2].item() == 2**108
    assert td.linalg.matrix_power(on([[0, 300, 0], [0, 0, 300], [0, 0, 0]], "float16"), 3).tolist() == [[0] * 3] * 3
    assert td.polyval(on([300, -60000], "float16"), on([300], "float16")).tolist() == [30000]


def test_a_number_does_not_take_the_type_of_the_other_factor():
    x = td.asarray(np.int8([100, 2]), device="interpreter")
    assert [td.dot(x, 3).tolist(), td.inner(3, x).tolist(), td.outer(3, x).tolist()] == [[300, 6], [300, 6], [[300, 6]]]
    assert td.polyval(x, 1000).item() == 100002


@pytest.mark.parametrize(("dtype", "scale"), EXTREMES)
def test_rows_of_very_different_sizes(device, dtype, scale):
    plain = (sample((4, 4), dtype) + 4 * np.eye(4)).astype(dtype)
    rows = np.exp2(np.round(np.log2(scale)) * np.array([1, 1, -1, -1]))
    x = td.asarray((plain * rows[:, None]).astype(dtype), device=device)
    assert_rounded(td.linalg.det(x), np.linalg.det(plain))
    sides = (plain.sum(1) * rows).astype(dtype)
    assert_rounded(td.linalg.solve(x, td.asarray(sides, device=device)), np.ones(4))


def test_matrices_at_the_top_of_the_range(device):
    a = np.float32([[3e38, 3e38], [-3e38, 3e38]])
    x = td.asarray(a, device=device)
    assert_rounded(td.linalg.slogdet(x).logabsdet, np.linalg.slogdet(a.astype(float)).logabsdet)
    assert td.linalg.solve(x, x[0]).tolist() == [0, 1]
    assert_rounded(td.linalg.cond(x, 1), 2)
    assert_rounded(td.linalg.solve(td.sign(x) * 4, x[0]), [0, 7.5e37])


@pytest.mark.parametrize("scale", [1e-200, 1e200, 5e307])
def test_what_lapack_decomposes(scale):
    x = td.asarray(np.array([[3, 1], [1, 3]]) * scale, device="cpu")
    assert_rounded(td.sort(td.linalg.eigvals(x / 2).real), [scale, 2 * scale])
    assert_rounded(td.linalg.lstsq(x, x[0] / 4 + x[1] / 2)[0], [0.25, 0.5])
    assert_rounded(td.linalg.cond(x), 2)
    assert td.linalg.matrix_rank(x).item() == 2


def test_a_determinant_keeps_its_digits_through_the_subnormals(device):
    diagonal = np.float32([1.1e-11, 1.2e-11, 1.3e-11, 1.4e-11, 1.5e11, 1.6e11, 1.7e11])
    assert_rounded(td.linalg.det(td.asarray(np.diag(diagonal), device=device)), np.prod(widest(diagonal)), 4)


@pytest.mark.parametrize(
    ("xp", "fp"),
    [
        ([0, 1], [-np.inf, 0]),
        ([0, 1], [0, np.inf]),
        ([0, 1], [np.inf, np.inf]),
        ([0, 1], [-np.inf, np.inf]),
        ([0, 0.5, 1], [np.nan, 2, np.inf]),
        ([-np.inf, 0.5, np.inf], [1, 2, 3]),
    ],
)
def test_interpolation_beside_infinity_and_nan_is_numpys(device, xp, fp):
    x, xp, fp = np.array([-1, 0, 0.25, 0.5, 0.75, 1, 2]), np.array(xp, float), np.array(fp, float)
    paired = np.stack([fp, np.arange(len(fp))], 1).view(complex)[:, 0]
    for values in fp, paired:
        ours = np.asarray(td.interp(*(td.asarray(items, device=device) for items in (x, xp, values))))
        np.testing.assert_array_equal(ours.view(float), np.interp(x, xp, values).view(float))


@pytest.mark.parametrize(("run", "rise"), [(1.5e308, 1), (1, 1.5e308), (1e-300, 1e300), (1e300, 1e-300)])
def test_interpolation_with_a_slope_out_of_range(device, run, rise):
    shares = np.array([-0.75, 0.25, 0.875])
    ours = td.interp(*(td.asarray(x, device=device) for x in (shares * run, [-run, 1.0 * run], [-rise, 1.0 * rise])))
    assert_rounded(ours, shares * rise)
