"""Python functions of numbers as elementwise functions of arrays, and as the operators of reductions and scans."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, overload

import numpy
from numpy.lib.array_utils import normalize_axis_index

from treadle import _core
from treadle._conversion import asarray
from treadle._generated.arrays import broadcast_arrays
from treadle._promotion import result_type
from treadle.lang._arguments import (
    Argument,
    IntegerLimit,
    check_integers,
    default_float_for,
    described,
    integer_limits,
    key_of_options,
)
from treadle.lang._complex import Complex
from treadle.lang._flow.branches import choose
from treadle.lang._flow.passes import trace_until_settled
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._syntax.callees import callee
from treadle.lang._tracing import at_line, item_dtype, line, state
from treadle.lang._values import Composite, Value, alike, raw, select

__all__ = ["Formula", "formula"]

_NUMBERS = (int, float, complex, numpy.generic)


class _Traced(NamedTuple):
    """A finished trace, which holds while the globals and closures that it could read stay as they were."""

    function: _core.Function
    results: list[_core.Elementwise]
    is_tuple: bool
    limits: list[IntegerLimit]
    inputs: Snapshot


def _members(item: Any) -> tuple[Any, ...]:
    return item if isinstance(item, tuple) else (item,)


def _parts(number: Any) -> tuple[Any, ...]:
    return (number.real, number.imag) if isinstance(number, Complex | complex) else (number,)


def _like(example: Any, members: Sequence[Any]) -> Any:
    """A tuple of the example's class, or one member alone if the example is no tuple."""
    return tuple.__new__(type(example), members) if isinstance(example, tuple) else members[0]


def _as_array(number: Any, argument: Argument, default_float: str, device: _core.Device) -> _core.Array:
    return asarray(number, item_dtype(argument.part_types(default_float)[0], argument.is_complex), device=device)


class Formula:
    """What @formula makes."""

    def __init__(self, function: Callable[..., Any], identity: Any = None, promote: bool = True) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._identity = identity
        self._promotes = promote
        self._traced: dict[Hashable, _Traced] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_traced": {}}

    def __call__(self, *operands: Any, **options: Any) -> Any:
        is_in_kernel = state.trace.regions or any(isinstance(one, Value | Composite) for one in operands)
        if is_in_kernel or all(isinstance(one, _NUMBERS) for one in operands):
            return callee(self._function)(*operands, **options)
        name = self._function.__name__
        device = next((one.device for one in operands if isinstance(one, _core.Array)), None)
        given = [one if isinstance(one, (_core.Array, *_NUMBERS)) else asarray(one, device=device) for one in operands]
        arrays = [one for one in given if isinstance(one, _core.Array)]
        common = arrays[0].dtype if all(one.dtype == arrays[0].dtype for one in arrays) else result_type(*arrays)
        if self._promotes:
            given = [one.astype(common, copy=False) if isinstance(one, _core.Array) else one for one in given]
        arguments = tuple(
            Argument.of_dtype(one.dtype) if isinstance(one, _core.Array) else described(name, k, one)
            for k, one in enumerate(given)
        )
        traced = self._trace("map", arguments, options, lambda items: callee(self._function)(*items, **options))
        check_integers(traced.limits, operands)
        floats = default_float_for(arguments)
        inputs = [
            one if isinstance(one, _core.Array) else _as_array(one, kind, floats, arrays[0].device)
            for one, kind in zip(given, arguments, strict=True)
        ]
        results = tuple(result(inputs) for result in traced.results)
        return results if traced.is_tuple else results[0]

    def reduce(self, items: Any, axis: int | None = 0, **options: Any) -> Any:
        """Combines the items along an axis, or with None all of them in row-major order.

        The function must be associative, and need not commute. For a tuple of arrays, it takes and returns tuples.
        """
        return self._fold(_core.Function.reduce, items, axis, options)

    def accumulate(self, items: Any, axis: int | None = 0, **options: Any) -> Any:
        """The combination of each item with all those before it along an axis, as for reduce()."""
        return self._fold(_core.Function.scan, items, axis, options)

    def _fold(
        self, fold: Callable[..., list[_core.Array]], items: Any, axis: int | None, options: dict[str, Any]
    ) -> Any:
        name = self._function.__name__
        arrays = list(broadcast_arrays(*map(asarray, _members(items))))
        count = len(arrays)
        if axis is None:
            arrays = [array.reshape(-1) for array in arrays]
        axis = normalize_axis_index(axis or 0, arrays[0].ndim, name)
        if self._identity is None:
            if fold is _core.Function.reduce and arrays[0].shape[axis] == 0:
                raise ValueError(f"{name}: cannot reduce an empty axis; give td.formula() an identity")
            # Each item gets a flag that says it is real, and one without it serves as the identity.
            arrays.append(broadcast_arrays(asarray(True, device=arrays[0].device), arrays[0])[0])
        identity = _members(self._identity) if self._identity is not None else (None,) * len(arrays)
        if len(identity) != len(arrays):
            raise ValueError(f"{name}: an item has {count} members, and the identity has {len(identity)}")
        zeros = (asarray(one or 0, array.dtype).item() for one, array in zip(identity, arrays, strict=True))

        def combine(both: list[Any]) -> tuple[Any, ...]:
            earlier, later = both[: len(arrays)], both[len(arrays) :]

            def combined() -> tuple[Any, ...]:
                result = callee(self._function)(_like(items, earlier[:count]), _like(items, later[:count]), **options)
                return self._with_types_of(earlier[:count], _members(result))

            def either() -> tuple[Any, ...]:
                return tuple(select(earlier[-1], a, b) for a, b in zip(earlier[:count], later[:count], strict=True))

            if self._identity is not None:
                return combined()
            return (*choose(earlier[-1] & later[-1], combined, either, lambda: None), earlier[-1] | later[-1])

        arguments = tuple(Argument.of_dtype(array.dtype) for array in arrays) * 2
        traced = self._trace(type(items) if isinstance(items, tuple) else "fold", arguments, options, combine)
        results = fold(traced.function, name, arrays, axis, [part for one in zeros for part in _parts(one)])
        return _like(items, results[:count])

    def _with_types_of(self, item: list[Any], result: tuple[Any, ...]) -> tuple[Any, ...]:
        if [len(_parts(one)) for one in result] != [len(_parts(one)) for one in item]:
            raise TypeError(at_line(f"{self._function.__name__}: an operator returns an item like those that it takes"))
        members = (
            [
                Value(_core.convert("exactly", like.type, line(), (raw(part, like.type),)))
                for like, part in zip(_parts(example), _parts(member), strict=True)
            ]
            for example, member in zip(item, result, strict=True)
        )
        return tuple(parts[0] if len(parts) == 1 else Complex(*parts) for parts in members)

    def _trace(
        self, use: Hashable, arguments: tuple[Argument, ...], options: dict[str, Any], body: Callable[[list[Any]], Any]
    ) -> _Traced:
        name = self._function.__name__
        key = use, arguments, key_of_options(name, options)
        known = self._traced.get(key)
        if known is not None and known.inputs.is_current():
            return known
        floats = default_float_for(arguments)
        returned: list[Any] = [None]

        def run(handles: list[_core.Handle]) -> list[_core.Handle]:
            rest = iter(handles)
            returned[0] = body([one.number(lambda _: next(rest), k) for k, one in enumerate(arguments)])
            if returned[0] is None or not _members(returned[0]):
                raise TypeError(f"{name}: a formula returns a number or a tuple of them")
            members = map(_parts, _members(returned[0]))
            return [part.handle for parts in members for part in alike(*parts, floats=len(parts) == 2)]

        make = functools.partial(_core.Function, [part for one in arguments for part in one.part_types(floats)])
        function, trace = trace_until_settled(name, make, run, floats, Snapshot(self._function, options.items()))
        sizes = [len(_parts(member)) for member in _members(returned[0])]
        results = [function.formula(name, sum(sizes[:k]), size) for k, size in enumerate(sizes)]
        inputs = Snapshot(self._function, options.items(), only_mentioned=True)
        self._traced[key] = _Traced(function, results, isinstance(returned[0], tuple), integer_limits(trace), inputs)
        return self._traced[key]


@overload
def formula(function: Callable[..., Any], /, *, identity: Any = None, promote: bool = True) -> Formula: ...
@overload
def formula(*, identity: Any = None, promote: bool = True) -> Callable[[Callable[..., Any]], Formula]: ...
def formula(function: Callable[..., Any] | None = None, /, *, identity: Any = None, promote: bool = True) -> Any:
    """Makes a function of numbers, with any branches and loops, apply to each item of arrays and fuse with other work.

    Arrays broadcast and are promoted to one dtype, unless `promote` is false. Keyword arguments are compiled in.
    A function of two items also has `reduce` and `accumulate`, which are faster if it is given its `identity`.
    """
    make = functools.partial(Formula, identity=identity, promote=promote)
    return make if function is None else make(function)
