"""Python functions as kernels."""

from __future__ import annotations

import functools
import inspect
import itertools
import operator
import sys
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any, NamedTuple, overload

import numpy

from treadle import _core
from treadle._typing import ShapeLike
from treadle.lang._flow.passes import trace_kernel
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._memory import View
from treadle.lang._syntax import source
from treadle.lang._syntax.callees import callee, is_rewritten_definition
from treadle.lang._tracing import DTYPES, Trace, at_line, state, type_name
from treadle.lang._values import Value, index

__all__ = ["Kernel", "kernel"]


class _Argument(NamedTuple):
    """What a trace depends on. A weak float's type follows from the others."""

    type: str
    axes: int | None = None
    is_weak: bool = False


class _Specialization(NamedTuple):
    """A finished trace, which holds while the globals and closures that it could read stay as they were."""

    traced: _core.Traced
    trace: Trace
    inputs: Snapshot


@functools.cache
def _array_argument(dtype: Any, axes: int) -> _Argument:
    return _Argument(type_name(dtype), axes)


_INTEGER, _LARGE_INTEGER, _FLOAT = (_Argument(name, is_weak=True) for name in ["i64", "u64", "float"])


def _described(name: str, position: int, given: object) -> _Argument:
    if isinstance(given, _core.Array):
        return _array_argument(given.dtype, given.ndim)
    if isinstance(given, numpy.generic):
        return _Argument(type_name(given.dtype))
    if isinstance(given, bool):
        return _Argument("bool")
    if isinstance(given, int):
        return _INTEGER if given < 2**63 else _LARGE_INTEGER
    if isinstance(given, float):
        return _FLOAT
    raise TypeError(
        f"{name}: argument {position + 1} takes a treadle.Array or a number, not a {type(given).__name__}. Use"
        " asarray(), or for a value to compile in, a keyword-only parameter"
    )


def _declared(position: int, argument: _Argument) -> View | Value:
    own = state.trace.default_float if argument.type == "float" else argument.type
    if argument.axes is None:
        return Value(_core.declare_scalar(own), argument.is_weak, position)
    memory = _core.declare_buffer(own)
    shape = None if argument.axes == 1 else [Value(_core.declare_scalar(index)) for _ in range(argument.axes)]
    return View(memory, own, shape, position)


def _check_arguments(name: str, trace: Trace, given: tuple[Any, ...]) -> None:
    for position in trace.written:
        if isinstance(given[position], _core.Scalar):
            raise TypeError(
                f"{name}: argument {position + 1} is stored to, but a scalar is immutable; pass asarray() of it"
            )
    for (position, type_), place in trace.narrowed.items():
        limits = numpy.iinfo(DTYPES[type_])
        if not limits.min <= given[position] <= limits.max:
            raise OverflowError(f"{place}argument {position + 1}, {given[position]}, does not fit {limits.dtype}")


def _three_sides(what: str, shape: ShapeLike) -> tuple[int, ...]:
    if type(shape) is int and 0 <= shape < 2**63:
        return shape, 1, 1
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
        sides = _three_sides("a launch", count)

        def launch(*arguments: object, **options: object) -> None:
            (traced, trace), given = self._prepared(arguments, options)
            _check_arguments(self._function.__name__, trace, given)
            flat: list[object] = []
            for one in given:
                flat.append(one.item() if isinstance(one, numpy.generic) else one)
                if isinstance(one, _core.Array) and one.ndim != 1:
                    flat += one.shape
            traced.launch(sides if isinstance(count, Sequence) else sides[:1], flat)

        return launch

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
        return self._prepared(arguments, options)[0][0].text()

    def _prepared(
        self, arguments: tuple[object, ...], options: dict[str, object]
    ) -> tuple[tuple[_core.Traced, Trace], tuple[object, ...]]:
        name = self._function.__name__
        if options or len(arguments) != self._plain_count:
            bound = self._signature.bind(*arguments, **options)
            bound.apply_defaults()
            arguments, options = bound.args, bound.kwargs
        described = tuple([_described(name, k, one) for k, one in enumerate(arguments)])
        key: tuple[object, ...] = described
        for option, value in options.items():
            if not isinstance(value, Hashable):
                raise TypeError(at_line(f"{name}: {option} is compiled in, so it must be hashable"))
            # 0, 0.0, -0.0 and False are equal, and trace differently.
            key += ((option, value, repr(value)),)
        known = self._traced.get(key)
        if known is None or not known.inputs.is_current():
            known = self._traced[key] = self._trace(described, options)
        return (known.traced, known.trace), arguments

    def _trace(self, described: tuple[_Argument, ...], constants: dict[str, object]) -> _Specialization:
        traced, trace = trace_kernel(
            self._function.__name__,
            self._workgroup,
            lambda: self._run(described, constants),
            "f64" if any(one.type == "f64" for one in described) else "f32",
            Snapshot(self._function, constants.items()),
        )
        # Taken afresh, so that what the function itself did to its globals does not count as a change.
        return _Specialization(traced, trace, Snapshot(self._function, constants.items()))

    def _run(self, described: tuple[_Argument, ...], constants: dict[str, object]) -> None:
        function = callee(self._function)
        state.trace.awaits_kernel = is_rewritten_definition(function)
        result: object = function(*itertools.starmap(_declared, enumerate(described)), **constants)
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
            if i < x.size:
                y[i] = a * x[i] + y[i]

        axpy[x.size](y, x, 2.0)

    An array that it stores to changes, as by `y[i] = v`. A keyword-only parameter stays a Python value, and is compiled in.
    """
    return functools.partial(Kernel, workgroup=workgroup) if function is None else Kernel(function, workgroup)
