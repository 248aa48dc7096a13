"""The two 8-bit floats, against tables that are built from their definitions."""

import pickle

import numpy as np
import pytest

import treadle as td

FORMATS = {"float8_e4m3fn": (3, 7), "float8_e5m2": (2, 15)}


def finite_values(name):
    """Those that are not negative, by their bits, and then the one that would come next."""
    fraction_bits, bias = FORMATS[name]
    exponent, fraction = np.divmod(np.arange(0x80 if name == "float8_e4m3fn" else 0x7D), 1 << fraction_bits)
    return np.ldexp(
        np.where(exponent, fraction + (1 << fraction_bits), 2.0 * fraction), exponent - bias - fraction_bits
    )


def rounded(x, name):
    values, size = finite_values(name), np.abs(x.astype(float))
    above = np.searchsorted(values, size).clip(1, len(values) - 1)
    middle = (values[above - 1] + values[above]) / 2
    bits = np.where((size < middle) | ((size == middle) & (above % 2 == 1)), above - 1, above)
    too_large = np.nan if name == "float8_e4m3fn" else np.inf
    return np.where(np.isnan(size), np.nan, np.copysign(np.where(bits == len(values) - 1, too_large, values[bits]), x))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("source", ["float16", "float32", "float64", "int32"])
def test_casts_round_to_nearest_even(device, name, source):
    if source == "float64" and device == "webgpu_standard":
        source = "float32"
    values = finite_values(name)
    if source == "int32":
        x = np.append(np.arange(-70000, 70000, 7), np.arange(600)).astype(source)
    else:
        ties = np.append(values[:-1], (values[1:] + values[:-1]) / 2).astype(source)
        near = [np.nextafter(ties, ties.dtype.type(end)) for end in (0, np.inf)]
        x = np.concatenate([ties, *near, np.array([np.inf, np.nan, 65000], source)])
        x = np.append(x, -x)
    stored = td.asarray(x, device=device).astype(name)
    td.eval(stored)
    assert stored.dtype == getattr(td, name) and stored.nbytes == x.size
    result, expected = np.asarray(stored), rounded(x, name)
    np.testing.assert_array_equal(result, expected)
    np.testing.assert_array_equal(np.signbit(result[expected == 0]), np.signbit(expected[expected == 0]))


@pytest.mark.parametrize("name", FORMATS)
def test_arrays_of_them_move_compare_and_promote(device, name):
    items = rounded(np.random.default_rng(0).standard_normal((6, 50)) * 9, name)
    x = td.asarray(items.astype(np.float32), device=device).astype(name)
    np.testing.assert_array_equal(td.sort(x.T[::-1], axis=0), np.sort(items.T, axis=0))
    np.testing.assert_array_equal(x.max(1), items.max(1))
    np.testing.assert_array_equal(-abs(x[x > 1]) * 3, rounded(-3 * items[items > 1], name))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(x)), items)
    assert (x + td.ones(50, td.float16, device=device)).dtype == td.float16
    assert (x @ x.T).dtype == td.float32
    np.testing.assert_allclose(td.vecdot(x, x), (items**2).sum(1), rtol=1e-5)
    assert td.finfo(name).max == finite_values(name)[-2]
    assert td.nn.softmax(x).dtype == td.float16
    with pytest.raises(TypeError, match=name):
        td.random.default_rng(0).standard_normal(3, name)


def test_a_python_number_never_turns_into_nan():
    @td.kernel
    def test(out, x):
        out[0] = x[0] < 500

    x = td.asarray([1, 2, 3], dtype=td.float8_e4m3fn)
    assert (x < 448).all()
    for expression in lambda: x < 1000, lambda: td.clip(x, 0, np.inf), lambda: td.maximum(x, -np.inf):
        with pytest.raises(OverflowError, match="cast the array to a wider float"):
            expression()
    with pytest.raises((td.KernelError, OverflowError, TypeError), match="500"):
        test[1](td.zeros(1, td.bool), x)
