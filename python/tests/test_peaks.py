import numpy as np
import pytest
import scipy.signal
from against_numpy import assert_same, sample
from counting import spending

import treadle as td


def compare(x, **conditions):
    peaks, properties = td.signal.find_peaks(td.asarray(x, device="interpreter"), **conditions)
    expected, theirs = scipy.signal.find_peaks(x, **conditions)
    assert_same(peaks, expected)
    assert list(properties) == list(theirs)
    for name, values in theirs.items():
        assert_same(properties[name], values, atol=1e-12, label=name)


def test_every_condition_at_once_on_a_long_walk():
    x = sample(5000, "float64").cumsum()
    compare(x, height=-1e3, threshold=(None, 3), distance=4.5, prominence=0.5, width=(1, 900), plateau_size=1)


def test_prominences_and_widths_of_given_peaks(device):
    x = sample(5000, "float64").cumsum()
    peaks = scipy.signal.find_peaks(x)[0]
    assert_same(
        td.signal.peak_widths(td.asarray(x, device=device), peaks), scipy.signal.peak_widths(x, peaks), atol=1e-12
    )


@pytest.mark.filterwarnings("ignore:some peaks have a")
@pytest.mark.parametrize("wlen", [None, 2, 7.5, 100])
@pytest.mark.parametrize("rel_height", [0, 0.5, 1, 2])
def test_plateaus_ties_and_gaps(wlen, rel_height):
    x = sample(700, "int8").cumsum() // 8 * 1.0
    x[[100, 333]] = np.nan
    compare(x, plateau_size=(None, 5), prominence=(None, None), width=0, wlen=wlen, rel_height=rel_height)


@pytest.mark.parametrize("distance", [1, 3, 10, 41, 1e30])
@pytest.mark.parametrize("slope", [0, 1, -1, 0.02])
def test_peaks_are_thinned_from_the_highest_down_even_along_a_slope(distance, slope):
    x = sample(600, "float64") + (50 + slope * np.arange(600) + 600) * (np.arange(600) % 2)
    peaks, _ = td.signal.find_peaks(td.asarray(x, device="interpreter"), distance=distance)
    assert_same(peaks, scipy.signal.find_peaks(x, distance=min(distance, 1e6))[0])


def test_bounds_may_vary_along_the_signal():
    x = sample(200, "int8")
    compare(x, height=(np.linspace(-9, 9, 200), None), prominence=np.linspace(9, 0, 200))


@pytest.mark.parametrize("x", [[], [1], [1, 2], [2, 2, 2], [1, 2, 2], [1, 2, 1]])
def test_short_signals(x):
    compare(np.array(x, float), distance=2, width=0)


def test_a_height_leaves_the_number_of_peaks_on_the_device():
    x = td.asarray(sample(300), device="interpreter")
    with spending() as spent:
        peaks, properties = td.signal.find_peaks(x, height=1)
        td.eval(peaks, properties["peak_heights"].sum())
    assert spent["readbacks"] == 0


@pytest.mark.parametrize("peak", [-1, 3])
def test_a_position_outside_the_signal_is_an_error(peak):
    with pytest.raises(ValueError, match="not a position"):
        np.asarray(td.signal.peak_prominences(td.asarray([0, 1, 0], device="interpreter"), [peak])[0])
