"""Labels, measurements by label, distances, and geometric transforms."""

import numpy as np
import pytest
import scipy.ndimage
from against_numpy import assert_close, assert_same, sample
from counting import spending

import treadle as td

MODES = ["constant", "grid-constant", "nearest", "reflect", "mirror", "wrap", "grid-wrap"]


def speckles(shape, share, seed=0):
    return np.random.default_rng(seed).random(shape) < share


def both(name, x, *arguments, device="interpreter", **options):
    ours = getattr(td.ndimage, name)(td.asarray(x, device=device), *arguments, **options)
    return ours, getattr(scipy.ndimage, name)(x, *arguments, **options)


def test_regions_near_percolation_are_numbered_as_scipy_does(device):
    assert_same(*both("label", speckles((120, 131), 0.59)))
    assert_same(*both("label", speckles((120, 131), 0.4), np.ones((3, 3)), device=device))


@pytest.mark.parametrize("shape", [(30,), (1, 9), (9, 1), (8, 11), (5, 6, 7), (3, 4, 3, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_any_symmetric_structure_labels(shape, seed):
    half = speckles((3,) * len(shape), 0.6 / len(shape), seed)
    assert_same(*both("label", speckles(shape, 0.5, seed), half | np.flip(half)))


def test_labels_of_nothing_of_everything_and_of_a_checkerboard():
    for x in np.zeros((3, 4)), np.ones((3, 4)), np.indices((5, 5)).sum(0) % 2 == 0, np.zeros((0, 2)), np.array(2):
        assert_same(*both("label", x))
    with pytest.raises(ValueError, match="symmetric"):
        td.ndimage.label(np.ones((3, 3)), np.tri(3))


def test_measurements_by_label_do_not_wait():
    x = sample((40, 50), "float64")
    labels, count = scipy.ndimage.label(speckles(x.shape, 0.5))
    index = np.arange(count, 0, -1)
    uploaded = [td.asarray(array, device="interpreter") for array in (x, labels, index)]
    for name in "sum_labels", "standard_deviation", "maximum", "median":
        with spending() as spent:
            td.eval(ours := getattr(td.ndimage, name)(*uploaded))
        assert spent["readbacks"] == 0, name
        assert_close(ours, getattr(scipy.ndimage, name)(x, labels, index), 16)


@pytest.mark.parametrize("index", [None, 3, [3, 1, 3, 10**6, 0, -2], [[1, 2], [-2, 5]]])
def test_labels_may_be_missing_repeated_negative_or_huge(index):
    x, labels = sample((9, 8), "float64"), sample((9, 8), "int32", 1)
    labels[0] = 10**6
    for name in "sum", "mean", "variance", "minimum", "maximum", "minimum_position", "maximum_position":
        assert_close(*(np.array(found, float) for found in both(name, x, labels, index)), 32, name)
    assert_same(*both("minimum", x, labels, [77, 3]))
    assert np.isnan(np.asarray(td.ndimage.median(x, labels, [77]))).all()


def test_places_are_scipys_lists_of_tuples():
    x = abs(sample((6, 7, 5), "float64"))
    labels = sample(x.shape, "uint8") * 2
    ours, theirs = both("center_of_mass", x, labels, [2, 4])
    assert type(ours) is list and type(ours[0]) is tuple
    assert_close(ours, theirs, 16)
    for limit in 0, 5, 30:
        ours, theirs = both("find_objects", labels, limit)
        assert ours == theirs


@pytest.mark.parametrize("share", [0.5, 0.9995])
def test_distances_and_nearest_items_at_every_level_of_the_search(share, device):
    assert_same(*both("distance_transform_edt", speckles((20, 600), share), device=device))
    assert_same(*both("distance_transform_edt", speckles((20, 600), share), return_indices=True))


@pytest.mark.parametrize("shape", [(50,), (1, 1, 30), (9, 1), (7, 9, 11)])
@pytest.mark.parametrize("share", [0, 0.9, 0.99, 1])
def test_distances_in_any_dimension_and_with_no_background(shape, share):
    x = speckles(shape, share)
    assert_same(*both("distance_transform_edt", x, return_indices=True))
    assert_same(*both("distance_transform_edt", x, [0.3, 1.7, 2.1][: len(shape)]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", range(6))
def test_splines_between_the_items_at_their_ties_and_far_beyond_the_edges(mode, order):
    x = sample((23, 24), "float64")
    points = np.concatenate([sample((2, 150), "float64") * 25 + 11, [np.arange(-60, 70, 0.5), np.full(260, 7.25)]], 1)
    assert_close(*both("map_coordinates", x, points, order=order, mode=mode, cval=0.7), 400)


@pytest.mark.parametrize("mode", MODES)
def test_a_cubic_spline_passes_through_the_items_of_a_short_axis(mode):
    x = sample((1, 2, 3), "float64")
    assert_close(td.ndimage.shift(td.asarray(x, device="interpreter"), 0, mode=mode), x, 64)


def test_transforms_of_floats_and_of_integers(device):
    x = sample((20, 25))
    assert_close(*both("rotate", x, 31, device=device), 16)
    assert_same(*both("zoom", (x * 60).astype(np.int8), (1.7, 0.6), order=1))


def test_a_volume_and_the_planes_of_one():
    x = sample((16, 3, 17), "float64")
    matrix = np.eye(3, 4) + sample((3, 4), "float64", 1) / 9
    assert_close(*both("affine_transform", x, matrix, order=5, mode="mirror"), 400)
    assert_close(*both("rotate", x, -100, (2, 0), mode="nearest"), 200)


@pytest.mark.parametrize("turns", [1, 2, -1, 7])
def test_right_angles_lose_no_edge(turns):
    x = sample((5, 8), "uint8")
    assert_same(td.ndimage.rotate(td.asarray(x, device="interpreter"), 90 * turns), np.rot90(x, turns))


@pytest.mark.parametrize("mode", MODES)
def test_a_coordinate_that_is_not_finite_reads_nothing_out_of_range(mode):
    x = td.asarray([1.0, 2, 3], device="interpreter")
    found = np.asarray(td.ndimage.map_coordinates(x, [[np.nan, np.inf, -np.inf, 1e300]], order=1, mode=mode, cval=9))
    assert found[0] == 9 and np.isfinite(found).all()
