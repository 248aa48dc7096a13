"""Rank filters and morphology, at the sizes where each of their methods takes over."""

import re

import numpy as np
import pytest
import scipy.ndimage
from against_numpy import assert_same, sample
from counting import spending

import treadle as td

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]


def compare(name, x, *arguments, device="interpreter", **options):
    ours = getattr(td.ndimage, name)(td.asarray(x, device=device), *arguments, **options)
    assert_same(ours, getattr(scipy.ndimage, name)(x, *arguments, **options), label=f"{name} {arguments} {options}")


def blobs(shape, share=0.5, seed=0):
    return np.random.default_rng(seed).random(shape) < share


def test_ranks_by_a_network_and_by_bisection(device):
    x = sample((19, 70))
    compare("median_filter", x, 3, device=device)
    compare("rank_filter", x, -20, footprint=blobs((9, 11), 0.8), mode="constant", cval=0.5, device=device)


def test_ranks_along_a_line():
    compare("percentile_filter", sample((3, 170)), 30, (1, 51), origin=(0, 4))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64", "float64"])
@pytest.mark.parametrize("size", [(2, 3), (8, 7), (60, 1)])
def test_ranks_of_each_type_with_many_ties(dtype, size):
    compare("median_filter", sample((40, 9), dtype), size, mode="wrap")


def test_a_nan_spreads_through_extremes_and_is_greatest_among_ranks():
    x = td.asarray([1, np.nan, 3, 2, 5], device="interpreter")
    assert_same(td.ndimage.minimum_filter(x, 3), np.array([np.nan, np.nan, np.nan, 2, 2]))
    assert_same(td.ndimage.rank_filter(x, 0, 3), np.array([1.0, 1, 2, 2, 2]))
    assert_same(td.ndimage.median_filter(x, 3), np.array([1.0, 3, 3, 3, 5]))


def test_extremes_of_a_small_box(device):
    compare("grey_opening", sample((45, 50), "int16"), (4, 3), device=device)


def test_extremes_of_a_large_box_and_of_a_large_footprint():
    x = sample((45, 50), "int16")
    compare("maximum_filter", x * 7 - x[::-1], (40, 6), mode=("wrap", "constant"), cval=3, origin=(-7, 1))
    compare("grey_dilation", x.astype(np.float32), None, blobs((8, 9), 0.9), sample((8, 9), "int8"))


@pytest.mark.parametrize("mode", MODES)
def test_a_box_may_be_larger_than_the_image(mode):
    compare("minimum_filter", sample((3, 4, 2)), (9, 35, 1), mode=mode, cval=-0.5)
    x = sample((3, 4))
    huge = td.ndimage.maximum_filter(
        td.asarray(x, device="interpreter"), (1, 10**12), mode=mode, origin=(0, -(10**12 // 2))
    )
    assert_same(huge, scipy.ndimage.maximum_filter(x, (1, 20), mode=mode, origin=(0, -10)))


def test_the_cost_of_an_extreme_does_not_grow_with_the_box():
    x = td.asarray(sample(500), device="interpreter")
    for size in 40, 400:
        steps = re.findall(r"over (\d+) items", td.explain(td.ndimage.maximum_filter1d(x, size)))
        assert steps and sum(map(int, steps)) < 5 * x.size


@pytest.mark.parametrize("name", ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"])
@pytest.mark.parametrize("iterations", [1, 3, 100, 0])
def test_binary_morphology_with_a_mask_and_a_border(name, iterations):
    x, mask = blobs((13, 17), 0.8 if name in ("binary_erosion", "binary_opening") else 0.1), blobs((13, 17), 0.6, 1)
    for structure, origin in (None, 0), (np.ones((3, 3)), 0), (np.array([[1, 0, 1], [0, 1, 1]]), (0, 1)):
        for border in 0, 1:
            options = {"mask": mask, "border_value": border, "origin": origin, "brute_force": True}
            compare(name, x, structure, iterations, **options)


def test_an_image_that_never_settles_is_an_error():
    x = td.asarray([1, 0, 0], device="interpreter")
    with pytest.raises(ValueError, match="never stops changing"):
        td.ndimage.binary_dilation(x, [1, 0, 1], 0)


def test_filling_holes_takes_a_few_launches_and_no_wait_however_long_the_way_in():
    maze = np.ones((41, 41), bool)
    maze[1::2, 1:-1] = maze[2:-1:4, 1] = maze[4:-1:4, -2] = maze[0, 20] = False
    maze[30] = True
    with spending() as spent:
        filled = td.ndimage.binary_fill_holes(td.asarray(maze, device="interpreter"))
        td.eval(filled)
    # The structure is read on the host.
    assert spent["launches"] < 30 and spent["readback_bytes"] <= 9 * 8
    assert_same(filled, scipy.ndimage.binary_fill_holes(maze))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("median_filter(x)", "needs a size or a footprint"),
        ("median_filter(x, 3, origin=2)", "origin 2"),
        ("median_filter(x, (3, 5), axes=(1, 0))", "ascending"),
        ("median_filter(x, 3, output=x)", "output"),
        ("rank_filter(x, 9, 3)", "rank 9"),
        ("minimum_filter(x, footprint=np.zeros((2, 2)))", "all zeros"),
        ("grey_erosion(x, footprint=np.ones((2, 2)), structure=np.ones((2, 3)))", "one shape"),
        ("binary_erosion(x, mask=np.ones(3))", "a mask of the shape"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        eval(f"td.ndimage.{call}", {"td": td, "np": np, "x": td.ones((4, 5), device="interpreter")})
