"""The elementwise functions of one or two operands, which differ only in their names."""

from typing import Protocol

from treadle._core import Array, call
from treadle._naming import named
from treadle._typing import Operand

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count", "bitwise_invert", "bitwise_left_shift",
    "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "conj", "conjugate", "copysign",
    "cos", "cosh", "deg2rad", "degrees", "divide", "equal", "exp", "exp2", "expm1", "fabs", "floor", "floor_divide",
    "fmax", "fmin", "fmod", "gcd", "greater", "greater_equal", "heaviside", "hypot", "imag", "invert", "isfinite",
    "isinf", "isnan", "isneginf", "isposinf", "lcm", "ldexp", "left_shift", "less", "less_equal", "log", "log1p",
    "log2", "log10", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum",
    "minimum", "mod", "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "power", "rad2deg",
    "radians", "real", "reciprocal", "remainder", "right_shift", "rint", "sign", "signbit", "sin", "sinh", "sqrt",
    "square", "subtract", "tan", "tanh", "true_divide", "trunc",
]  # fmt: skip


class _Unary(Protocol):
    def __call__(self, x: Operand, /) -> Array: ...


class _Binary(Protocol):
    def __call__(self, x1: Operand, x2: Operand, /) -> Array: ...


def _unary(name: str, doc: str) -> _Unary:
    def function(x: Operand, /) -> Array:
        return call(name, x)

    return named(function, name, doc)


def _binary(name: str, doc: str) -> _Binary:
    def function(x1: Operand, x2: Operand, /) -> Array:
        return call(name, x1, x2)

    return named(function, name, doc)


def _equality(name: str, doc: str) -> _Binary:
    def function(x1: Operand | None, x2: Operand | None, /) -> Array:
        if (x1 is None) == (x2 is None):
            return call(name, x1, x2)
        return call("full_like", x2 if x1 is None else x1, name == "not_equal", bool)

    return named(function, name, doc)


negative = _unary("negative", "-x.")
positive = _unary("positive", "+x.")
abs = absolute = _unary("abs", "The size of each number, which is real.")
fabs = _unary("fabs", "The size of each real number, as a float.")
sign = _unary("sign", "-1, 0 or 1, or NaN; x / abs(x) for a complex number.")
square = _unary("square", "x * x.")
reciprocal = _unary("reciprocal", "1 / x, in the type of x.")
real = _unary("real", "The real parts.")
imag = _unary("imag", "The imaginary parts.")
conj = conjugate = _unary("conj", "The complex conjugates.")
sqrt = _unary("sqrt", "The square root.")
cbrt = _unary("cbrt", "The cube root.")
exp = _unary("exp", "e to the power x.")
exp2 = _unary("exp2", "2 to the power x.")
expm1 = _unary("expm1", "exp(x) - 1, accurate near 0.")
log = _unary("log", "The natural logarithm.")
log2 = _unary("log2", "The logarithm to base 2.")
log10 = _unary("log10", "The logarithm to base 10.")
log1p = _unary("log1p", "log(1 + x), accurate near 0.")
sin = _unary("sin", "The sine of radians.")
cos = _unary("cos", "The cosine of radians.")
tan = _unary("tan", "The tangent of radians.")
asin = arcsin = _unary("asin", "The inverse sine.")
acos = arccos = _unary("acos", "The inverse cosine.")
atan = arctan = _unary("atan", "The inverse tangent.")
sinh = _unary("sinh", "The hyperbolic sine.")
cosh = _unary("cosh", "The hyperbolic cosine.")
tanh = _unary("tanh", "The hyperbolic tangent.")
asinh = arcsinh = _unary("asinh", "The inverse hyperbolic sine.")
acosh = arccosh = _unary("acosh", "The inverse hyperbolic cosine.")
atanh = arctanh = _unary("atanh", "The inverse hyperbolic tangent.")
deg2rad = radians = _unary("deg2rad", "Degrees as radians.")
rad2deg = degrees = _unary("rad2deg", "Radians as degrees.")
floor = _unary("floor", "Rounds down. Integers keep their type.")
ceil = _unary("ceil", "Rounds up. Integers keep their type.")
trunc = _unary("trunc", "Rounds toward 0. Integers keep their type.")
rint = _unary("rint", "Rounds to the nearest whole float, ties to even.")
isnan = _unary("isnan", "Whether each is NaN, or has a part that is.")
isinf = _unary("isinf", "Whether each is infinite, or has a part that is.")
isfinite = _unary("isfinite", "Whether each is neither infinite nor NaN.")
isposinf = _unary("isposinf", "Whether each is +infinity.")
isneginf = _unary("isneginf", "Whether each is -infinity.")
signbit = _unary("signbit", "Whether the sign bit is set, as it is in -0.0.")
logical_not = _unary("logical_not", "Whether each is 0.")
bitwise_invert = invert = bitwise_not = _unary("bitwise_invert", "~x.")
bitwise_count = _unary("bitwise_count", "The number of bits set in abs(x), as uint8.")

add = _binary("add", "x1 + x2.")
subtract = _binary("subtract", "x1 - x2.")
multiply = _binary("multiply", "x1 * x2.")
divide = true_divide = _binary("divide", "x1 / x2. Integers give the default float.")
floor_divide = _binary("floor_divide", "x1 // x2. An integer over 0 gives 0.")
remainder = mod = _binary("remainder", "x1 % x2, which has the sign of x2.")
fmod = _binary("fmod", "The remainder with the sign of x1.")
pow = power = _binary("pow", "x1 ** x2. An integer to a negative integer power is an error.")
gcd = _binary("gcd", "The greatest common divisor.")
lcm = _binary("lcm", "The least common multiple.")
atan2 = arctan2 = _binary("atan2", "The angle of the point (x2, x1), from -pi to pi.")
hypot = _binary("hypot", "sqrt(x1**2 + x2**2), without overflow on the way.")
logaddexp = _binary("logaddexp", "log(exp(x1) + exp(x2)), without overflow on the way.")
logaddexp2 = _binary("logaddexp2", "log2(2**x1 + 2**x2), without overflow on the way.")
copysign = _binary("copysign", "x1 with the sign of x2.")
nextafter = _binary("nextafter", "The float next to x1 in the direction of x2.")
heaviside = _binary("heaviside", "0 where x1 is negative, 1 where it is positive, and x2 where it is 0.")
ldexp = _binary("ldexp", "x1 * 2**x2, for integers x2.")
equal = _equality("equal", "x1 == x2.")
not_equal = _equality("not_equal", "x1 != x2.")
less = _binary("less", "x1 < x2.")
less_equal = _binary("less_equal", "x1 <= x2.")
greater = _binary("greater", "x1 > x2.")
greater_equal = _binary("greater_equal", "x1 >= x2.")
minimum = _binary("minimum", "The lesser, or NaN if either is.")
maximum = _binary("maximum", "The greater, or NaN if either is.")
fmin = _binary("fmin", "The lesser, or NaN only if both are.")
fmax = _binary("fmax", "The greater, or NaN only if both are.")
logical_and = _binary("logical_and", "Whether neither is 0.")
logical_or = _binary("logical_or", "Whether either is not 0.")
logical_xor = _binary("logical_xor", "Whether exactly one is 0.")
bitwise_and = _binary("bitwise_and", "x1 & x2.")
bitwise_or = _binary("bitwise_or", "x1 | x2.")
bitwise_xor = _binary("bitwise_xor", "x1 ^ x2.")
bitwise_left_shift = left_shift = _binary("bitwise_left_shift", "x1 << x2. A shift by the width or more gives 0.")
bitwise_right_shift = right_shift = _binary(
    "bitwise_right_shift", "x1 >> x2. A shift by the width or more leaves the sign."
)
