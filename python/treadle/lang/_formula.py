"""Python functions of numbers as elementwise functions of arrays."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy

from treadle import _core
from treadle._conversion import asarray
from treadle._creation import empty
from treadle._generated.arrays import broadcast_arrays
from treadle._promotion import result_type
from treadle._typing import DType
from treadle.lang._control import if_
from treadle.lang._flow.snapshot import Snapshot
from treadle.lang._functions import global_index
from treadle.lang._kernel import Kernel
from treadle.lang._memory import View
from treadle.lang._syntax.callees import callee
from treadle.lang._tracing import state
from treadle.lang._values import Value, alike

__all__ = ["Formula", "formula"]


class Formula:
    """What @formula makes. Each call is one kernel, which does not fuse with its neighbours."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._kernel = Kernel(self._each)
        self._inputs = Snapshot(function)
        self._results: dict[object, tuple[list[DType | str], bool]] = {}

    def __call__(self, *operands: Any, **options: Any) -> Any:
        name = self._function.__name__
        positions = [k for k, one in enumerate(operands) if not isinstance(one, int | float | numpy.generic)]
        if not positions or state.trace.regions or any(isinstance(one, Value) for one in operands):
            return callee(self._function)(*operands, **options)
        if not self._inputs.is_current():
            self._results.clear()
        device = next((one.device for one in operands if isinstance(one, _core.Array)), None)
        arrays = [asarray(operands[k], device=device) for k in positions]
        common = result_type(*arrays)
        broadcast = broadcast_arrays(*(array.astype(common, copy=False) for array in arrays))
        given = list(operands)
        for k, array in zip(positions, broadcast, strict=True):
            given[k] = array.reshape(-1)

        # The results' types are known only from a trace, which must come before their arrays can be made.
        key = common, tuple(map(type, given)), repr(options)
        if key not in self._results:
            report = self._reporter(key)
            Kernel(self._each).text(*given, outputs=0, options=tuple(options.items()), report=report)
            self._inputs = Snapshot(self._function)
        dtypes, is_tuple = self._results[key]
        if not dtypes:
            raise TypeError(f"{name}: a formula returns a number or a tuple of them")
        results = [empty(broadcast[0].size, dtype, device=broadcast[0].device) for dtype in dtypes]
        self._kernel[results[0].size](*results, *given, outputs=len(results), options=tuple(options.items()))
        shaped = tuple(result.reshape(broadcast[0].shape) for result in results)
        return shaped if is_tuple else shaped[0]

    def _reporter(self, key: object) -> Callable[[list[DType | str], bool], None]:
        return lambda dtypes, is_tuple: self._results.update({key: (dtypes, is_tuple)})

    def _each(self, *arguments: Any, outputs: int, options: Any, report: Callable[..., None] | None = None) -> None:
        i = global_index()
        size = next(one.size for one in arguments if isinstance(one, View))
        # Threads past the end would compute on zeros, for which a loop may never finish.
        with if_(i < size):
            items = [one[i] if isinstance(one, View) else one for one in arguments[outputs:]]
            result = callee(self._function)(*items, **dict(options))
            members = result if isinstance(result, tuple) else () if result is None else (result,)
            values = [alike(member)[0] for member in members]
            if report is not None:
                report([value.dtype for value in values], isinstance(result, tuple))
            for output, value in zip(arguments[:outputs], values, strict=False):
                output[i] = value


def formula(function: Callable[..., Any]) -> Formula:
    """Makes a function of numbers, with any branches and loops, apply to each item of arrays.

    Arrays broadcast and are promoted to one dtype. Keyword arguments are compiled in.
    """
    return Formula(function)
