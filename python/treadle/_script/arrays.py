"""Changes Array, for the rest of the process, to behave as the package's docstring says."""

import functools
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy

from treadle._core import Array, Scalar
from treadle._dtypes import in_numpy
from treadle._methods.flat import FlatIterator
from treadle._script import state
from treadle._script.callers import Caller, calling
from treadle._script.functions import NUMBERS, PLAIN, REFUSED, attempt, is_foreign
from treadle._script.host import read_back, run_in_library, with_numpy_scalars
from treadle._script.kept import HostArray, note_use, noting_use, watches
from treadle._script.modules import function_for

_Method = Callable[..., Any]
_ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]
_OTHER_READERS = (
    "__complex__", "__contains__", "__copy__", "__deepcopy__", "__divmod__", "__float__", "__format__", "__int__",
    "__pos__", "__rdivmod__",
)  # fmt: skip
_OPERANDS = NUMBERS | {Array}
_INDICES = _OPERANDS | {slice, tuple}
# These read no item, so a library's call of one needs no copy.
_QUESTIONS = frozenset(("can_cast", "iscomplexobj", "isrealobj", "ndim", "result_type", "shape", "size"))
_ERRORS = (TypeError, ValueError, IndexError, OverflowError, NotImplementedError)


def _call_with_care(name: str, ours: _Method, real: _Method, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if not any(map(is_foreign, (*args, *options.values()))) and not state.traps_errors():
        result = attempt(ours, args, options)
        if result is not REFUSED and result is not NotImplemented:
            return result
    return run_in_library(f"ndarray.{name}", real, args, options)


def _operator(name: str, real: _Method, usual: frozenset[type]) -> _Method:
    ours = getattr(Array, name)

    def method(self: Array, other: object, /) -> Any:
        if watches:
            note_use((self, other))
        if type(other) in usual and state.is_plain:
            try:
                result = ours(self, other)
                return result if type(result) is Array or calling() is Caller.TREADLE else with_numpy_scalars(result)
            except _ERRORS:
                pass
        if calling() is Caller.TREADLE:
            return ours(self, other)
        return _call_with_care(name, ours, real, (self, other), {})

    return method


def _setter() -> _Method:
    ours = Array.__setitem__

    def __setitem__(self: Array, key: object, values: Any, /) -> None:
        if watches:
            note_use((self, key, values))
        if type(values) in _OPERANDS and state.is_plain:
            try:
                return ours(self, key, values)
            except _ERRORS:
                pass
        if calling() is Caller.TREADLE:
            return ours(self, key, values)
        _call_with_care("__setitem__", ours, operator.setitem, (self, key, values), {})

    return __setitem__


def _method(name: str) -> _Method:
    ours, real = getattr(Array, name), getattr(numpy.ndarray, name)

    @functools.wraps(ours)
    def method(self: Array, /, *args: Any, **options: Any) -> Any:
        if watches:
            note_use((self, *args))
        if calling() is Caller.TREADLE:
            return ours(self, *args, **options)
        if state.is_plain and not options and PLAIN.issuperset(map(type, args)):
            try:
                result = ours(self, *args)
                return result if type(result) is Array else with_numpy_scalars(result)
            except _ERRORS:
                pass
        return _call_with_care(name, ours, real, (self, *args), options)

    return method


def _giving_numpy_scalars(ours: _Method) -> _Method:
    @functools.wraps(ours)
    def method(*args: Any) -> Any:
        return ours(*args) if calling() is Caller.TREADLE else with_numpy_scalars(ours(*args))

    return method


def _as_numpy(self: Array, dtype: Any = None, copy: bool | None = None) -> HostArray:
    if copy is False:
        raise ValueError("reading a treadle.Array copies it, and copy is False")
    own = read_back(self)
    items = numpy.asarray(own, dtype)
    # NumPy would have given the array itself, so a write to this one would be lost.
    items.flags.writeable = bool(copy) or items is not own or isinstance(self, Scalar)
    return items


def _text(self: Array) -> str:
    """NumPy's repr, for which only the edges of a large array are read."""
    options = numpy.get_printoptions()
    if self.size <= options["threshold"]:
        return repr(read_back(self)[()] if isinstance(self, Scalar) else read_back(self))
    edge = options["edgeitems"]
    edges = numpy.ix_(*([*range(edge), *range(n - edge, n)] if n > 2 * edge else range(n) for n in self.shape))
    # The system gives no memory to the pages that are never written.
    items = numpy.zeros(self.shape, in_numpy(self.dtype))
    items[edges] = self[edges]
    return repr(items)


def _function_protocol() -> _Method:
    ours = Array.__array_function__

    def __array_function__(
        self: Array, func: Any, types: Collection[type], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        caller = calling()
        if caller is Caller.TREADLE or func.__name__ in _QUESTIONS:
            return ours(self, func, types, args, kwargs)
        name = f"{func.__module__}.{func.__name__}"
        # Another library's array must get its own turn, and without one a second dispatch could come back here.
        has_others = not all(issubclass(kind, Array | numpy.ndarray) for kind in types)
        real = func if has_others else getattr(func, "_implementation", func)
        if caller is Caller.SCRIPT:
            return function_for(func.__module__, func.__name__, func).call_with_care(args, kwargs)
        return run_in_library(name, real, args, kwargs, adopts=False)

    return __array_function__


def _ufunc_protocol() -> _Method:
    ours = Array.__array_ufunc__

    def __array_ufunc__(self: Array, ufunc: numpy.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        caller = calling()
        if caller is Caller.TREADLE:
            return ours(self, ufunc, method, *inputs, **options)
        if caller is Caller.LIBRARY:
            return run_in_library(f"numpy.{ufunc.__name__}", getattr(ufunc, method), inputs, options, adopts=False)
        is_numpys = getattr(numpy, ufunc.__name__, None) is ufunc
        function = function_for("numpy" if is_numpys else "scipy.special", ufunc.__name__, ufunc)
        return (function if method == "__call__" else getattr(function, method))(*inputs, **options)

    return __array_ufunc__


def _reflected(function: _Method) -> _Method:
    return lambda x, other: function(other, x)


def adapt_arrays() -> None:
    members: dict[str, Any] = {
        "__array__": _as_numpy,
        "__array_function__": _function_protocol(),
        "__array_ufunc__": _ufunc_protocol(),
        "__getitem__": _operator("__getitem__", operator.getitem, _INDICES),
        "__reduce_ex__": lambda self, protocol: read_back(self).__reduce_ex__(protocol),
        "__repr__": _text,
        "__setitem__": _setter(),
    }
    for name in *_ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge":
        real = getattr(operator, f"__{name}__")
        members[f"__{name}__"] = _operator(f"__{name}__", real, _OPERANDS)
        if name in _ARITHMETIC:
            members[f"__r{name}__"] = _operator(f"__r{name}__", _reflected(real), _OPERANDS)
            members[f"__i{name}__"] = _operator(f"__i{name}__", getattr(operator, f"__i{name}__"), _OPERANDS)
    for name in "__neg__", "__abs__", "__invert__", "__str__", "__bool__", *dir(numpy.ndarray):
        is_wanted = name[0] != "_" or name in ("__neg__", "__abs__", "__invert__", "__str__", "__bool__")
        if is_wanted and callable(getattr(Array, name, None)):
            members[name] = _method(name)
    for name in _OTHER_READERS:
        members[name] = noting_use(getattr(Array, name))
    for name, member in members.items():
        setattr(Array, name, member)
    for name in "__getitem__", "__next__":
        setattr(FlatIterator, name, _giving_numpy_scalars(getattr(FlatIterator, name)))
