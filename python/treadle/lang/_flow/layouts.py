"""How the values that one Python variable has on several paths are stored in kernel variables."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy

from treadle import _core
from treadle.lang._complex import Complex
from treadle.lang._flow.snapshot import UNBOUND, is_same
from treadle.lang._tracing import DTYPES, is_float, line, state, type_name
from treadle.lang._values import Value, plain, raw, signed


@dataclass(frozen=True)
class Constant:
    """The same Python object on every path. It needs no variable."""

    value: object = field(compare=False)


@dataclass(frozen=True)
class Number:
    """One variable."""

    type: str
    is_weak: bool = False
    is_position: bool = False


@dataclass(frozen=True)
class Aggregate:
    """A tuple, a list, a dict or a dataclass, stored member by member."""

    members: tuple[Layout, ...]
    example: object = field(compare=False)


@dataclass(frozen=True)
class Optional:
    """A value that some paths never assign, and a flag that says whether this thread's path did."""

    inner: Layout


@dataclass(frozen=True)
class Conflict:
    """Values that no variable can hold. It also stands in for them, so that only a later use is an error."""

    reason: str = field(compare=False)


@dataclass(frozen=True, eq=False)
class MaybeBound:
    """What a Python variable holds after an Optional."""

    is_bound: Value
    value: object


Layout: TypeAlias = Constant | Number | Aggregate | Optional | Conflict

_INTEGER = Number("i64", is_weak=True)
_BOOL = Number("bool")


def _number_of(value: object) -> Number | None:
    if isinstance(value, Value):
        return Number(value.type, value.is_weak and value.type != "bool", value.is_position)
    if isinstance(value, numpy.bool | numpy.integer | numpy.floating):
        return Number(type_name(value.dtype))
    if isinstance(value, bool):
        return _BOOL
    if isinstance(value, int):
        return _INTEGER if value < 2**63 else Number("u64", is_weak=True)
    return Number(state.trace.default_float, is_weak=True) if isinstance(value, float) else None


def _common(numbers: set[Number]) -> Number | None:
    """Python's numbers take the type of the others, as they do in arithmetic."""
    if len(numbers) > 1:
        numbers = numbers - {_BOOL}
    candidates = [one for one in numbers if not one.is_weak]
    if any(is_float(one.type) for one in numbers) and not all(is_float(one.type) for one in candidates):
        return None
    if candidates:
        return candidates[0] if len(candidates) == 1 else None
    return max(numbers, key=lambda one: (is_float(one.type), one.type == "u64", one.is_position))


def _members(value: Any) -> dict[Any, Any] | None:
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return value
    if isinstance(value, complex):
        return {"real": value.real, "imag": value.imag}
    if dataclasses.is_dataclass(value) and not isinstance(value, type | Conflict | MaybeBound):
        return {one.name: getattr(value, one.name) for one in dataclasses.fields(value)}
    return None


def _rebuilt(example: Any, members: list[Any]) -> object:
    if isinstance(example, tuple):
        return tuple.__new__(type(example), members)
    if isinstance(example, complex):
        return Complex(*members) if any(isinstance(one, Value) for one in members) else example
    if isinstance(example, list):
        return members
    keys = list(_members(example) or ())
    if isinstance(example, dict):
        return dict(zip(keys, members, strict=True))
    result = copy.copy(example)
    for key, member in zip(keys, members, strict=True):
        object.__setattr__(result, key, member)
    return result


def frozen(value: Any, is_older: Callable[[object], bool]) -> Any:
    """A copy that later changes to the value's lists and records do not reach. Older objects keep their identity."""
    members = None if is_older(value) else _members(value)
    return value if members is None else _rebuilt(value, [frozen(one, is_older) for one in members.values()])


def _class_of(value: object) -> type:
    return Complex if isinstance(value, complex) else type(value)


def _as_complex(value: Any) -> Any:
    """A real number that meets a complex one becomes complex, as in `z = 0` before a loop."""
    return Complex(value, 0.0) if _number_of(value) else value


def _is_mutable(value: Any) -> bool:
    return not isinstance(value, tuple) and not getattr(getattr(value, "__dataclass_params__", None), "frozen", False)


def is_changeable(value: object) -> bool:
    """Whether it is a list, a dict or a record that can be changed in place. A join makes a copy of such a thing."""
    return _members(value) is not None and not isinstance(value, complex) and _is_mutable(value)


def _described(value: object) -> str:
    if number := _number_of(value):
        return f"a Python {'float' if is_float(number.type) else 'int'}" if number.is_weak else str(DTYPES[number.type])
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else f"a {type(value).__name__}"


def layout_of(values: Sequence[Any], before: Any, is_older: Callable[[object], bool]) -> Layout:
    """`before` is the value from before the paths parted, and `is_older` tells the objects that existed then."""
    first = values[0]
    if conflict := next((one for one in values if isinstance(one, Conflict)), None):
        return conflict
    is_uniform = all(is_same(one, first) for one in values)
    if is_uniform and (is_same(first, before) or first is UNBOUND):
        return Constant(first)
    if any(one is UNBOUND or isinstance(one, MaybeBound) for one in values):
        bound = [one.value if isinstance(one, MaybeBound) else one for one in values if one is not UNBOUND]
        inner = layout_of(bound, UNBOUND, is_older)
        return inner if isinstance(inner, Conflict) else Optional(inner)
    if is_uniform and not isinstance(first, Value) and (_members(first) is None or is_older(first)):
        return Constant(first)

    if any(isinstance(one, Complex | complex) for one in values):
        values = list(map(_as_complex, values))
        first = values[0]
    kinds = " or ".join(dict.fromkeys(map(_described, values)))
    numbers = [number for number in map(_number_of, values) if number]
    if len(numbers) == len(values):
        return _common(set(numbers)) or Conflict(f"is {kinds}, depending on the thread; convert one with astype()")

    members = [_members(one) or {} for one in values]
    if _members(first) is None or any(
        _class_of(one) is not _class_of(first) or list(own) != list(members[0])
        for one, own in zip(values, members, strict=True)
    ):
        return Conflict(
            f"is {kinds}, chosen by a condition on the device; only numbers, and tuples, lists and records of one"
            " shape, can differ between threads"
        )
    if any(_is_mutable(one) and is_older(one) and one is not before for one in values):
        return Conflict(f"is one of several existing {type(first).__name__}s, depending on the thread; assign a copy")
    earlier = _members(before) or {}
    parts = [layout_of([own[key] for own in members], earlier.get(key, UNBOUND), is_older) for key in members[0]]
    return next((part for part in parts if isinstance(part, Conflict)), Aggregate(tuple(parts), first))


def holds_python_number(value: object) -> bool:
    """Whether it is, or contains, a number that is known while tracing."""
    return isinstance(value, int | float) or any(map(holds_python_number, (_members(value) or {}).values()))


def widest_layout(value: object) -> Layout:
    """The layout in which every number of the value may change."""
    if (members := _members(value)) is not None:
        return Aggregate(tuple(map(widest_layout, members.values())), value)
    return _number_of(value) or Constant(value)


def numbers_in(layout: Layout) -> Iterator[Number]:
    if isinstance(layout, Number):
        yield layout
    elif isinstance(layout, Optional):
        yield _BOOL
        yield from numbers_in(layout.inner)
    elif isinstance(layout, Aggregate):
        for member in layout.members:
            yield from numbers_in(member)


def declare(layout: Layout) -> list[_core.Handle]:
    """The layout's variables, each holding zero."""
    zeros = (_core.convert("value", number.type, line(), (0,)) for number in numbers_in(layout))
    return [_core.apply("variable", line(), (zero,)) for zero in zeros]


def _converted(value: Any, number: Number) -> _core.Handle | bool | int | float:
    own = plain(value)
    if isinstance(own, Value) and own.type == "bool" != number.type:
        own = signed(own)
    return raw(int(own) if isinstance(own, bool) and number != _BOOL else own, number.type)


def store(layout: Layout, variables: Iterator[_core.Handle], value: Any) -> None:
    """Writes the parts of the value that fit. If some do not, the layout is out of date, and another pass follows."""
    if isinstance(layout, Number):
        variable, own = next(variables), _number_of(value)
        if own and _common({own, layout}) == layout:
            _core.apply("write", line(), (variable, _converted(value, layout)))
    elif isinstance(layout, Optional):
        is_maybe = isinstance(value, MaybeBound)
        store(_BOOL, variables, value.is_bound if is_maybe else value is not UNBOUND)
        store(layout.inner, variables, value.value if is_maybe else value)
    elif isinstance(layout, Aggregate):
        is_complex = _class_of(layout.example) is Complex
        members = iter((_members(_as_complex(value) if is_complex else value) or {}).values())
        for member in layout.members:
            store(member, variables, next(members, UNBOUND))


def load(layout: Layout, variables: Iterator[_core.Handle], example: Any = UNBOUND) -> Any:
    """Reads the value back. Given an example, its constants and classes replace those of an earlier pass."""
    if isinstance(layout, Number):
        return Value(_core.apply("read", line(), (next(variables),)), layout.is_weak, None, layout.is_position)
    if isinstance(layout, Optional):
        inner = example.value if isinstance(example, MaybeBound) else example
        return MaybeBound(load(_BOOL, variables), load(layout.inner, variables, inner))
    if isinstance(layout, Aggregate):
        examples = list((_members(example) or {}).values())
        if len(examples) != len(layout.members) or _members(example) is None:
            example, examples = layout.example, [UNBOUND] * len(layout.members)
        return _rebuilt(example, [load(one, variables, own) for one, own in zip(layout.members, examples, strict=True)])
    if isinstance(layout, Constant):
        return layout.value if example is UNBOUND else example
    return layout
