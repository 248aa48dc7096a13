import itertools

import numpy as np
import pytest
from against_numpy import COMPLEX, DTYPES, FLOATS, INTEGERS, assert_same, compare, sample

import treadle as td

UNARY = """negative positive abs fabs sign square reciprocal real imag conj sqrt cbrt exp exp2 expm1 log log2 log10 log1p
sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh deg2rad rad2deg floor ceil trunc rint round isnan isinf
isfinite isposinf isneginf signbit logical_not bitwise_invert bitwise_count nan_to_num angle"""
BINARY = """add subtract multiply divide floor_divide remainder fmod gcd lcm atan2 hypot logaddexp logaddexp2 copysign
nextafter heaviside equal not_equal less less_equal greater greater_equal minimum maximum fmin fmax logical_and
logical_or logical_xor bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift isclose"""
SPECIAL = [0.0, -0.0, 1, -1, 0.5, -2.5, 0.1, 3, 1e-3, 77, np.inf, -np.inf, np.nan]


def edges(dtype):
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.array([False, True])
    if kind in "iu":
        info = np.iinfo(dtype)
        return np.array([0, 1, 2, 7, 64, info.max, *([-1, -7, info.min + 1] if kind == "i" else [])], dtype)
    return np.array(SPECIAL, dtype) if kind == "f" else sample(12, dtype) * 2


def compare_or_refuse(name, *arrays, **tolerances):
    try:
        with np.errstate(all="ignore"):
            getattr(np, name)(*arrays)
    except TypeError:
        with pytest.raises(TypeError, match=name):
            getattr(td, name)(*map(td.asarray, arrays))
    else:
        compare(f"xp.{name}({', '.join('xy'[: len(arrays)])})", *arrays, **tolerances)


@pytest.mark.parametrize("name", UNARY.split())
def test_a_function_of_one_operand_agrees_for_every_dtype(name):
    for dtype in DTYPES:
        x = edges(dtype)
        # NumPy's integer 1 / 0 depends on the processor.
        compare_or_refuse(name, x[1:] if name == "reciprocal" else x)


@pytest.mark.parametrize("name", BINARY.split())
def test_a_function_of_two_operands_agrees_for_every_dtype(name):
    for dtype in DTYPES:
        x = edges(dtype)
        x = x[:5] if name == "lcm" else x
        compare_or_refuse(name, x[:, None], x, atol=1e-3 if dtype == "float16" and "logadd" in name else 0)


@pytest.mark.parametrize(
    "name", ["sqrt", "exp", "log", "sin", "cosh", "asin", "acos", "atan", "asinh", "acosh", "atanh"]
)
@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_functions_keep_their_cuts_and_limits(name, dtype):
    parts = [0.0, -0.0, 1, -1, 0.5, -2, 1e-12, np.inf, -np.inf, np.nan] + (
        [] if name in ("exp", "sin", "cosh") else [1e30, -1e30]
    )
    z = np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    with np.errstate(all="ignore"):
        theirs = getattr(np, name)(z)
    ours = np.asarray(getattr(td, name)(td.asarray(z, device="interpreter")))
    for part in np.real, np.imag:
        # Beside a NaN, C leaves some signs open.
        signless = np.isnan(z) | np.isnan(theirs)
        assert_same(*(np.where(signless, abs(part(w)), part(w)) for w in (ours, theirs)), atol=1e-20)


def test_dtypes_promote_as_in_numpy():
    for a, b in itertools.product(DTYPES, DTYPES):
        assert td.result_type(a, b) == td.promote_types(a, b) == np.result_type(a, b)
        assert td.can_cast(a, b) == np.can_cast(a, b)
        assert td.result_type(a, b, "float16") == np.result_type(a, b, "float16")
    for dtype, number in itertools.product(DTYPES, [True, 1, 1.0, 1j]):
        assert (td.ones(1, dtype) * number).dtype == (np.ones(1, dtype) * number).dtype


def test_casts_agree_between_all_dtypes():
    for a, b in itertools.product(DTYPES, DTYPES):
        compare(f"xp.astype(x, '{b}')", sample(6, a) if a in INTEGERS else abs(sample(6, a)).astype(a))


def test_integers_of_any_two_types_compare_exactly():
    for a, b in itertools.product(["int8", "int64"], ["uint8", "uint64"]):
        compare("x < y, x == y, y <= x, x != y", edges(a)[:, None], edges(b))
    for dtype in INTEGERS:
        compare("x > -1, x < 300, x == 2**63, -(2**40) >= x, x / 1000", edges(dtype))


def test_a_python_integer_must_fit():
    with pytest.raises(OverflowError, match="add: the integer 256 is out of bounds for uint8"):
        td.zeros(1, "uint8") + 256


@pytest.mark.parametrize("power", [0, 1, 2, 3, 8, 9, -1, -2, -3, 0.5, -0.5, 1.8])
def test_powers_agree_whether_or_not_they_are_specialised(power):
    for dtype in FLOATS + COMPLEX + (["bool", "int8", "uint64"] if power >= 0 else []):
        x = edges(dtype)
        compare(f"xp.pow(x, {power})", x[x != -np.inf] if dtype in FLOATS else x, ulps=32)


def test_an_integer_to_a_negative_power_is_an_error(device):
    x = td.asarray([2, 3], "int32", device=device)
    assert (x**x).tolist() == [4, 27]
    with pytest.raises(ValueError, match="negative integer powers"):
        x**-1
    with pytest.raises(td.ExecutionError, match="negative integer powers"):
        (x**-x).tolist()


@pytest.mark.parametrize(
    "expression",
    [
        "xp.round(x * 100, 1), xp.round(x * 100, -1), xp.round(y * 5, -1), xp.round(y, 2)",
        "xp.clip(x, -0.5, y), xp.clip(y, None, 2), xp.clip(y, -1000, 1000), xp.clip(y, 0.5, None)",
        "xp.where(y, x, 2), xp.where(x > 0, 1, 2.5), xp.where(x > 0, y, 1j)",
        "xp.nan_to_num(x / y, nan=1, posinf=2), xp.ldexp(x, y), xp.angle(x, deg=True)",
        "xp.allclose(x, x + 1e-9), xp.allclose(x, y), xp.array_equal(x, x), xp.array_equal(x, x[1:])",
    ],
)
def test_options_mean_what_they_do_in_numpy(expression):
    compare(expression, sample(40), sample(40, "int8"))


def test_what_shaders_get_wrong_is_right(device):
    def on_device(items, dtype):
        return td.asarray(np.asarray(items, dtype), device=device)

    assert td.isnan(on_device(np.uint32([0x7FFFFFFF]).view("float32"), "float32")).item()
    assert td.tanh(on_device([1000], "float32")).item() == 1
    assert (on_device([-3], "float32") ** 2).item() == 9
    assert td.log1p(on_device([1e-8], "float32")).item() == np.float32(1e-8)
    assert (on_device([-7, 7, -1], "int32") // on_device([2, -2, 3], "int32")).tolist() == [-4, -4, -1]
    assert (on_device([100000007, -1], "int64") % on_device([10, 768], "int64")).tolist() == [7, 767]
    compare("xp.where(x > 0, x, xp.nan)", np.float32([1, -1]), device=device)
    compare("x // y, x % y, xp.fmax(x, y)", edges("float32")[:, None], edges("float32"), device=device)
    compare("x << y, x >> y", edges("int8")[:, None], edges("int8"), device=device)
    compare("xp.asin(x) / x", edges("complex64"), device=device, ulps=32)


def test_a_new_scalar_compiles_nothing(device):
    x = td.asarray(sample(9), device=device)
    td.eval(td.clip(x * 1.5, 0.25, 3) ** 1.25)
    before = td.counters()["compiles"]
    td.eval(td.clip(x * 2.5, 0.75, 4) ** 1.75)
    assert td.counters()["compiles"] == before
