"""Python's builtins and `math`, for arguments on the device. Other arguments go to the original."""

from __future__ import annotations

import cmath
import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy

from treadle._dtypes import in_numpy
from treadle.lang import _functions
from treadle.lang._complex import FUNCTIONS as COMPLEX_FUNCTIONS
from treadle.lang._complex import Complex
from treadle.lang._control import check, print_
from treadle.lang._flow.branches import negation, truth
from treadle.lang._flow.ranges import DeviceRange
from treadle.lang._flow.regions import require_fresh
from treadle.lang._memory import View
from treadle.lang._tracing import DTYPES, at_line, is_float, state
from treadle.lang._values import Value, alike, position, select, signed


def _is_traced(argument: object) -> bool:
    return isinstance(argument, Value | View | DeviceRange)


def _as_range(items: Any) -> DeviceRange:
    if isinstance(items, range):
        return DeviceRange(items.start, items.stop, items.step)
    if isinstance(items, View | DeviceRange):
        return items.as_range() if isinstance(items, View) else items
    raise TypeError(at_line(f"a {type(items).__name__} cannot be indexed on the device; make it a lang.table()"))


def _range(*bounds: Any) -> DeviceRange:
    return DeviceRange(0, *bounds) if len(bounds) == 1 else DeviceRange(*bounds)


def _enumerate(items: Any, start: Any = 0) -> Any:
    if not _is_traced(items):
        return ((start + k, item) for k, item in enumerate(items))
    own = _as_range(items)
    return DeviceRange(0, own.length(), 1, lambda k: (start + k, own.at(k)))


def _zip(*sequences: Any, strict: bool = False) -> DeviceRange:
    ranges = [_as_range(one) for one in sequences]
    for other in ranges[1:] if strict else ():
        check(other.length() == ranges[0].length(), "zip(): the lengths differ")
    length = functools.reduce(_functions.minimum, [one.length() for one in ranges])
    return DeviceRange(0, length, 1, lambda k: tuple(one.at(k) for one in ranges))


def _reversed(items: Any) -> Any:
    """A range stays one, so that a long one need not be unrolled."""
    if isinstance(items, range):
        return items[::-1]
    return reversed(items.as_range() if isinstance(items, View) else items)


def _next(iterator: Any, *default: Any) -> Any:
    require_fresh(iterator)
    return next(iterator, *default)


def _float(value: Value) -> Value:
    if value.type in ("f32", "f64"):
        return value.value
    return Value(value.astype(DTYPES[state.trace.default_float]).handle, is_weak=True)


def _integer(value: Value) -> Value:
    return position(signed(value).handle)


def _print(*items: object, sep: str = " ") -> None:
    fields = ("{}" if isinstance(one, Value) else str(one).replace("{", "{{").replace("}", "}}") for one in items)
    print_(sep.join(fields), *(one for one in items if isinstance(one, Value)))


def _is_instance(value: object, kinds: Any) -> bool:
    """A kernel's number also counts as the Python or NumPy number that it stands for."""
    if not isinstance(value, Value):
        return isinstance(value, kinds)
    example = numpy.zeros((), in_numpy(value.dtype))[()]
    return isinstance(value, kinds) or isinstance(
        example.item() if value.is_weak or value.type == "bool" else example, kinds
    )


def _rounding(function: Callable[[Value], Value]) -> Callable[[Value], Value]:
    return lambda value: _integer(function(value) if is_float(value.type) else value)


def _log(value: Any, base: Any = None) -> Any:
    if base is None:
        return _functions.log(value)
    return _functions.log(value) / (_functions.log(base) if _is_traced(base) else math.log(base))


def _is_computed_integer(item: object) -> bool:
    return isinstance(item, Value) and item.is_weak and item.type == "i64" and item.argument is None


def _extreme(original: Callable[..., Any], is_better: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """min() or max(). As in Python, the first of equal items wins, and so does a NaN that comes first."""

    def function(*arguments: Any, **options: Any) -> Any:
        items = list(arguments[0]) if len(arguments) == 1 else list(arguments)
        if "key" in options or not any(map(_is_traced, items)):
            return original(items, **options)
        # A Python integer that wins must not wrap in the other's narrower type.
        items = [_integer(one) if _is_computed_integer(one) else one for one in items]
        return functools.reduce(lambda best, item: select(is_better(item, best), item, best), items)

    return function


def _any(items: Iterable[object]) -> Value | bool:
    """Items on the device are all evaluated."""
    found: Value | bool = False
    for condition in map(truth, items):
        if condition is True:
            return True
        if isinstance(condition, Value):
            found = condition if found is False else found | condition
    return found


def _if_traced(original: Callable[..., Any], traced: Callable[..., Any]) -> Callable[..., Any]:
    def function(*arguments: Any, **options: Any) -> Any:
        return (traced if any(map(_is_traced, arguments)) else original)(*arguments, **options)

    return function


def _of_complex(name: str) -> Callable[[Any], Any]:
    def function(z: Any) -> Any:
        if isinstance(z, Value):
            z = Complex(z.value, 0.0)
        return getattr(_functions if isinstance(z, Complex) else cmath, name)(z)

    return function


_FOR_TRACED: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): getattr(_functions, name) for name in _functions.__all__ if hasattr(math, name)},
    **{
        kind.type: functools.partial(_functions.cast, dtype=kind)
        for kind in DTYPES.values()
        if isinstance(kind, numpy.dtype)
    },
    range: _range,
    enumerate: _enumerate,
    zip: _zip,
    len: lambda items: _as_range(items).length(),
    bool: truth,
    int: _integer,
    print: _print,
    isinstance: _is_instance,
    float: _float,
    complex: lambda real, imag=0.0: Complex(*alike(real, imag, floats=True)),
    round: _rounding(_functions.rint),
    divmod: lambda a, b: (a // b, a % b),
    math.floor: _rounding(_functions.floor),
    math.ceil: _rounding(_functions.ceil),
    math.trunc: _rounding(_functions.trunc),
    math.fabs: lambda value: abs(_float(value)),
    math.pow: lambda a, b: (_float(a) if _is_traced(a) else float(a)) ** b,
    math.log: _log,
    math.radians: lambda value: _float(value) * (math.pi / 180),
    math.degrees: lambda value: _float(value) * (180 / math.pi),
}

_REPLACEMENTS: dict[int, Callable[..., Any]] = {
    **{id(original): _if_traced(original, traced) for original, traced in _FOR_TRACED.items()},
    **{id(getattr(cmath, name)): _of_complex(name) for name in COMPLEX_FUNCTIONS},
    id(reversed): _reversed,
    id(next): _next,
    id(min): _extreme(min, operator.lt),
    id(max): _extreme(max, operator.gt),
    id(any): _any,
    id(all): lambda items: negation(_any(map(negation, items))),
}


def replacement(target: object) -> Any:
    """The version of a builtin that also takes a kernel's values, or else the target itself."""
    return _REPLACEMENTS.get(id(target), target)
