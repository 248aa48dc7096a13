"""Makes ufuncs of rows. Each is a function with a ufunc's attributes, since Python calls that faster than an object."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol

import numpy

from treadle._conversion import unfixed
from treadle._core import Array, call
from treadle._naming import named
from treadle._typing import Axes, Casting, DTypeLike, Operand, Out
from treadle._ufuncs import reduce
from treadle._ufuncs.at import at
from treadle._ufuncs.call import apply_row, call_with_options, divmod_with_options, outputs

_ATTRIBUTES = ("nin", "nout", "nargs", "identity", "at", "reduce", "accumulate", "reduceat", "outer")


class Methods:
    """The attributes of NumPy's ufunc of one name. All run on the device."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name, self._function = name, function
        theirs = getattr(numpy, name)
        self.nin: int = theirs.nin
        self.nout: int = theirs.nout
        self.nargs: int = theirs.nargs
        self.identity: float | None = theirs.identity

    def reduce(
        self, array: Operand, axis: Axes = 0, dtype: DTypeLike | None = None, out: Out = None, keepdims: bool = False,
        initial: Operand | None = None, where: Operand = True,
    ) -> Array:  # fmt: skip
        """Combines the items along the axes. An operation that is not associative takes a step for each item."""
        return reduce.reduce(self._name, array, axis, dtype, self._only_out("reduce", out), keepdims, initial, where)

    def accumulate(self, array: Operand, axis: int = 0, dtype: DTypeLike | None = None, out: Out = None) -> Array:
        """reduce() of each prefix along an axis."""
        return reduce.accumulate(self._name, array, axis, dtype, self._only_out("accumulate", out))

    def reduceat(
        self, array: Operand, indices: Operand, axis: int = 0, dtype: DTypeLike | None = None, out: Out = None
    ) -> Array:
        """reduce() from each index to below the next, or of one item if the next is no greater. It waits for sizes."""
        return reduce.reduceat(self._name, array, indices, axis, dtype, self._only_out("reduceat", out))

    def outer(self, a: Operand, b: Operand, /, **options: Any) -> Any:
        """The operation on each item of a with each of b. It takes the keywords of a call."""
        if self.nin != 2:
            raise ValueError(f"{self._name}.outer: needs an operation on two operands")
        first, second = unfixed(a), unfixed(b)
        return self._function(first[(..., *[None] * second.ndim)], second, **options)

    def at(self, a: Array, indices: object, b: Operand | None = None, /) -> None:
        """a[indices] = op(a[indices], b), applied once for each time that an index occurs."""
        if self.nout != 1:
            raise ValueError(f"{self._name}.at: needs an operation with one result")
        if (b is None) != (self.nin == 1):
            raise ValueError(f"{self._name}.at: {'takes no' if self.nin == 1 else 'needs a'} second operand")
        at(self._name, a, indices, b)

    def _only_out(self, method: str, out: Out) -> Any:
        if (self.nin, self.nout) != (2, 1):
            raise ValueError(f"{self._name}.{method}: needs an operation on two operands with one result")
        return outputs(self._name, out, 1)[0]


class _Ufunc(Protocol):
    nin: int
    nout: int
    nargs: int
    identity: float | None
    at: Callable[..., None]
    reduce: Callable[..., Array]
    accumulate: Callable[..., Array]
    reduceat: Callable[..., Array]
    outer: Callable[..., Array]


class Unary(_Ufunc, Protocol):
    def __call__(
        self, x: Operand, /, out: Out | tuple[Out] = None, *, where: Operand = True, dtype: DTypeLike | None = None,
        casting: Casting = "same_kind", order: str = "K",
    ) -> Array: ...  # fmt: skip


class Binary(_Ufunc, Protocol):
    def __call__(
        self, x1: Operand, x2: Operand, /, out: Out | tuple[Out] = None, *, where: Operand = True,
        dtype: DTypeLike | None = None, casting: Casting = "same_kind", order: str = "K",
    ) -> Array: ...  # fmt: skip


class Divmod(_Ufunc, Protocol):
    def __call__(
        self, x1: Operand, x2: Operand, out1: Out = None, out2: Out = None, /, *, out: tuple[Out, Out] | None = None,
        where: Operand = True, dtype: DTypeLike | None = None, casting: Casting = "same_kind", order: str = "K",
    ) -> tuple[Array, Array]: ...  # fmt: skip


def _signature_of(protocol: type) -> inspect.Signature:
    with_self = inspect.signature(protocol.__call__)
    return with_self.replace(parameters=list(with_self.parameters.values())[1:])


# CPython calls a function faster if it has no keyword-only parameters, so those below have none. help() shows these.
# `subok` is taken and has no effect, since an Array with axes has no subclasses.
_SIGNATURES: dict[type, inspect.Signature] = {protocol: _signature_of(protocol) for protocol in (Unary, Binary, Divmod)}


def _ufunc(function: Callable[..., Any], protocol: type, name: str, doc: str) -> Any:
    methods = Methods(name, function)
    vars(function).update({key: getattr(methods, key) for key in _ATTRIBUTES}, __signature__=_SIGNATURES[protocol])
    function.__module__ = "treadle._ufuncs"
    return named(function, name, doc)


def unary(name: str, doc: str) -> Unary:
    def function(
        x: Operand, /, out: Out = None, where: Operand = True, dtype: DTypeLike | None = None,
        casting: Casting = "same_kind", order: str = "K", subok: bool = True,
    ) -> Array:  # fmt: skip
        if out is None and where is True and dtype is None and casting == "same_kind" and order == "K":
            return call(name, x)
        return call_with_options(name, (x,), out, where, dtype, casting, order)

    made: Unary = _ufunc(function, Unary, name, doc)
    return made


def binary(name: str, doc: str, apply: Callable[..., Array] = call) -> Binary:
    def function(
        x1: Operand, x2: Operand, /, out: Out = None, where: Operand = True, dtype: DTypeLike | None = None,
        casting: Casting = "same_kind", order: str = "K", subok: bool = True,
    ) -> Array:  # fmt: skip
        if out is None and where is True and dtype is None and casting == "same_kind" and order == "K":
            return apply(name, x1, x2)
        return call_with_options(name, (x1, x2), out, where, dtype, casting, order)

    made: Binary = _ufunc(function, Binary, name, doc)
    return made


def equality(name: str, doc: str) -> Binary:
    """binary(), but an operand may be None."""
    return binary(name, doc, apply_row)


def quotient_and_remainder(name: str, doc: str) -> Divmod:
    def function(
        x1: Operand, x2: Operand, out1: Out = None, out2: Out = None, /, *, subok: bool = True, **options: Any
    ) -> Any:
        if "out" in options and (out1 is not None or out2 is not None):
            raise TypeError(f"{name}: give the outputs by position or as `out`, not both")
        return divmod_with_options((x1, x2), options.pop("out", (out1, out2)), **options)

    made: Divmod = _ufunc(function, Divmod, name, doc)
    return made
