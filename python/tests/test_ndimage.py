import numpy as np
import pytest
import scipy.ndimage
from against_numpy import assert_same, sample

import treadle as td

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]


def compare(name, x, *arguments, device="interpreter", **options):
    ours = getattr(td.ndimage, name)(td.asarray(x, device=device), *arguments, **options)
    theirs = getattr(scipy.ndimage, name)(x, *arguments, **options)
    assert_same(ours, theirs, atol=200 * float(np.finfo(np.result_type(x, np.float32)).eps), label=f"{name} {options}")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(1,), (2, 3), (0, 4), (7, 1, 13)])
def test_weights_longer_than_an_axis_see_the_boundary_again_and_again(mode, shape):
    compare("correlate1d", sample(shape), sample(9, seed=1), 0, mode=mode, cval=2.5, origin=-2)
    compare("convolve1d", sample(shape), sample(6, seed=1), -1, mode=mode, cval=2.5, origin=1)


@pytest.mark.parametrize("mode", MODES)
def test_weights_over_several_axes(mode):
    x = sample((5, 7, 6), "float64")
    compare("correlate", x, sample((3, 2, 4), seed=1), mode=mode, cval=-1.0, origin=(1, 0, -2))
    compare("convolve", x, sample((2, 3), seed=1), mode=mode, cval=-1.0, axes=(0, 2))
    compare("correlate", x, sample((2, 3), seed=1), mode=mode, axes=(2, 0), origin=(1, -1))


def test_separable_filters_of_a_large_image(device):
    x = sample((67, 3, 401))
    compare("gaussian_filter", x, (2, 0, 1.5), device=device)
    compare("gaussian_filter", x.T, 1, (0, 1, 2), device=device)
    compare("uniform_filter", x, (4, 1, 5), origin=(1, 0, -1), device=device)
    compare("correlate", x[:, 0], sample((3, 3), seed=1), device=device)


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64", "complex64"])
@pytest.mark.parametrize("name", ["sobel", "prewitt", "laplace", "uniform_filter"])
def test_results_keep_the_type_of_the_image(name, dtype):
    compare(name, sample((6, 11), dtype), mode=["wrap", "constant"], cval=1.0)


def test_complex_weights_are_conjugated_only_by_correlate():
    for name in ("correlate", "convolve"):
        compare(name, sample((5, 6), "complex128"), sample((2, 3), "complex128", 1), mode="constant", cval=1.0)


def assert_equal_to_scipy(name, x, *arguments, device, **options):
    ours = getattr(td.ndimage, name)(td.asarray(x, device=device), *arguments, **options)
    # SciPy's bools may hold any byte.
    theirs = getattr(scipy.ndimage, name)(x, *arguments, **options)
    assert_same(ours, theirs.view("uint8") != 0 if x.dtype == bool else theirs, label=f"{name} {arguments} {options}")


@pytest.mark.parametrize(
    "weights",
    [[[0, 1, 0], [1, 1, 1], [0, 1, 0]], [[1, 0, 2]], [[1], [0], [2]], [[0]]],
    ids=["cross", "row", "column", "one"],
)
def test_a_weight_of_zero_leaves_nan_and_infinity_out(weights, device):
    x = sample((40, 300))
    x[2, 2], x[20, 150], x[0, 299] = np.nan, np.inf, -np.inf
    for name in "correlate", "convolve":
        compare(name, x, np.array(weights, np.float32), device=device, mode="constant", cval=np.nan)


def test_along_one_axis_a_weight_of_zero_meets_nan_as_in_scipy():
    x = sample((5, 5))
    x[2, 2] = np.nan
    compare("correlate1d", x, [1, 0, 2])
    compare("sobel", x)


def test_filters_of_bools_truncate_as_scipy_does(device):
    x = np.repeat([False, True, False], 9)
    assert int(td.ndimage.uniform_filter1d(td.asarray(x, device=device), 6).sum()) == 4
    blocks = np.kron(sample((4, 5), "bool"), np.ones((11, 11), bool))
    assert_equal_to_scipy("gaussian_filter", blocks, 1, device=device)
    for name in "sobel", "laplace", "uniform_filter":
        assert_equal_to_scipy(name, blocks, device=device)


def test_flat_rows_of_integers_keep_their_level(device):
    x = np.repeat(np.arange(256, dtype="uint8")[:, None], 300, 1)
    assert_same(td.ndimage.gaussian_filter1d(td.asarray(x, device=device), 1), x)
    assert_same(td.ndimage.uniform_filter1d(td.asarray(x, device=device), 49), x)


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_integer_sums_that_are_nearly_whole_truncate_as_in_scipy(dtype, device):
    # Flat blocks beside a ramp.
    x = np.hstack([np.kron(sample((3, 8), dtype) * 27, np.ones((16, 16))), np.tile(np.arange(128), (48, 1))]).astype(
        dtype
    )
    for weights in [np.full(5, 0.2), [-0.3, 0.1, 0, -0.1, 0.3], [0.1, 0.2, 0.3, 0.4], [0.1] * 10]:
        for axis in 0, 1:
            assert_equal_to_scipy("correlate1d", x, weights, axis, device=device)
    assert_equal_to_scipy("convolve", x, np.full((3, 3), 1 / 9), device=device)
    assert_equal_to_scipy("convolve", x, np.full((1, 7), 1 / 7), device=device)
    assert_equal_to_scipy("gaussian_filter", x, (1.5, 2), device=device)
    assert_equal_to_scipy("gaussian_filter", x, 1, (0, 1), device=device)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "uint32"])
def test_integers_that_leave_their_type_wrap(dtype):
    assert_equal_to_scipy("sobel", (sample((9, 9), dtype) * 14).astype(dtype), device="interpreter")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_mean_of_the_largest_floats_is_finite(dtype, device):
    x = td.full((9, 200), np.finfo(dtype).min, dtype, device=device)
    for result in td.ndimage.uniform_filter(x, 7), td.ndimage.gaussian_filter(x, 2):
        assert_same(result, np.asarray(x))


def test_differences_on_a_large_offset_are_summed_in_float64(device):
    x = 1000 + sample((9, 200))
    ours = td.ndimage.gaussian_filter1d(td.asarray(x, device=device), 2, order=1)
    assert_same(ours, scipy.ndimage.gaussian_filter1d(x, 2, order=1), ulps=1)


def test_a_long_mean_of_float32_does_not_drift():
    x = np.full(5, 0.1, np.float32)
    assert_same(td.ndimage.uniform_filter1d(td.asarray(x, device="interpreter"), 20_000), x, ulps=2)


def test_work_after_a_filter_fuses_into_it():
    td.set_eager_limit(0)
    x = td.asarray(sample((9, 9)), device="interpreter")
    assert td.explain(td.abs(td.ndimage.gaussian_filter(x, 1)) > 1).startswith("2 steps")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: td.ndimage.sobel(x, mode="edge"), ValueError, "not 'edge'"),
        (lambda x: td.ndimage.gaussian_filter(x, (1, 2, 3)), ValueError, "3 sigmas for 2 axes"),
        (lambda x: td.ndimage.gaussian_filter(x, 1e9), ValueError, "radius"),
        (lambda x: td.ndimage.correlate(x, [1, 2]), ValueError, "for 2 axes"),
        (lambda x: td.ndimage.correlate1d(x, [1, 2], origin=1), ValueError, "origin 1"),
        (lambda x: td.ndimage.laplace(x, output=x), TypeError, "output"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(td.ones((3, 3), device="interpreter"))
