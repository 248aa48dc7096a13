"""Elementwise functions, operators and casts."""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from sweep import COMPLEX, FLOATS, INEXACT, INTEGERS, REAL, Case, Operand, each

EXACT_UNARY = """negative positive fabs conj floor ceil trunc rint isnan isinf isfinite isposinf isneginf
signbit logical_not bitwise_invert bitwise_count"""
ROUNDED_UNARY = """abs sign square sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh
asinh acosh atanh deg2rad rad2deg"""
COMPARISONS = "equal not_equal less less_equal greater greater_equal"
EXACT_BINARY = """add subtract fmod gcd lcm copysign heaviside logical_and logical_or logical_xor bitwise_and
bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift"""
DTYPES = [np.dtype(name) for name in (REAL + COMPLEX).split()]
POWERS = [0, 1, 2, 3, 8, 9, -1, -2, -3, -0.5, 2.0]
VECTOR = Operand("n", fixed=True)
LONG = {"n": (40,)}


def nonzero_integers(x):
    return np.where(x == 0, x.dtype.type(1), x) if x.dtype.kind in "biu" else x


def quotient(x, y):
    """As in C, a finite number over any complex infinity is 0. NumPy has NaN for some."""
    return np.where(np.isfinite(x) & np.isinf(y), 0, x / y)


def rounded_integers(x, decimals):
    """NumPy rounds integers by way of floats."""
    return np.array([round(int(item), decimals) % 2**64 for item in x], np.uint64).astype(x.dtype)


CASES = [
    *each("xp.{}(x)", EXACT_UNARY, x="n", lengths=LONG, ulps=0, signed_zeros=True),
    # NumPy asks a Python number for its own parts, and those of a bool are integers.
    *each("xp.{}(x)", "real imag", x="n", without="scalar", ulps=0, signed_zeros=True),
    *each("xp.{}(x)", ROUNDED_UNARY, x="n", lengths=LONG, dtypes=REAL, signed_zeros=True),
    *each(
        "xp.{}(x)",
        ROUNDED_UNARY.replace("expm1", "").replace("log1p", ""),
        x="n",
        lengths=LONG,
        dtypes=COMPLEX,
        ulps=12,
    ),
    Case(
        "xp.expm1(x)",
        x="n",
        lengths=LONG,
        dtypes=COMPLEX,
        ulps=12,
        exact="np.where(np.real(x) == -np.inf, -1, np.expm1(x))",
    ),
    # NumPy's complex log1p is log(1 + x), in long double too.
    Case(
        "xp.log1p(x)",
        x="n",
        lengths=LONG,
        dtypes=COMPLEX,
        without="scalar",
        exact="np.where(abs(x) < 1e-3, -sum((-x)**k / k for k in range(1, 8)), np.log1p(x))",
    ),
    # NumPy's integer 1 / 0 depends on the processor.
    Case(
        "xp.reciprocal(x)",
        x=Operand("n", then=nonzero_integers, fixed=True),
        lengths=LONG,
        exact="quotient(1, x)",
        quotient=quotient,
    ),
    *each("xp.{}(x, y)", COMPARISONS, x="m 1", y="n", ulps=0),
    *each("xp.{}(x, y)", EXACT_BINARY, x="m 1", y="n", ulps=0, signed_zeros=True),
    # Which of two zeros NumPy gives depends on the processor and the dtype.
    *each("xp.{}(x, y)", "minimum maximum fmin fmax nextafter", x="m 1", y="n", ulps=0),
    *each(
        "xp.{}(x, y)",
        "multiply divide floor_divide remainder divmod atan2 hypot",
        x="m 1",
        y="n",
        dtypes=REAL,
        signed_zeros=True,
    ),
    Case("xp.multiply(x, y)", x="m 1", y="n", dtypes=COMPLEX),
    Case("xp.divide(x, y)", x="m 1", y="n", dtypes=COMPLEX, exact="quotient(x, y)", quotient=quotient),
    *each("xp.{}(x, y)", "logaddexp logaddexp2", x="m 1", y="n", scale="np.minimum(1, abs(np.maximum(x, y)))"),
    Case("xp.pow(x, y)", x="m 1", y="n", dtypes=REAL, signed_zeros=True),
    # The angle of a complex number to a huge power has no right digit, in any library.
    Case("xp.pow(x, y)", x="m 1", y=Operand("n", values="ordinary"), dtypes=COMPLEX, scale="abs(x**y * y * np.log(x))"),
    # NumPy checks an integer's power only when it has an item to raise.
    Case("xp.pow(x, k)", x="n", lengths=LONG, k=POWERS, dtypes=REAL, without="empty"),
    Case("x**0.5", x=VECTOR, dtypes="int8 float32 float64 complex64", signed_zeros=True),
    Case(
        "xp.pow(x, k)",
        x=VECTOR,
        lengths=LONG,
        k=POWERS,
        dtypes=COMPLEX,
        scale="abs(x**k * k * np.log(x))",
        exact="np.where(np.isinf(x) & (k < 0), 0, x**k)",
    ),
    Case(
        "xp.ldexp(x, k)",
        x=Operand("m 1", fixed=True),
        k=Operand("n", dtypes="bool int8 uint16 int32 int64", fixed=True),
        ulps=0,
        signed_zeros=True,
    ),
    Case(
        "xp.sinc(x)",
        x="n",
        lengths=LONG,
        exact="np.where(np.isreal(x) & np.isfinite(x) & (abs(x) > 1e30), 0, np.sinc(x))",
        scale="np.minimum(1, 4 / abs(x))",
    ),
    Case("xp.angle(x, deg=deg)", x="n", deg=[False, True]),
    Case(
        "xp.round(x, decimals=k)",
        x="n",
        lengths=LONG,
        k=[0, 1, 3, -1, -2, 9, 40, -40, 310, -310],
        dtypes="bool " + INEXACT,
        without="scalar",
        ulps=2,
        exact="np.round(x * np.longdouble(10)**k) / np.longdouble(10)**k",
    ),
    Case(
        "xp.round(x, k)",
        theirs="rounded(x, k)",
        x=VECTOR,
        k=[0, 2, -1, -2, -18, -19, -40],
        dtypes=INTEGERS,
        rounded=rounded_integers,
    ),
    Case("xp.where(c, x, y)", c="m n", x="m 1", y="n", ulps=0, signed_zeros=True),
    Case("xp.select([x > 0, x < -1], [y, x], default=k)", x=VECTOR, y=VECTOR, k=[0, 0.7, True], ulps=0),
    Case("xp.clip(x, y, z)", x="m n", y="n", z="m 1", dtypes=REAL, ulps=0),
    Case(
        "xp.clip(x, min=low, max=high)", x="n", low=[None, -1000, 0.7, 300, np.nan], high=[2, 1000, None, -1, 1], ulps=0
    ),
    # NumPy's clip overlooks a NaN in one part of a complex bound.
    Case("xp.clip(x, a_min=-1, a_max=y)", x="n", y="n", without="nonfinite", ulps=0),
    Case("xp.nan_to_num(x)", x="n", ulps=0, signed_zeros=True),
    Case("xp.nan_to_num(x, nan=k, posinf=7, neginf=-1e300)", x="n", k=[-1, np.inf, 0.1], ulps=0),
    Case("xp.isclose(x, y), xp.isclose(x, x, equal_nan=True)", x="m 1", y="n"),
    Case("xp.isclose(x, y, rtol=0.25, atol=0.5)", x="m 1", y="n"),
    Case("xp.allclose(x, y, rtol=4, atol=2), xp.allclose(x, x, equal_nan=flag)", x="n", y="n", flag=[False, True]),
    Case("xp.array_equal(x, y), xp.array_equal(x, x, equal_nan=flag)", x="n", y="n", flag=[False, True]),
    *each("x {} y", "+ - & << < ==", x="m 1", y="n", ulps=0),
    *each("x {}= y; x", "+ - * / // |", x=Operand("m n", fixed=True), y="n", dtypes=REAL),
    Case("x == None, x != None, None == x, xp.equal(x, None), np.not_equal(None, x)", x=VECTOR),
    *each("x {} None", "< +", x=VECTOR, without="empty"),
    Case(
        "x == other, other != x",
        x=Operand("3", fixed=True),
        other=["text", object(), range(3), Fraction(1, 2), Fraction(1, 3), Decimal(1)],
        dtypes=REAL,
    ),
    Case(
        "x < k, x == k, k >= x",
        x="n",
        k=[300, -1, 2**63, -(2**63) - 1, 2**70, -(10**30), 0.7, 1e300],
        dtypes=INTEGERS + INEXACT,
    ),
    *each(
        "np.{}(x, y, dtype=to)",
        "equal less logical_and add subtract divide hypot",
        x="n",
        y="n",
        to=DTYPES,
        # The case of complex division covers infinite divisors.
        without="limits nonfinite",
    ),
    *each("np.{}(x, dtype=to)", "isnan logical_not signbit abs sqrt negative bitwise_count", x="n", to=DTYPES),
    Case("np.ldexp(x, k, dtype=to)", x="n", k=Operand("n", dtypes="int8 int32"), to=DTYPES),
    Case(
        "xp.astype(x, to, copy=True, device=device)",
        x=VECTOR,
        to=DTYPES,
        dtypes="bool " + INTEGERS,
        ulps=0,
    ),
    # NumPy leaves to the processor a cast of a float to an integer that does not hold it.
    Case(
        "xp.astype(x, to)",
        x=VECTOR,
        to=DTYPES[:1] + DTYPES[9:],
        dtypes=INEXACT,
        ulps=0,
        signed_zeros=True,
    ),
    Case("xp.astype(abs(x), to)", x=Operand("n", values="ordinary", fixed=True), to=DTYPES[1:9], dtypes=FLOATS),
    Case("xp.result_type(x, y, to), xp.promote_types(dtype, to), xp.can_cast(dtype, to)", x="n", y="n", to=DTYPES),
]
