"""Python functions as kernels."""

from __future__ import annotations

import functools
import inspect
import itertools
import math
import operator
import sys
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple, overload

from treadle import _core
from treadle._typing import ShapeLike
from treadle.lang._arguments import (
    Argument,
    IntegerLimit,
    check_integers,
    default_float_for,
    described,
    integer_limits,
    key_of_options,
)
from treadle.lang._flow.passes import trace_until_settled
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._memory import View
from treadle.lang._syntax import source
from treadle.lang._syntax.callees import callee, is_rewritten_definition
from treadle.lang._tracing import state
from treadle.lang._values import position

__all__ = ["Kernel", "kernel"]


class _Specialization(NamedTuple):
    """A finished trace, which holds while the globals and closures that it could read stay as they were."""

    traced: _core.Traced
    limits: list[IntegerLimit]
    inputs: Snapshot
    uses_tiles: bool


def _declared(number: int, argument: Argument) -> Any:
    if argument.axes is None:
        return argument.number(_core.declare_scalar, number)
    memory = _core.declare_buffer(argument.type)
    shape = None if argument.axes == 1 else [position(_core.declare_scalar("uindex")) for _ in range(argument.axes)]
    return View(memory, argument.type, shape, number, argument.is_complex)


def _declared_names(name: str, argument: Argument) -> list[str]:
    """One for each argument of the traced kernel that _declared() makes."""
    if argument.axes is None:
        return [f"{name}_real", f"{name}_imag"] if argument.is_complex else [name]
    return [name, *(f"{name}_length{axis}" for axis in range(argument.axes) if argument.axes != 1)]


def _three_sides(what: str, shape: ShapeLike) -> tuple[int, ...]:
    sides = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    if not 1 <= len(sides) <= 3 or not all(0 <= side < 2**63 for side in sides):
        raise ValueError(f"{what} is a count, or up to three sides (x, y, z), not {shape}")
    return (*sides, 1, 1)[:3]


class Kernel:
    """What @kernel makes. `k[count](arguments)` launches it."""

    def __init__(self, function: Callable[..., None], workgroup: ShapeLike = 256) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._signature = inspect.signature(function)
        # A launch with this many arguments needs no binding, which would take most of its time.
        kinds = [one.kind for one in self._signature.parameters.values()]
        self._plain_count = (
            len(kinds) if all(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds) else None
        )
        self._workgroup = _three_sides("a workgroup", workgroup)
        self._traced: dict[object, _Specialization] = {}
        # Read now, in case the file is edited before the first launch.
        if isinstance(function, FunctionType):
            source.remember(function)

    def __getitem__(self, count: ShapeLike) -> Callable[..., None]:
        if type(count) is int and 0 <= count < 2**63:
            return functools.partial(self._launch, (count,))
        sides = _three_sides("a launch", count)
        return functools.partial(self._launch, sides if isinstance(count, Sequence) else sides[:1])

    def workgroups(self, *counts: int) -> tuple[int, ...]:
        """The count of threads for so many whole workgroups along each axis: `k[k.workgroups(8)](arguments)`."""
        return tuple(map(operator.mul, _three_sides("a number of workgroups", counts), self._workgroup))

    def _launch(self, sides: tuple[int, ...], /, *arguments: object, **options: object) -> None:
        known, given = self._prepared(arguments, options)
        if known.limits:
            check_integers(known.limits, given)
        if known.uses_tiles and any(map(operator.mod, sides, self._workgroup)):
            name = self._function.__name__
            raise ValueError(
                f"{name}: a launch counts threads, and tiles need whole workgroups of {self._workgroup}; for"
                f" {', '.join(map(str, sides))} of those, write {name}[{name}.workgroups({', '.join(map(str, sides))})]"
            )
        known.traced.launch(sides, given)

    def __call__(self, *arguments: object, **options: object) -> None:
        raise TypeError(f"a launch needs a number of threads: {self._function.__name__}[count](...)")

    def __reduce__(self) -> str | tuple[Any, ...]:
        # By name where that finds it. Otherwise the function goes, which takes a pickler such as Dask's.
        name = self._function.__qualname__
        module = self._function.__module__
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is self:
            return name
        # The receiver may not have the files or notebook cells, so the sources go too.
        functions = Snapshot(self._function).functions
        sources = {source.identity(one.__code__): source.text_of(one.__code__, one.__globals__) for one in functions}
        return _unpickled, (self._function, self._workgroup, sources)

    def text(self, *arguments: object, **options: object) -> str:
        """The kernel for such arguments in the .tir format, which C++ and `treadle compile` read."""
        return self._prepared(arguments, options)[0].traced.text()

    def _prepared(
        self, arguments: tuple[object, ...], options: dict[str, object]
    ) -> tuple[_Specialization, tuple[object, ...]]:
        if options or len(arguments) != self._plain_count:
            bound = self._signature.bind(*arguments, **options)
            bound.apply_defaults()
            arguments, options = bound.args, bound.kwargs
        kinds = _core.kinds_of(arguments)
        key = (kinds, key_of_options(self._function.__name__, options)) if options else kinds
        known = self._traced.get(key)
        if known is None or not known.inputs.is_current():
            known = self._traced[key] = self._trace(arguments, options)
        return known, arguments

    def _trace(self, given: tuple[object, ...], constants: dict[str, object]) -> _Specialization:
        name = self._function.__name__
        arguments = [described(name, k, one) for k, one in enumerate(given)]
        traced, trace = trace_until_settled(
            name,
            functools.partial(_core.Traced, name, self._workgroup),
            lambda: self._run(arguments, constants),
            default_float_for(arguments),
            Snapshot(self._function, constants.items()),
            math.prod(self._workgroup),
        )
        for number in trace.written:
            if isinstance(given[number], _core.Scalar):
                raise TypeError(
                    f"{name}: argument {number + 1} is stored to, but a scalar is immutable; pass asarray() of it"
                )
        names = [one for pair in zip(self._names(len(given)), arguments, strict=True) for one in _declared_names(*pair)]
        # Taken afresh, so that what the function itself did to its globals does not count as a change.
        inputs = Snapshot(self._function, constants.items(), only_mentioned=True)
        return _Specialization(traced.with_names(names), integer_limits(trace), inputs, trace.uses_tiles)

    def _names(self, count: int) -> list[str]:
        """Of so many positional arguments. Those that `*rest` takes are rest0, rest1 and so on."""
        names: list[str] = []
        for name, parameter in self._signature.parameters.items():
            is_rest = parameter.kind is inspect.Parameter.VAR_POSITIONAL
            names += [f"{name}{k}" for k in range(count - len(names))] if is_rest else [name]
        return names[:count]

    def _run(self, arguments: list[Argument], constants: dict[str, object]) -> None:
        function = callee(self._function)
        state.trace.awaits_kernel = is_rewritten_definition(function)
        result: object = function(*itertools.starmap(_declared, enumerate(arguments)), **constants)
        if result is not None:
            code = self._function.__code__
            raise _core.KernelError(
                f"{code.co_filename}:{code.co_firstlineno}: a kernel stores its results, and returns none"
            )


def _unpickled(function: Callable[..., None], workgroup: ShapeLike, sources: dict[source.Identity, str]) -> Kernel:
    source.remembered.update(sources)
    return Kernel(function, workgroup)


@overload
def kernel(function: Callable[..., None], /) -> Kernel: ...
@overload
def kernel(*, workgroup: ShapeLike) -> Callable[[Callable[..., None]], Kernel]: ...
def kernel(function: Callable[..., None] | None = None, /, *, workgroup: ShapeLike = 256) -> Any:
    """Makes a function a kernel. It is traced once for each combination of its arguments' types and numbers of axes.

        @td.kernel
        def axpy(y, x, a):
            i = td.lang.global_index()
            y[i] = a * x[i] + y[i]

        axpy[x.size](y, x, 2.0)

    An array that it stores to changes, as by `y[i] = v`. A keyword-only parameter stays a Python value, and is compiled in.
    """
    return functools.partial(Kernel, workgroup=workgroup) if function is None else Kernel(function, workgroup)
