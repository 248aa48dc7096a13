"""The elementwise functions that take options."""

from typing import overload

from treadle._core import Array, call, call_many
from treadle._typing import Operand

__all__ = [
    "allclose", "angle", "around", "array_equal", "clip", "isclose", "nan_to_num", "round", "where",
]  # fmt: skip


def round(x: Operand, /, decimals: int = 0) -> Array:
    """Rounds to that many decimal places, ties to even. A negative number rounds to tens, hundreds and so on."""
    return call("round", x, decimals)


around = round


def angle(z: Operand, /, deg: bool = False) -> Array:
    """The angle from the positive real axis, in radians or degrees."""
    radians = call("angle", z)
    return call("rad2deg", radians) if deg else radians


@overload
def where(condition: Operand, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array: ...
def where(condition: Operand, x1: Operand | None = None, x2: Operand | None = None, /) -> Array | tuple[Array, ...]:
    """x1 where the condition is true, and x2 elsewhere. Given only the condition, it is nonzero()."""
    if x1 is None and x2 is None:
        return call_many("nonzero", condition)
    if x1 is None or x2 is None:
        raise ValueError("where: give both x1 and x2, or neither")
    return call("where", condition, x1, x2)


def clip(
    x: Operand,
    /,
    min: Operand | None = None,
    max: Operand | None = None,
    *,
    a_min: Operand | None = None,
    a_max: Operand | None = None,
) -> Array:
    """minimum(maximum(x, min), max). Either bound may be None."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a_min and a_max are other names for min and max; give each bound once")
    return call("clip", x, a_min if min is None else min, a_max if max is None else max)


def nan_to_num(x: Operand, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Array:
    """Replaces NaN, and infinities by the ends of the dtype unless numbers are given for them."""
    return call("nan_to_num", x, nan, posinf, neginf)


def isclose(a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Array:
    """Whether a == b or abs(a - b) <= atol + rtol * abs(b)."""
    return call("isclose", a, b, rtol, atol, equal_nan)


def allclose(a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether isclose() holds everywhere. It waits for the answer."""
    return bool(call("allclose", a, b, rtol, atol, equal_nan))


def array_equal(a1: Operand, a2: Operand, equal_nan: bool = False) -> bool:
    """Whether both have one shape and equal items. It waits for the answer."""
    return bool(call("array_equal", a1, a2, equal_nan))
