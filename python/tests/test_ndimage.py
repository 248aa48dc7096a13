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


def test_a_weight_of_zero_leaves_nan_out():
    x = sample((5, 5))
    x[2, 2] = np.nan
    compare("correlate", x, np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.float32))


def test_work_after_a_filter_fuses_into_it():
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
