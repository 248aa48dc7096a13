"""The elementwise functions that are not ufuncs."""

from typing import overload

from treadle._conversion import unfixed
from treadle._core import Array, Scalar, call, call_many
from treadle._dtypes import as_dtype
from treadle._output import require_cast, stored_elementwise
from treadle._promotion import result_type
from treadle._typing import Casting, DTypeLike, Operand, Out
from treadle._ufuncs.call import delivered, outputs

__all__ = [
    "allclose", "angle", "around", "array_equal", "clip", "imag", "isneginf", "isposinf", "nan_to_num", "real", "round",
    "where",
]  # fmt: skip


def real(x: Operand, /) -> Array:
    """The real parts, as a view."""
    return x.real if isinstance(x, Scalar) else call("real", x)


def imag(x: Operand, /) -> Array:
    """The imaginary parts, as a view. Those of real numbers are read-only."""
    return x.imag if isinstance(x, Scalar) else call("imag", x)


def isposinf(x: Operand, /, out: Out = None) -> Array:
    """Whether each is +infinity."""
    return stored_elementwise("isposinf", call("isposinf", x), out, "same_kind", True)


def isneginf(x: Operand, /, out: Out = None) -> Array:
    """Whether each is -infinity."""
    return stored_elementwise("isneginf", call("isneginf", x), out, "same_kind", True)


def round(x: Operand, /, decimals: int = 0, out: Out = None) -> Array:
    """Rounds to that many decimal places, ties to even. A negative number rounds to tens, hundreds and so on."""
    rounded = call("round", x, decimals)
    return rounded if out is None else stored_elementwise("round", rounded, out, "same_kind", True)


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
    out: Out | tuple[Out] = None,
    *,
    where: Operand = True,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
    a_min: Operand | None = None,
    a_max: Operand | None = None,
) -> Array:
    """minimum(maximum(x, min), max). Either bound may be None."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a_min and a_max are other names for min and max; give each bound once")
    low, high = a_min if min is None else min, a_max if max is None else max
    if out is None and where is True and dtype is None and casting == "same_kind":
        return call("clip", x, low, high)
    operands = [
        one if one is None or isinstance(one, int | float | complex) else unfixed(one) for one in (x, low, high)
    ]
    common = result_type(*(one for one in operands if one is not None)) if dtype is None else as_dtype(dtype)
    for one in operands:
        if one is not None:
            require_cast(
                "clip", "an operand", one.dtype if isinstance(one, Array) else result_type(common, one), common, casting
            )
    if dtype is not None:
        operands = [None if one is None else call("astype", one, common) for one in operands]
    return delivered("clip", call("clip", *operands), outputs("clip", out, 1)[0], where, casting, "K")


def nan_to_num(
    x: Operand, /, copy: bool | None = True, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """Replaces NaN, and infinities by the ends of the dtype unless numbers are given. Without `copy`, x changes."""
    result = call("nan_to_num", x, nan, posinf, neginf)
    if copy or isinstance(x, Scalar) or not isinstance(x, Array):
        return result
    x[...] = result
    return x if x.ndim != 0 else result


def allclose(a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether isclose() holds everywhere. It waits for the answer."""
    return bool(call("allclose", a, b, rtol, atol, equal_nan))


def array_equal(a1: Operand, a2: Operand, equal_nan: bool = False) -> bool:
    """Whether both have one shape and equal items. It waits for the answer."""
    return bool(call("array_equal", a1, a2, equal_nan))
