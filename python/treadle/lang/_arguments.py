"""What a trace depends on in each of its arguments, and how the traced function sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy

from treadle import _core
from treadle._typing import DType
from treadle.lang._complex import Complex
from treadle.lang._tracing import DTYPES, Trace, at_line, state, type_name
from treadle.lang._values import Value

_WEAK_FLOAT = "float"


class Argument(NamedTuple):
    """`type` is that of each part. `axes` is None for a number."""

    type: str
    axes: int | None = None
    is_weak: bool = False
    is_complex: bool = False

    @staticmethod
    def of_dtype(dtype: DType, axes: int | None = None) -> Argument:
        is_complex = dtype.kind == "c"
        return Argument(type_name(numpy.finfo(dtype).dtype if is_complex else dtype), axes, is_complex=is_complex)

    def part_types(self, default_float: str) -> list[str]:
        return [default_float if self.type == _WEAK_FLOAT else self.type] * (2 if self.is_complex else 1)

    def number(self, take: Callable[[str], _core.Handle], position: int | None = None) -> Value | Complex:
        """`take` gives each part from its type."""
        parts = [Value(take(one), self.is_weak, position) for one in self.part_types(state.trace.default_float)]
        return Complex(*parts) if self.is_complex else parts[0]


def described(name: str, position: int, given: object) -> Argument:
    """`name` and `position` are for the error."""
    if isinstance(given, _core.Array):
        return Argument.of_dtype(given.dtype, given.ndim)
    if isinstance(given, numpy.generic):
        return Argument.of_dtype(given.dtype)
    if isinstance(given, bool):
        return Argument("bool")
    if isinstance(given, int):
        return Argument("i64" if given < 2**63 else "u64", is_weak=True)
    if isinstance(given, float | complex):
        return Argument(_WEAK_FLOAT, is_weak=True, is_complex=isinstance(given, complex))
    raise TypeError(
        f"{name}: argument {position + 1} takes a treadle.Array or a number, not a {type(given).__name__}. Use"
        " asarray(), or for a value to compile in, a keyword-only parameter"
    )


def default_float_for(arguments: Iterable[Argument]) -> str:
    """The type of Python's floats in the trace."""
    return "f64" if any(one.type == "f64" for one in arguments) else "f32"


def key_of_options(name: str, options: Mapping[str, object]) -> tuple[object, ...]:
    """0, 0.0, -0.0 and False are equal and trace differently, so the key has each value's text too."""
    for option, value in options.items():
        if type(value).__hash__ is None:
            raise TypeError(at_line(f"{name}: {option} is compiled in, so it must be hashable"))
    return tuple((option, value, repr(value)) for option, value in options.items())


class IntegerLimit(NamedTuple):
    """A Python integer among the arguments that the trace gave a type, which each call's must fit."""

    position: int
    values: range
    dtype: DType
    place: str


def integer_limits(trace: Trace) -> list[IntegerLimit]:
    """Each is for check_integers()."""
    found = [(position, numpy.iinfo(DTYPES[type_]), place) for (position, type_), place in trace.narrowed.items()]
    return [IntegerLimit(k, range(info.min, info.max + 1), numpy.dtype(info.dtype), place) for k, info, place in found]


def check_integers(limits: list[IntegerLimit], given: tuple[Any, ...]) -> None:
    """Raises OverflowError for the first that does not fit."""
    for position, values, dtype, place in limits:
        if int(given[position]) not in values:
            raise OverflowError(f"{place}argument {position + 1}, {given[position]}, does not fit {dtype}")
