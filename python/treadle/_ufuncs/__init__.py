"""The elementwise functions that are ufuncs in NumPy. They differ only in their names.

Each takes NumPy's keywords, and has the methods at, reduce, accumulate, reduceat and outer.
"""

from treadle._ufuncs.factory import binary, equality, quotient_and_remainder, unary

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count", "bitwise_invert", "bitwise_left_shift",
    "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "conj", "conjugate", "copysign",
    "cos", "cosh", "deg2rad", "degrees", "divide", "divmod", "equal", "exp", "exp2", "expm1", "fabs", "float_power",
    "floor", "floor_divide", "fmax", "fmin", "fmod", "gcd", "greater", "greater_equal", "heaviside", "hypot", "invert",
    "isfinite", "isinf", "isnan", "lcm", "ldexp", "left_shift", "less", "less_equal", "log", "log1p", "log2", "log10",
    "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "mod",
    "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "power", "rad2deg", "radians", "reciprocal",
    "remainder", "right_shift", "rint", "sign", "signbit", "sin", "sinh", "spacing", "sqrt", "square", "subtract",
    "tan", "tanh", "true_divide", "trunc",
]  # fmt: skip

negative = unary("negative", "-x.")
positive = unary("positive", "+x.")
abs = absolute = unary("abs", "The size of each number, which is real.")
fabs = unary("fabs", "The size of each real number, as a float.")
sign = unary("sign", "-1, 0 or 1, or NaN; x / abs(x) for a complex number.")
square = unary("square", "x * x.")
reciprocal = unary("reciprocal", "1 / x, in the type of x.")
conj = conjugate = unary("conj", "The complex conjugates.")
sqrt = unary("sqrt", "The square root.")
cbrt = unary("cbrt", "The cube root.")
exp = unary("exp", "e to the power x.")
exp2 = unary("exp2", "2 to the power x.")
expm1 = unary("expm1", "exp(x) - 1, accurate near 0.")
log = unary("log", "The natural logarithm.")
log2 = unary("log2", "The logarithm to base 2.")
log10 = unary("log10", "The logarithm to base 10.")
log1p = unary("log1p", "log(1 + x), accurate near 0.")
sin = unary("sin", "The sine of radians.")
cos = unary("cos", "The cosine of radians.")
tan = unary("tan", "The tangent of radians.")
asin = arcsin = unary("asin", "The inverse sine.")
acos = arccos = unary("acos", "The inverse cosine.")
atan = arctan = unary("atan", "The inverse tangent.")
sinh = unary("sinh", "The hyperbolic sine.")
cosh = unary("cosh", "The hyperbolic cosine.")
tanh = unary("tanh", "The hyperbolic tangent.")
asinh = arcsinh = unary("asinh", "The inverse hyperbolic sine.")
acosh = arccosh = unary("acosh", "The inverse hyperbolic cosine.")
atanh = arctanh = unary("atanh", "The inverse hyperbolic tangent.")
deg2rad = radians = unary("deg2rad", "Degrees as radians.")
rad2deg = degrees = unary("rad2deg", "Radians as degrees.")
floor = unary("floor", "Rounds down. Integers keep their type.")
ceil = unary("ceil", "Rounds up. Integers keep their type.")
trunc = unary("trunc", "Rounds toward 0. Integers keep their type.")
rint = unary("rint", "Rounds to the nearest whole float, ties to even.")
spacing = unary("spacing", "The step to the next float away from 0.")
isnan = unary("isnan", "Whether each is NaN, or has a part that is.")
isinf = unary("isinf", "Whether each is infinite, or has a part that is.")
isfinite = unary("isfinite", "Whether each is neither infinite nor NaN.")
signbit = unary("signbit", "Whether the sign bit is set, as it is in -0.0.")
logical_not = unary("logical_not", "Whether each is 0.")
bitwise_invert = invert = bitwise_not = unary("bitwise_invert", "~x.")
bitwise_count = unary("bitwise_count", "The number of bits set in abs(x), as uint8.")

add = binary("add", "x1 + x2.")
subtract = binary("subtract", "x1 - x2.")
multiply = binary("multiply", "x1 * x2.")
divide = true_divide = binary("divide", "x1 / x2. Integers give the default float.")
floor_divide = binary("floor_divide", "x1 // x2. An integer over 0 gives 0.")
remainder = mod = binary("remainder", "x1 % x2, which has the sign of x2.")
divmod = quotient_and_remainder("divmod", "floor_divide() and remainder().")
fmod = binary("fmod", "The remainder with the sign of x1.")
pow = power = binary("pow", "x1 ** x2. An integer to a negative integer power is an error.")
float_power = binary("float_power", "pow() in the default float.")
gcd = binary("gcd", "The greatest common divisor.")
lcm = binary("lcm", "The least common multiple.")
atan2 = arctan2 = binary("atan2", "The angle of the point (x2, x1), from -pi to pi.")
hypot = binary("hypot", "sqrt(x1**2 + x2**2), without overflow on the way.")
logaddexp = binary("logaddexp", "log(exp(x1) + exp(x2)), without overflow on the way.")
logaddexp2 = binary("logaddexp2", "log2(2**x1 + 2**x2), without overflow on the way.")
copysign = binary("copysign", "x1 with the sign of x2.")
nextafter = binary("nextafter", "The float next to x1 in the direction of x2.")
heaviside = binary("heaviside", "0 where x1 is negative, 1 where it is positive, and x2 where it is 0.")
ldexp = binary("ldexp", "x1 * 2**x2, for integers x2.")
equal = equality("equal", "x1 == x2.")
not_equal = equality("not_equal", "x1 != x2.")
less = binary("less", "x1 < x2.")
less_equal = binary("less_equal", "x1 <= x2.")
greater = binary("greater", "x1 > x2.")
greater_equal = binary("greater_equal", "x1 >= x2.")
minimum = binary("minimum", "The lesser, or NaN if either is.")
maximum = binary("maximum", "The greater, or NaN if either is.")
fmin = binary("fmin", "The lesser, or NaN only if both are.")
fmax = binary("fmax", "The greater, or NaN only if both are.")
logical_and = binary("logical_and", "Whether neither is 0.")
logical_or = binary("logical_or", "Whether either is not 0.")
logical_xor = binary("logical_xor", "Whether exactly one is 0.")
bitwise_and = binary("bitwise_and", "x1 & x2.")
bitwise_or = binary("bitwise_or", "x1 | x2.")
bitwise_xor = binary("bitwise_xor", "x1 ^ x2.")
bitwise_left_shift = left_shift = binary("bitwise_left_shift", "x1 << x2. A shift by the width or more gives 0.")
bitwise_right_shift = right_shift = binary(
    "bitwise_right_shift", "x1 >> x2. A shift by the width or more leaves the sign."
)
