"""Passes the arrays of a call to the library's TraceCache, which replays the call or has it run."""

import functools
import itertools
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

import numpy

from treadle._compile.outside import watching_calls
from treadle._compile.surroundings import Surroundings
from treadle._compile.trees import Tree, rebuilt, with_arrays
from treadle._conversion import asarray
from treadle._core import Array, Scalar, TraceCache, has_same_value

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_OUTLINES = 16
_keys = itertools.count()


class Statistics(NamedTuple):
    """How a compiled function's calls have run, and why the last trace that was given up could not be replayed."""

    traces: int
    replays: int
    plain_calls: int
    obstacle: str


class _Note(NamedTuple):
    """What a replay needs, besides its arrays, to give the results. Those of the rebound variables come last."""

    outline: Hashable
    values: list[object]
    rebound: list[tuple[int, bool]]


class _Call:
    """One call. Its variables are the arrays among its arguments, and then those that its surroundings hold."""

    def __init__(self, function: Callable[..., Any], arguments: Any, tree: Tree, surroundings: Surroundings) -> None:
        self._function, self._arguments, self._tree, self._surroundings = function, arguments, tree, surroundings
        self._unrepeatable: list[Any] = []

    def run(self, traces: TraceCache, key: int, captured: list[Array]) -> Any:
        self._variables = self._tree.arrays + captured
        given = [one if isinstance(one, Array) else asarray(one) for one in self._variables]
        uploaded = [
            (one, array, array.copy()) for one, array in zip(self._variables, given, strict=True) if one is not array
        ]
        try:
            arrays, note = traces.call(key, given, len(captured), self._run_function)
        finally:
            for on_host, array, before in uploaded:
                if not has_same_value(array, before):
                    on_host[...] = numpy.asarray(array)
        made = iter(arrays)
        results = self._unrepeatable[0] if self._unrepeatable else rebuilt(note.outline, made, iter(note.values))
        if note.rebound:
            self._set({k: next(made)[()] if is_scalar else next(made) for k, is_scalar in note.rebound})
        return results

    def _set(self, values: dict[int, Any]) -> None:
        numbers = itertools.count()
        self._arguments = with_arrays(self._arguments, lambda old: values.get(next(numbers), old))
        for k, slot in enumerate(self._surroundings.array_slots, len(self._tree.arrays)):
            if k in values:
                cast(Callable[[Any], None], slot.write)(values[k])

    def _stand_ins(self, passed: list[Array]) -> dict[int, Array]:
        """A captured array serves as it is. A scalar is a value, so the trace can follow only one that it gave."""
        return {
            k: array[()] if isinstance(old, Scalar) else array
            for k, (old, array) in enumerate(zip(self._variables, passed, strict=True))
            if k < len(self._tree.arrays) or isinstance(old, Scalar)
        }

    def _run_function(self, passed: list[Array]) -> tuple[list[Array], _Note, str]:
        stand_ins = self._stand_ins(passed)
        original = {id(array): self._variables[k] for k, array in stand_ins.items()}
        random_state = self._surroundings.random_state()
        shapes = {k: array.shape for k, array in stand_ins.items()}
        self._set(stand_ins)
        try:
            with watching_calls() as outside:
                results = self._function(*self._arguments[0], **self._arguments[1])
            after = Tree(self._arguments)
            now = after.arrays + [slot.read() for slot in self._surroundings.array_slots]
        finally:
            self._arguments = with_arrays(self._arguments, lambda array: original.get(id(array), array))
            for slot in self._surroundings.array_slots:
                if id(slot.read()) in original:
                    cast(Callable[[Any], None], slot.write)(original[id(slot.read())])

        made = Tree(results)
        obstacle = self._surroundings.obstacle_after_call()
        if outside:
            obstacle = f"it uses {outside[0]}"
        for k, array in stand_ins.items():
            if array.shape != shapes[k]:
                self._variables[k].shape = array.shape
                obstacle = "it sets the shape of an argument"
        if self._surroundings.random_state() != random_state:
            obstacle = "it draws from Python's or NumPy's random numbers; use treadle.random"
        if after.outline != self._tree.outline or not all(isinstance(one, Array) for one in now):
            obstacle = "it changes a list, a dict or a variable, other than by replacing an array with another"
        if made.objects or not all(isinstance(one, Array) for one in made.arrays):
            obstacle = "it gives something other than Treadle's arrays and plain values in tuples, lists and dicts"
        if obstacle:
            self._unrepeatable.append(with_arrays(results, lambda array: original.get(id(array), array)))
            return [], _Note(None, [], []), obstacle
        rebound = [k for k, array in enumerate(now) if array is not stand_ins.get(k, self._variables[k])]
        # Until run() sets them, the trace would take these for arrays that the function has kept.
        self._set({k: self._variables[k] for k in rebound})
        note = _Note(made.outline, made.values, [(k, isinstance(now[k], Scalar)) for k in rebound])
        return made.arrays + [now[k] for k in rebound], note, ""


class _Compiled:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._traces = TraceCache()
        self._known: dict[Hashable, tuple[int, Surroundings, list[object]]] = {}
        self._lock = threading.Lock()

    def call(self, arguments: tuple[tuple[Any, ...], dict[str, Any]]) -> Any:
        tree = Tree(arguments)
        known = self._known.get(tree.outline)
        captured = known[1].arrays() if known else None
        if known is None or captured is None:
            # The objects are kept, so that no others take their identities.
            known = next(_keys), Surroundings(self._function, tree.objects), tree.objects
            captured = known[1].arrays() or []
            with self._lock:
                self._known[tree.outline] = known
                if len(self._known) > _MOST_OUTLINES:
                    del self._known[next(iter(self._known))]
        on_host = [one for one in tree.arrays if not isinstance(one, Array)]
        # NumPy's arrays are uploaded, and would then no longer see each other's writes.
        for k, one in enumerate(on_host):
            if any(numpy.may_share_memory(one, other) for other in on_host[:k] + known[1].on_host):
                return self._function(*arguments[0], **arguments[1])
        return _Call(self._function, arguments, tree, known[1]).run(self._traces, known[0], captured)

    def statistics(self) -> Statistics:
        return Statistics(*self._traces.statistics())


def compile(function: Function, /) -> Function:
    """The same function, traced as it runs once for each signature, and then replayed without Python.

    A signature is the dtypes, shapes and devices of the arrays among the arguments, and the values of the others. The
    results and writes are those of a plain call: where a replay could differ, the function itself runs. Its
    `statistics()` says which happened, and why. A count of calls that the function only adds to counts its traces.
    """
    if not callable(function):
        raise TypeError(f"compile: takes a function, not a {type(function).__name__}")
    compiled = _Compiled(function)

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        return compiled.call((args, keywords))

    vars(call)["statistics"] = compiled.statistics
    return cast(Function, call)
