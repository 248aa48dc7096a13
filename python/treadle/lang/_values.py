"""Numbers in a kernel, and their operators."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, TypeAlias, overload

import numpy

from treadle import _core
from treadle._typing import DType, DTypeLike
from treadle.lang._syntax.advice import why_not_rewritten
from treadle.lang._tracing import DTYPES, at_line, is_float, is_signed, is_unsigned, line, state, type_name

index = numpy.dtype("int64")
"""The type of positions and sizes."""

Given: TypeAlias = "Value | bool | int | float | numpy.generic"


class Composite:
    """A vector or a complex number. Its own operators take precedence over those of its members."""

    __array_ufunc__ = None

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """A function of numbers, extended to operands of which this is one."""
        raise NotImplementedError


def composite_among(operands: tuple[object, ...]) -> Composite | None:
    return next((one for one in operands if isinstance(one, Composite)), None)


def plain(given: Given) -> Value | bool | int | float:
    """A variable's present value; a NumPy scalar as a constant of its type."""
    if isinstance(given, Value):
        return given.value
    if isinstance(given, numpy.generic):
        return Value(_core.convert("exactly", type_name(given.dtype), line(), (given.item(),)))
    if isinstance(given, int) and not -(2**63) <= given < 2**64:
        raise OverflowError(at_line(f"{given} does not fit 64 bits"))
    if isinstance(given, bool | int | float):
        return given
    if isinstance(given, slice):
        raise TypeError(
            at_line("a kernel's arrays take no slices; loop over the items, or load a row with x.vector(i, n)")
        )
    hint = "; pass an array as an argument, and index it, with () if it has no axes" if hasattr(given, "shape") else ""
    raise TypeError(at_line(f"takes a number or a kernel's value, not a {type(given).__name__}{hint}"))


def raw(given: Given, wanted: str | None = None) -> _core.Handle | bool | int | float:
    """As the library takes it. A weak value takes the wanted type, unless that would drop a fraction."""
    own = plain(given)
    if not isinstance(own, Value):
        return own if wanted is None else _core.convert("exactly", wanted, line(), (own,))
    if own.is_weak and wanted is not None and wanted != "bool" and (is_float(wanted) or not is_float(own.type)):
        if own.argument is not None and not is_float(wanted):
            state.trace.narrowed.setdefault((own.argument, wanted), at_line(""))
        return _core.convert("value", wanted, line(), (own.handle,))
    return own.handle


def alike(*operands: Given, floats: bool = False) -> list[Value]:
    """Gives weak operands the others' type. With `floats`, integers become the default float."""
    given = [plain(operand) for operand in operands]
    types = [one.type for one in given if isinstance(one, Value) and not one.is_weak]
    has_weak_float = any(
        is_float(one.type) and one.is_weak if isinstance(one, Value) else isinstance(one, float) for one in given
    )
    if (floats or has_weak_float and bool(types) and "bool" not in types) and not any(map(is_float, types)):
        return [
            Value(_core.convert("value", state.trace.default_float, line(), (raw(one),)), not types) for one in given
        ]
    is_position = any(isinstance(one, Value) and one.is_position for one in given)
    if is_position and types and all(is_signed(one) or is_unsigned(one) for one in types) and "u64" not in types:
        # A Python integer would take the narrower type, in which a position could wrap.
        return [Value(_core.convert("value", "i64", line(), (raw(one),)), is_position=True) for one in given]
    if types:
        common = types[0]
    elif any(is_float(one.type) if isinstance(one, Value) else isinstance(one, float) for one in given):
        common = state.trace.default_float
    elif any(one.type == "u64" if isinstance(one, Value) else one >= 2**63 for one in given):
        common = "u64"
    else:
        common = "bool" if all(isinstance(one, bool) for one in given) else "i64"
    handles = [raw(one, common) for one in given]
    return [Value(one, not types, is_position=is_position) for one in handles if isinstance(one, _core.Handle)]


def applied(name: str, *operands: Given, floats: bool = False) -> Value:
    """One of the library's functions, of operands that have one type."""
    values = alike(*operands, floats=floats)
    result = _core.apply(name, line(), tuple(value.handle for value in values))
    return Value(result, all(value.is_weak for value in values) and result.type != "bool", None, values[0].is_position)


@overload
def select(condition: Given, chosen: Given, otherwise: Given) -> Value: ...
@overload
def select(condition: Given | Composite, chosen: Given | Composite, otherwise: Given | Composite) -> Any: ...
def select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` where the condition holds, else `otherwise`. Both are evaluated."""
    if (composite := composite_among((condition, chosen, otherwise))) is not None:
        return composite.apply(select, condition, chosen, otherwise)
    a, b = alike(chosen, otherwise)
    return Value(_core.apply("select", line(), (raw(condition), a.handle, b.handle)), a.is_weak, None, a.is_position)


def signed(value: Value) -> Value:
    """As a Python integer: a weak int64."""
    return Value(value.astype("int64").handle, is_weak=True)


def position(handle: _core.Handle) -> Value:
    """A position or a size, from any of the language's types for one."""
    return Value(_core.convert("exactly", "i64", line(), (handle,)), is_position=True)


def _power(base: Given, exponent: Given) -> Value:
    if isinstance(exponent, int) and 0 <= exponent <= 8:
        (own,) = alike(base)
        return Value(
            _core.apply("unrolled_power", line(), (own.handle, int(exponent))), own.is_weak, None, own.is_position
        )
    is_fraction = isinstance(exponent, float) or (isinstance(exponent, int) and exponent < 0)
    if is_fraction or any(is_float(alike(one)[0].type) for one in (base, exponent)):
        return applied("pow", base, exponent, floats=True)
    return applied("integer_power", base, exponent)


def _compared(name: str, left: Given, right: Given) -> Value:
    """A weak integer is compared as it is, since the other's type may not hold it."""
    a, b = plain(left), plain(right)
    if not (isinstance(a, Value) and isinstance(b, Value) and (a.is_weak or b.is_weak)):
        return applied(name, a, b)
    if not all(is_signed(one.type) or is_unsigned(one.type) for one in (a, b)):
        return applied(name, a, b)
    if "u64" not in (a.type, b.type):
        return applied(name, a.astype("int64"), b.astype("int64"))
    result = applied(name, a.astype("uint64"), b.astype("uint64"))
    if is_signed(a.type):
        return select(a < 0, name != "equal", result)
    return select(b < 0, name == "not_equal", result) if is_signed(b.type) else result


_Binary: TypeAlias = "Callable[[Value, Given], Value]"


def _with_complex(symbol: Callable[[Any, Any], Any] | None, a: Any, b: Any) -> Any:
    from treadle.lang._complex import Complex  # It is built on this module.

    if symbol is None:
        return NotImplemented
    return symbol(*(Complex(one.real, one.imag) if isinstance(one, complex) else one for one in (a, b)))


def _both_ways(
    function: str | Callable[[Given, Given], Value], symbol: Callable[[Any, Any], Any] | None = None
) -> tuple[_Binary, _Binary]:
    def forward(a: Any, b: Any) -> Any:
        if isinstance(a, Composite) or isinstance(b, Composite):
            return NotImplemented
        if isinstance(a, complex) or isinstance(b, complex):
            return _with_complex(symbol, a, b)
        if symbol is not None:
            # In arithmetic a bool counts as 0 or 1, as in `count += x > 0`.
            a, b = (signed(one) if isinstance(one, Value) and one.type == "bool" else one for one in (a, b))
        return applied(function, a, b) if isinstance(function, str) else function(a, b)

    return forward, lambda a, b: forward(b, a)


class Value:
    """One immutable number in each thread. Operands have one type; Python's numbers are weak, and take the other's.

    A position is a weak int64 too, but it widens a narrower integer that it meets.
    """

    def __init__(
        self, handle: _core.Handle, is_weak: bool = False, argument: int | None = None, is_position: bool = False
    ) -> None:
        self.argument = argument
        self.handle = handle
        self.type = handle.type
        self.is_position = is_position and self.type == "i64"
        self.is_weak = is_weak or self.is_position

    @property
    def value(self) -> Value:
        """Itself. A Var gives what it holds at this point."""
        return self

    @property
    def dtype(self) -> DType:
        """Its type."""
        return DTYPES[self.type]

    def astype(self, dtype: DTypeLike) -> Value:
        """Integers wrap. A float saturates to an integer, and NaN gives 0."""
        return Value(_core.convert("value", type_name(dtype), line(), (raw(self),)))

    def view(self, dtype: DTypeLike) -> Value:
        """The same bits as another type of the same width."""
        return Value(_core.convert("bits", type_name(dtype), line(), (raw(self),)))

    __add__, __radd__ = _both_ways("add", operator.add)
    __sub__, __rsub__ = _both_ways("subtract", operator.sub)
    __mul__, __rmul__ = _both_ways("multiply", operator.mul)
    __truediv__, __rtruediv__ = _both_ways(lambda a, b: applied("divide", a, b, floats=True), operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways("floored_quotient")
    __mod__, __rmod__ = _both_ways("floored_remainder")
    __pow__, __rpow__ = _both_ways(_power)
    __and__, __rand__ = _both_ways("and")
    __or__, __ror__ = _both_ways("or")
    __xor__, __rxor__ = _both_ways("xor")
    __lshift__, __rlshift__ = _both_ways("shift_left")
    __rshift__, __rrshift__ = _both_ways("shift_right")
    __lt__, __gt__ = _both_ways(partial(_compared, "less"))
    __le__, __ge__ = _both_ways(partial(_compared, "less_equal"))

    def __eq__(self, other: Given) -> Value:  # type: ignore[override]
        return _compared("equal", self, other)

    def __ne__(self, other: Given) -> Value:  # type: ignore[override]
        return _compared("not_equal", self, other)

    def __neg__(self) -> Value:
        return applied("negate", self)

    def __pos__(self) -> Value:
        return self.value

    def __abs__(self) -> Value:
        return applied("abs", self)

    def __invert__(self) -> Value:
        return applied("not", self)

    def __bool__(self) -> NoReturn:
        raise TypeError(at_line(f"Python cannot branch on a kernel's value here{why_not_rewritten()}"))

    def __index__(self, *_: object) -> NoReturn:
        advice = why_not_rewritten("; to index a list by it, make the list a lang.table() or a lang.local()")
        raise TypeError(at_line(f"a kernel's value is not known while tracing{advice}"))

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            at_line(
                "array functions do not take a kernel's value; use those of treadle.lang, and to index constants, lang.table()"
            )
        )

    __round__ = __len__ = __index__
    # NumPy's scalars leave an operator to an operand of higher priority.
    __array_priority__ = 1000

    def __repr__(self) -> str:
        return f"<a kernel's {self.dtype}>"
