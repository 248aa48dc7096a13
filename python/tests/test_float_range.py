"""Results that a dtype holds are found even where a step on the way to them would overflow, underflow or be NaN."""

import numpy as np
import pytest
from against_numpy import FLOATS, assert_same

import treadle as td

NAN, INF = np.nan, np.inf


@pytest.fixture(params=FLOATS)
def dtype(request):
    return np.dtype(request.param)


def top(dtype):
    """The largest power of two. Twice it overflows."""
    return 2.0 ** (np.finfo(dtype).maxexp - 1)


def test_uniform_draws_span_bounds_that_are_more_than_the_largest_float_apart(device, dtype):
    bound = 1.75 * top(dtype)
    drawn = np.asarray(td.random.default_rng(0, device=device).uniform(-bound, bound, 4000, dtype))
    counts, _ = np.histogram(drawn.astype(float) / bound, 4, (-1, 1))
    assert counts.sum() == 4000
    np.testing.assert_allclose(counts, 1000, atol=120)


def test_uniform_draws_stay_below_the_upper_bound(device, dtype):
    high = 1 + 4 * float(np.finfo(dtype).eps)
    drawn = np.asarray(td.random.default_rng(0, device=device).uniform(1, high, 4000, dtype))
    assert np.unique(drawn).tolist() == [1 + k * float(np.finfo(dtype).eps) for k in range(4)]


def test_uniform_halves_are_equally_likely(device):
    drawn = np.asarray(td.random.default_rng(0, device=device).uniform(1024, 1028, 8000, td.float16))
    np.testing.assert_allclose(np.bincount(drawn.astype(int) - 1024), [2000] * 4, atol=150)


@pytest.mark.parametrize(("high", "dtype"), [(INF, "float64"), (NAN, "float32"), (1e5, "float16")])
def test_a_uniform_bound_must_be_finite(high, dtype):
    with pytest.raises(OverflowError, match=f"finite numbers of {dtype}"):
        td.random.default_rng(0, device="interpreter").uniform(0, high, 3, dtype)


def test_a_normal_draw_overflows_only_if_its_value_does(device, dtype):
    standard = np.asarray(td.random.default_rng(0, device=device).standard_normal(500, dtype)).astype(float)
    drawn = np.asarray(td.random.default_rng(0, device=device).normal(-top(dtype), top(dtype), 500, dtype))
    inside = (standard > 2) & (standard < 2.9)
    assert inside.any()
    assert_same(drawn[inside], ((standard[inside] - 1) * top(dtype)).astype(dtype))


def test_evenly_spaced_numbers_span_the_whole_range(device, dtype):
    expected = (np.arange(-3, 4) / 2 * top(dtype)).astype(dtype)
    low, high = (td.asarray(end, device=device) for end in expected[[0, -1]])
    assert_same(td.linspace(low, high, 3), expected[::3], ulps=0)
    ends = -1.5 * top(dtype), 1.75 * top(dtype)
    assert_same(td.arange(*ends, top(dtype) / 2, dtype, device=device), expected, ulps=0)
    assert_same(td.arange(*ends, top(dtype), dtype, device=device), expected[::2], ulps=0)


def test_a_histogram_spans_the_whole_range(device, dtype):
    x = td.asarray(np.array([-1.5, -1, 0.25, 0.5, 1.5]) * top(dtype), dtype, device=device)
    counts, edges = td.histogram(x, 2)
    assert (counts.tolist(), edges.tolist()) == ([2, 3], [-1.5 * top(dtype), 0, 1.5 * top(dtype)])


def test_a_density_survives_a_bin_wider_than_the_dtype(device):
    density, _ = td.histogram(td.asarray(np.int8([0, 5]), device=device), np.int8([-100, 100]), density=True)
    assert_same(density, np.array([1 / 200]))


def test_means_and_quantiles_of_the_largest_floats_are_finite(device, dtype):
    x = td.asarray(np.array([-1.5, 1, 1.5, 1.5]) * top(dtype), dtype, device=device)
    found = [td.mean(x), td.nanmean(x), td.mean(x[x > 0]), td.median(x), td.quantile(x, 1 / 6), td.std(x[:2])]
    assert_same(td.stack(found), (np.array([0.625, 0.625, 4 / 3, 1.25, -0.25, 1.25]) * top(dtype)).astype(dtype))


@pytest.mark.parametrize(("dtype", "size"), [("float32", 2.0**100), ("float64", 2.0**900), ("complex64", 2.0**100)])
def test_each_row_has_a_deviation_though_its_squares_are_out_of_range(device, dtype, size):
    sizes = np.array([[size], [1], [1 / size]])
    x = td.asarray(sizes * np.tile([3, 7], 500), dtype, device=device)
    assert_same(td.std(x, axis=1, keepdims=True), (2 * sizes).astype(np.finfo(dtype).dtype))


def test_a_huge_constant_part_hides_no_variance_of_the_other(device):
    assert td.var(td.asarray(np.complex64([1e38 + 1j, 1e38 + 5j]), device=device)).item() == 4


def test_a_variance_is_finite_though_the_sum_of_squares_is_not(device):
    x = td.asarray(np.tile([-(2.0**63), 2.0**63], 500), td.float32, device=device)
    assert td.var(x).item() == 2.0**126


def test_a_quantile_beside_an_infinity_is_that_infinity(device):
    x = td.asarray(np.float32([-INF, 0, 1, 2, INF]), device=device)
    assert td.quantile(x, [0, 0.1, 0.2, 0.25, 0.75, 0.8, 0.9, 1]).tolist() == [-INF] * 3 + [0, 2] + [INF] * 3


def test_a_product_does_not_depend_on_the_range_of_its_groups(device):
    x = td.asarray(np.float32([0] + [10] * 5000), device=device)
    assert (td.prod(x).item(), td.cumprod(x).tolist()) == (0, [0] * 5001)
    alternating = td.asarray(np.tile(np.float32([2.0**100, 2.0**-100]), 2500), device=device)
    assert (td.prod(alternating).item(), td.cumprod(alternating).tolist()) == (1, [2.0**100, 1] * 2500)
    assert td.prod(alternating * 1j).item() == 1


def test_a_running_product_passes_through_every_exponent(device, dtype):
    info = np.finfo(dtype)
    least = info.minexp if device.startswith(("vulkan", "webgpu")) else info.minexp - info.nmant
    powers = np.ldexp(dtype.type(1), np.arange(least, info.maxexp))
    ends = np.array([0, np.inf, np.nan, -info.max], dtype)
    factors = np.stack(np.broadcast_arrays(np.append(powers, ends), -3, 0.125), 1).astype(dtype)
    # The second product may leave the range, and the third is rounded only once.
    with np.errstate(all="ignore"):
        expected = np.cumprod(factors.astype(np.longdouble), 1).astype(dtype)
    assert_same(td.cumprod(td.asarray(factors, device=device), 1), expected, ulps=0)


def test_a_trapezoid_survives_sums_and_widths_out_of_range(device, dtype):
    large = td.asarray(np.array([-1.5, 1.5]) * top(dtype), dtype, device=device)
    assert td.trapezoid(abs(large), dx=0.5).item() == 0.75 * top(dtype)
    assert td.trapezoid(td.full(2, 0.25, dtype, device=device), large).item() == 0.75 * top(dtype)


def test_differences_of_integers_neither_wrap_nor_round(device):
    assert td.trapezoid(td.asarray(np.uint8([200, 200]), device=device), np.uint8([5, 3])).item() == -400
    times = td.asarray(2**62 + np.array([0, 1, 3, 4]), device=device)
    assert td.gradient(times * 2 - 2**62, times).tolist() == [2] * 4


def test_a_gradient_of_the_largest_floats_is_finite(device, dtype):
    f = td.asarray(np.array([-1.5, 1.5, 1.5]) * top(dtype), dtype, device=device)
    assert_same(td.gradient(f, 4), (np.array([0.75, 0.375, 0]) * top(dtype)).astype(dtype))
    assert_same(td.gradient(f, [0, 4, 16]), (np.array([0.75, 0.5625, 0]) * top(dtype)).astype(dtype))


@pytest.mark.parametrize("odd", [NAN, INF, -INF])
@pytest.mark.parametrize("coordinates", [[0, 1, 2, 3, 4], [0, 1, 3, 4, 8]])
@pytest.mark.parametrize("edge_order", [1, 2])
def test_a_gradient_spreads_nan_and_infinity_only_as_far_as_numpy(device, odd, coordinates, edge_order):
    f = np.array([0, 1, odd, 3, 4])
    with np.errstate(all="ignore"):
        expected = np.gradient(f, coordinates, edge_order=edge_order)
    assert_same(
        td.gradient(td.asarray(f, device=device), td.asarray(coordinates, device=device), edge_order=edge_order),
        expected,
    )


def test_rounding_reaches_both_ends_of_the_range(device):
    x = td.asarray([1.7e308, 1.234e-307], device=device)
    np.testing.assert_allclose(np.asarray(td.round(x, 309)), [1.7e308, 1.23e-307], rtol=1e-15)
    assert td.round(x, -309).tolist() == [0, 0]
