"""lfilter and sosfilt against a serial filter in long double.

GPUs and the interpreter cut these rows into chunks, and so does a CPU with many cores. The C++ tests force chunks on
every device.
"""

import numpy as np
import pytest
import scipy.signal

import treadle as td


def both(coefficients, x, device, **options):
    """Our results and SciPy's. The coefficients are sections, or a numerator and a denominator."""
    name = "sosfilt" if len(coefficients) == 1 else "lfilter"
    coefficients = [np.asarray(part, x.dtype) for part in coefficients]
    ours = getattr(td.signal, name)(*coefficients, td.asarray(x, device=device), **options)
    theirs = getattr(scipy.signal, name)(*coefficients, x, **options)
    return ([np.asarray(part) for part in ours], theirs) if "zi" in options else ([np.asarray(ours)], [theirs])


def assert_as_accurate_as_serial(coefficients, x, device, label="", **options):
    wide = np.result_type(x, np.longdouble)
    serial = scipy.signal.sosfilt if len(coefficients) == 1 else scipy.signal.lfilter
    exact = serial(*(np.asarray(part, x.dtype).astype(wide) for part in coefficients), x.astype(wide), **options)
    ours, theirs = both(coefficients, x, device, **options)
    for own, other, right in zip(ours, theirs, exact if "zi" in options else [exact], strict=True):
        assert own.dtype == x.dtype
        assert np.isfinite(other).all(), label
        assert abs(own - right).max() <= 8 * abs(other - right).max(), label


def noise(shape, dtype="float64", seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=shape) + (1j * rng.normal(size=shape) if "complex" in dtype else 0)).astype(dtype)


@pytest.mark.parametrize(
    "coefficients",
    [
        scipy.signal.butter(2, [59, 61], "bandstop", fs=48000),
        scipy.signal.butter(3, 1, "high", fs=48000),
        [scipy.signal.butter(4, 1e-6, output="sos")],
        ([1], [1, -3, 3, -1]),
        ([1], [1, -2 * np.cos(0.001), 1]),
        ([1], [1, -2.00001, 1.00001]),
    ],
    ids=["mains notch", "1 Hz high-pass", "narrow sections", "triple integrator", "oscillator", "unstable"],
)
def test_poles_close_to_one_another_cost_no_more_than_in_a_serial_filter(coefficients, device):
    assert_as_accurate_as_serial(coefficients, noise(200_000 if device == "interpreter" else 1_000_000), device)


def stable_design(rng, family, order, dtype, output):
    """A random design whose poles stay inside the unit circle once its coefficients are rounded."""
    while True:
        band = rng.choice(["lowpass", "highpass", "bandpass", "bandstop"])
        edge = 10 ** rng.uniform(-6, -0.4)
        is_band = band.startswith("band")
        edges = [edge, edge * (1 + 10 ** rng.uniform(-2, 0))] if is_band else edge
        design = scipy.signal.iirfilter(order // (1 + is_band), edges, 1, 60, band, ftype=family, output=output)
        denominators = design[:, 3:] if output == "sos" else [design[1]]
        if all(abs(np.roots(a.astype(dtype).astype(float))).max() < 1 for a in denominators):
            return [design] if output == "sos" else design, f"{family} {band} {edges}"


@pytest.mark.filterwarnings("ignore::scipy.signal.BadCoefficients")
@pytest.mark.parametrize(("output", "order"), [("ba", 4), ("sos", 6)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_classic_designs_are_as_accurate_as_in_a_serial_filter(output, order, dtype, device):
    rng = np.random.default_rng(order)
    time = np.arange(20_000)
    # In the last, the true states are far smaller than the transient of a start from rest.
    signals = [noise(time.size), noise(time.size) + 1e3, np.sin(np.pi * time / time.size) ** 8 * np.cos(2.1 * time)]
    for family in ["butter", "cheby1", "cheby2", "ellip"]:
        for x in signals:
            coefficients, label = stable_design(rng, family, order, dtype, output)
            assert_as_accurate_as_serial(coefficients, x.astype(dtype), device, label)


@pytest.mark.parametrize("dtype", ["complex64", "float64"])
def test_states_and_other_axes_are_as_accurate(dtype, device):
    x = noise((3, 9001, 4), dtype)
    turn = np.exp(0.3j) if dtype == "complex64" else 1
    a = np.poly([0.9995 * turn, 0.99 * turn])
    assert_as_accurate_as_serial(([1, 0.5], a), x, device, axis=1, zi=noise((3, 2, 4), dtype, 1))
    assert_as_accurate_as_serial([[[1, 0.5, 0, *a]]], x, device, axis=1, zi=noise((1, 3, 2, 4), dtype, 1))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_filter_that_cannot_be_cut_gives_a_serial_filters_bits(dtype, device):
    # More samples than a GPU takes in one launch. The results grow, overflow, and then turn into NaN.
    x = noise((2, 70_001), dtype)
    a = np.poly([1.002 if dtype == "float32" else 1.012, 0.3])
    for coefficients, zi in [
        (([0.3, 0.7, 0.1], a), noise((2, 2), dtype)),
        ([[[0.3, 0.7, 0.1, *a]]], noise((1, 2, 2), dtype)),
    ]:
        ours, theirs = both(coefficients, x, device, zi=zi)
        assert np.isfinite(theirs[0][:, 40_000]).all()
        np.testing.assert_equal(ours, list(theirs))


@pytest.mark.parametrize(
    "coefficients",
    [
        ([1, 1], [1, -0.5]),
        ([1, -1], [1, 0.5]),
        ([1, 1], [1, -1]),
        ([1, 0], [1, -0.5]),
        ([1, 2, 1], [1, -0.5, -0.25]),
        [[[1, 2, 1, 1, -0.5, -0.25], [1, 2, 1, 1, -1.999, 0.9995]]],
    ],
    ids=["stays", "alternates", "integrator", "meets a zero", "second order", "sections"],
)
def test_infinities_and_nan_spread_as_in_a_serial_filter(coefficients, device):
    x = noise((6, 9000))
    x[0, 700], x[1, 511], x[2, 4096], x[3, [100, 6000]] = np.inf, -np.inf, np.nan, [np.inf, -np.inf]
    zi = np.zeros((2, 6, 2) if len(coefficients) == 1 else (6, len(coefficients[1]) - 1))
    # In a later section, it must leave the earlier one's states finite.
    zi.reshape(-1, 6, zi.shape[-1])[-1, 4, -1] = np.inf
    for ours, theirs in zip(*both(coefficients, x, device, zi=zi), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-9, 1e-6)


def test_nan_reaches_every_state_of_a_long_numerator():
    x = noise(200)
    x[20] = np.nan
    ours, theirs = both((np.ones(50), [1, -0.5]), x, "interpreter", zi=np.zeros(49))
    np.testing.assert_allclose(ours[1], theirs[1])


def test_samples_near_the_largest_float_do_not_overflow_on_the_way(device):
    notch = scipy.signal.butter(2, [59, 61], "bandstop", fs=48000)
    assert_as_accurate_as_serial(notch, 1e305 * noise(50_000), device)


def test_a_filter_gives_the_same_bits_on_every_run(device):
    notch = scipy.signal.butter(2, [59, 61], "bandstop", fs=48000)
    x = td.asarray(noise(100_000), device=device)
    assert len({np.asarray(td.signal.lfilter(*notch, x)).tobytes() for _ in range(4)}) == 1
