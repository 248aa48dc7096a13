"""A function of NumPy's or SciPy's as the script sees it: Treadle's where that gives the same result."""

import operator
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import numpy

from treadle._core import Array, DeviceError, ExecutionError, Scalar
from treadle._dispatch import rearranged
from treadle._script import state
from treadle._script.callers import Caller, caller_of, calling
from treadle._script.host import DTYPES, LEAST_UPLOADED, run_in_library, with_numpy_scalars
from treadle._script.kept import LostWriteError, note_use, watches

NUMBERS: frozenset[type] = frozenset(
    (bool, int, float, complex, *(dtype.type for dtype in DTYPES), numpy.longlong, numpy.ulonglong)
)
# Treadle either takes an argument of one of these types as NumPy does, or refuses it.
PLAIN = NUMBERS | {Array, type(None), type(...), tuple, list, range, slice, type}
REFUSED = object()

# These make an array of numbers alone. Any other function gives a scalar for them, which needs no device.
_CREATING = {
    "arange", "array", "asanyarray", "asarray", "bartlett", "blackman", "empty", "eye", "fftfreq", "full", "geomspace",
    "hamming", "hanning", "identity", "indices", "kaiser", "linspace", "logspace", "ones", "rfftfreq", "tri",
    "tril_indices", "triu_indices", "zeros",
}  # fmt: skip
# These may give their argument or a view of it, or write to it, so they must not get an upload of a host array.
_ALIASING = {
    "array_split", "as_strided", "asanyarray", "asarray", "asarray_chkfinite", "ascontiguousarray", "asfortranarray",
    "astype", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to", "copyto", "diag",
    "diagonal", "dsplit", "einsum", "expand_dims", "fill_diagonal", "flip", "fliplr", "flipud", "hsplit", "imag",
    "matrix_transpose", "may_share_memory", "moveaxis", "nan_to_num", "ndim", "permute_dims", "place", "put",
    "put_along_axis", "putmask", "ravel", "real", "real_if_close", "require", "reshape", "rollaxis", "rot90", "shape",
    "shares_memory", "size", "sliding_window_view", "split", "squeeze", "swapaxes", "transpose", "trim_zeros",
    "unstack", "vsplit",
}  # fmt: skip


def is_foreign(argument: object) -> bool:
    """Whether NumPy may treat it in a way of its own, as it does a DataFrame, a masked array or big-endian items."""
    kind = type(argument)
    if kind in PLAIN or isinstance(argument, Scalar):
        return False
    if isinstance(argument, str):
        return argument.startswith((">", "!"))
    if isinstance(argument, numpy.dtype):
        return argument not in DTYPES
    return not (isinstance(argument, numpy.ndarray) and kind is numpy.ndarray and argument.dtype in DTYPES)


def attempt(function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Treadle's result, or REFUSED. The real library then either does the work or raises its own error."""
    if watches:
        note_use((*args, *options.values()))
    try:
        result = with_numpy_scalars(function(*args, **options))
    except (DeviceError, ExecutionError, LostWriteError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        if any(caller_of(frame.f_globals) is Caller.SCRIPT for frame, _ in frames):
            raise
        return REFUSED
    if state.report:
        state.report.note_treadle_call()
        state.report.note_upload(sum(x.nbytes for x in _operands(args) if type(x) is numpy.ndarray))
    return result


def _operands(arguments: Iterable[Any]) -> list[Any]:
    """With the first entry of each list in its place, which stands for the rest."""
    return [x[0] if type(x) in (list, tuple) and x and hasattr(x[0], "shape") else x for x in arguments]


class Function:
    """It equals the real function, and has its attributes, so that a library that is given it knows it."""

    def __init__(self, name: str, real: Callable[..., Any], ours: Callable[..., Any] | None) -> None:
        self._name, self.__wrapped__, self._ours = name, real, ours
        self.__doc__, self.__module__ = real.__doc__, getattr(real, "__module__", "numpy")
        own_name = name.rpartition(".")[2]
        self._is_aliasing = own_name in _ALIASING
        self._needs_an_array = own_name not in _CREATING

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        if self._ours is not None and args and state.is_plain:
            kinds = {*map(type, args), *map(type, options.values())} if options else {*map(type, args)}
            if kinds <= PLAIN and (Array in kinds or not (self._needs_an_array or state.library_depth)):
                if watches:
                    note_use((*args, *options.values()))
                try:
                    result = self._ours(*args, **options)
                    return result if type(result) is Array else with_numpy_scalars(result)
                except (TypeError, ValueError, IndexError, OverflowError, NotImplementedError):
                    pass
            elif kinds <= NUMBERS and isinstance(self.__wrapped__, numpy.ufunc):
                return self.__wrapped__(*args, **options)
        # A library that was given this function, as in frame.apply(np.sort), expects NumPy's results.
        if calling() is Caller.LIBRARY and Array not in map(type, (*args, *options.values())):
            return self.__wrapped__(*args, **options)
        return self.call_with_care(args, options)

    def call_with_care(self, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        arguments = (*args, *options.values())
        has_foreign = any(map(is_foreign, arguments))
        if self._ours is not None and not has_foreign and self._suits_treadle(arguments):
            result = attempt(self._ours, args, options)
            if result is REFUSED and not isinstance(self.__wrapped__, numpy.ufunc):
                result = attempt(self._call_by_real_names, args, options)
            if result is not REFUSED:
                return result
        return run_in_library(self._name, self.__wrapped__, args, options, not (has_foreign and self._is_aliasing))

    def _call_by_real_names(self, /, *args: Any, **options: Any) -> Any:
        assert self._ours is not None
        moved, named = rearranged(self.__wrapped__, self._ours, args, options)
        return REFUSED if len(moved) == len(args) else self._ours(*moved, **named)

    def _suits_treadle(self, arguments: tuple[Any, ...]) -> bool:
        if state.traps_errors():
            return False
        operands = _operands(arguments)
        host_sizes = [x.size for x in operands if type(x) is numpy.ndarray]
        if host_sizes and self._is_aliasing and type(operands[0]) is not Array:
            return False
        if Array in map(type, operands):
            return True
        if host_sizes:
            return max(host_sizes) >= LEAST_UPLOADED
        return not state.library_depth and not (self._needs_an_array and NUMBERS.issuperset(map(type, operands)))

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if name in ("accumulate", "at", "outer", "reduce", "reduceat"):
            found = vars(self)[name] = Function(f"{self._name}.{name}", found, getattr(self._ours, name, None))
        return found

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return self is other or self.__wrapped__ == other

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return operator.getitem, ((self.__wrapped__,), 0)


class Indexed:
    """The same for objects such as r_ and mgrid."""

    def __init__(self, name: str, real: Any, ours: Any) -> None:
        self._function = Function(name, real.__getitem__, ours.__getitem__)

    def __getitem__(self, key: object) -> Any:
        return self._function.call_with_care((key,), {})
