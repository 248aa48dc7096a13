"""The functions of the language. Each has the meaning of C++'s of the same name."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from treadle import _core
from treadle._naming import named
from treadle._typing import DTypeLike
from treadle.lang._tracing import at_line, line, type_name
from treadle.lang._values import Given, Value, alike, applied, composite_among, position, raw, select

__all__ = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cast", "cbrt", "ceil", "copysign", "cos", "cosh",
    "erf", "erfc", "exp", "exp2", "expm1", "extent", "extents", "floor", "fmod", "gamma", "global_coordinates",
    "global_index", "hypot", "isfinite", "isinf", "isnan", "leading_zeros", "lgamma", "local_coordinates",
    "local_index", "log", "log1p", "log2", "log10", "maximum", "minimum", "multiply_add", "multiply_high", "popcount",
    "reverse_bits", "rint", "rotate_left", "rotate_right", "rsqrt", "select", "signbit", "sin", "sinh", "sqrt",
    "subgroup_all", "subgroup_any", "subgroup_bit_and", "subgroup_bit_or", "subgroup_bit_xor",
    "subgroup_exclusive_bit_and", "subgroup_exclusive_bit_or", "subgroup_exclusive_bit_xor", "subgroup_exclusive_max",
    "subgroup_exclusive_min", "subgroup_exclusive_product", "subgroup_exclusive_sum", "subgroup_inclusive_bit_and",
    "subgroup_inclusive_bit_or", "subgroup_inclusive_bit_xor", "subgroup_inclusive_max", "subgroup_inclusive_min",
    "subgroup_inclusive_product", "subgroup_inclusive_sum", "subgroup_index", "subgroup_lane", "subgroup_max",
    "subgroup_min", "subgroup_product", "subgroup_shuffle", "subgroup_size", "subgroup_sum", "tan", "tanh",
    "trailing_zeros", "trunc", "within_extents", "workgroup_coordinates", "workgroup_counts", "workgroup_index",
    "workgroup_size",
]  # fmt: skip


def cast(value: Given, dtype: DTypeLike) -> Value:
    """value.astype(dtype), also of a Python number."""
    return Value(_core.convert("value", type_name(dtype), line(), (raw(value),)))


def _row(name: str, count: int, floats: bool = False) -> Callable[..., Any]:
    def function(*operands: Given) -> Any:
        if len(operands) != count:
            raise TypeError(at_line(f"{name}() takes {count} arguments, not {len(operands)}"))
        if count == 0:
            return Value(_core.apply(name, line(), ()))
        if (composite := composite_among(operands)) is not None:
            return composite.apply(function, *operands)
        return applied(name, *operands, floats=floats)

    return named(function, name, f"The kernel language's {name}(), of {count} operands.")


def _position(name: str) -> Callable[[], Value]:
    return named(lambda: position(_core.apply(name, line(), ())), name, f"The kernel language's {name}().")


def _of_floats(name: str, count: int = 1) -> Callable[..., Any]:
    return _row(name, count, floats=True)


def is_weak(number: Given) -> bool:
    """Whether it is a value on the device that takes the type that it meets."""
    return isinstance(number, Value) and number.is_weak


def _with_count(name: str) -> Callable[[Given, Given], Value]:
    def function(x: Given, count: Given) -> Value:
        own = alike(x)[0]
        return Value(
            _core.apply(name, line(), (own.handle, raw(count, "u32" if is_weak(count) else None))),
            is_position=own.is_position,
        )

    return named(function, name, f"The kernel language's {name}(), of a value and an integer of any type.")


def _over_lanes(operation: str) -> list[Callable[..., Any]]:
    return [_row(f"subgroup_{lanes}{operation}", 1) for lanes in ["", "inclusive_", "exclusive_"]]


def _coordinates(name: str) -> Callable[[], tuple[Value, ...]]:
    def function() -> tuple[Value, ...]:
        return tuple(position(_core.apply(name, line(), (axis,))) for axis in range(3))

    return named(function, name, "Along x, y and z, of which x varies fastest between neighbours.")


# fmt: off
global_index, extent, workgroup_index, local_index = map(
    _position, ["global_index", "extent", "workgroup_index", "local_index"])
within_extents, workgroup_size = (_row(name, 0) for name in ["within_extents", "workgroup_size"])
global_coordinates, workgroup_coordinates, local_coordinates, extents, workgroup_counts = map(
    _coordinates, ["global_coordinates", "workgroup_coordinates", "local_coordinates", "extents", "workgroup_counts"])

minimum, maximum, multiply_high = (_row(name, 2) for name in ["minimum", "maximum", "multiply_high"])
multiply_add = _row("multiply_add", 3)
isnan, isinf, isfinite, signbit = (_row(name, 1) for name in ["isnan", "isinf", "isfinite", "signbit"])
popcount, leading_zeros, trailing_zeros, reverse_bits = (
    _row(name, 1) for name in ["popcount", "leading_zeros", "trailing_zeros", "reverse_bits"])
rotate_left, rotate_right = map(_with_count, ["rotate_left", "rotate_right"])

floor, ceil, trunc, rint = map(_of_floats, ["floor", "ceil", "trunc", "rint"])
sqrt, rsqrt, cbrt, exp, exp2, expm1 = map(_of_floats, ["sqrt", "rsqrt", "cbrt", "exp", "exp2", "expm1"])
log, log2, log10, log1p = map(_of_floats, ["log", "log2", "log10", "log1p"])
sin, cos, tan, asin, acos, atan = map(_of_floats, ["sin", "cos", "tan", "asin", "acos", "atan"])
sinh, cosh, tanh, asinh, acosh, atanh = map(_of_floats, ["sinh", "cosh", "tanh", "asinh", "acosh", "atanh"])
erf, erfc, gamma, lgamma = map(_of_floats, ["erf", "erfc", "gamma", "lgamma"])
atan2, hypot, fmod, copysign = (_of_floats(name, 2) for name in ["atan2", "hypot", "fmod", "copysign"])

subgroup_size, subgroup_lane, subgroup_index = (_row(f"subgroup_{name}", 0) for name in ["size", "lane", "index"])
subgroup_shuffle = _with_count("subgroup_shuffle")
subgroup_any, subgroup_all = (_row(f"subgroup_{name}", 1) for name in ["any", "all"])
subgroup_sum, subgroup_inclusive_sum, subgroup_exclusive_sum = _over_lanes("sum")
subgroup_product, subgroup_inclusive_product, subgroup_exclusive_product = _over_lanes("product")
subgroup_min, subgroup_inclusive_min, subgroup_exclusive_min = _over_lanes("min")
subgroup_max, subgroup_inclusive_max, subgroup_exclusive_max = _over_lanes("max")
subgroup_bit_and, subgroup_inclusive_bit_and, subgroup_exclusive_bit_and = _over_lanes("bit_and")
subgroup_bit_or, subgroup_inclusive_bit_or, subgroup_exclusive_bit_or = _over_lanes("bit_or")
subgroup_bit_xor, subgroup_inclusive_bit_xor, subgroup_exclusive_bit_xor = _over_lanes("bit_xor")

fast = SimpleNamespace(
    **{name: _of_floats(f"fast_{name}") for name in ["sin", "cos", "exp", "exp2", "log", "log2", "tanh", "rsqrt"]},
    **{name: _of_floats(f"fast_{name}", 2) for name in ["pow", "divide"]})
"""A GPU's own approximations, of a few instructions each."""
# fmt: on
