"""The methods of Array and Device that need no C++. attach() gives them to those classes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy

import treadle
from treadle import _core, _dispatch, _dlpack, _printing
from treadle._conversion import asarray, from_raw_items, raw_items, to_numpy
from treadle._in_place import changes_argument
from treadle._inspection import API_VERSIONS
from treadle._unpickling import device_named

if TYPE_CHECKING:
    from treadle._core import Array, Device
    from treadle._typing import DeviceLike, DTypeLike, Number, ShapeLike

# Each method's `self` is the class that it is attached to.
# mypy: disable-error-code="misc"


def _forward(name: str, *keywords: str) -> Callable[..., Array]:
    """A method that calls the function of its name. It takes `keywords` by position too, as NumPy's does."""

    def method(self: Array, /, *args: Any, **options: Any) -> Array:
        if keywords:
            options |= zip(keywords, args, strict=False)
            args = args[len(keywords) :]
        result: Array = getattr(treadle, name)(self, *args, **options)
        return result

    method.__name__ = name
    method.__qualname__ = f"Array.{name}"
    method.__doc__ = f"treadle.{name}() of this array."
    return method


def _one_sequence(sizes: tuple[Any, ...]) -> Any:
    """NumPy's methods take (2, 3) and 2, 3 alike."""
    return sizes[0] if len(sizes) == 1 else sizes


def _only_item(x: Array, wanted: str) -> Any:
    if x.ndim != 0:
        raise TypeError(f"only an array with no axes converts to {wanted}, not one of shape {x.shape}; see item()")
    return to_numpy(x).item()


class ArrayMethods:
    all = _forward("all", "axis")
    any = _forward("any", "axis")
    argmax = _forward("argmax", "axis")
    argmin = _forward("argmin", "axis")
    argsort = _forward("argsort", "axis")
    clip = _forward("clip")
    conj = conjugate = _forward("conj")
    cumprod = _forward("cumprod", "axis", "dtype")
    cumsum = _forward("cumsum", "axis", "dtype")
    diagonal = _forward("diagonal", "offset", "axis1", "axis2")
    dot = _forward("dot")
    max = _forward("max", "axis")
    mean = _forward("mean", "axis", "dtype")
    min = _forward("min", "axis")
    prod = _forward("prod", "axis", "dtype")
    ravel = _forward("ravel")
    repeat = _forward("repeat")
    round = _forward("round", "decimals")
    searchsorted = _forward("searchsorted")
    squeeze = _forward("squeeze", "axis")
    std = _forward("std", "axis", "dtype")
    sum = _forward("sum", "axis", "dtype")
    swapaxes = _forward("swapaxes")
    take = _forward("take")
    trace = _forward("trace", "offset", "axis1", "axis2", "dtype")
    var = _forward("var", "axis", "dtype")

    @property
    def __array_priority__(self: Array) -> float:
        """Above NumPy's, so that a library with both kinds of operand calls Treadle's function."""
        return 10.0

    @property
    def T(self: Array) -> Array:
        """The array with its axes reversed."""
        return self.transpose()

    @property
    def mT(self: Array) -> Array:
        """The array with its last two axes exchanged."""
        return _core.call("matrix_transpose", self)

    @property
    def real(self: Array) -> Array:
        """The real parts."""
        return _core.call("real", self)

    @property
    def imag(self: Array) -> Array:
        """The imaginary parts."""
        return _core.call("imag", self)

    @property
    def itemsize(self: Array) -> int:
        """The bytes of one item."""
        return self.dtype.itemsize

    @property
    def nbytes(self: Array) -> int:
        """The bytes of all items."""
        return self.size * self.itemsize

    def astype(self: Array, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """The items as another dtype."""
        return asarray(self, dtype, copy=copy or None)

    def copy(self: Array) -> Array:
        """An array with the same items. Memory is copied only when one of the two is written."""
        return asarray(self, copy=True)

    def flatten(self: Array) -> Array:
        """A copy of the items along one axis, in row-major order."""
        return _core.call("ravel", self.copy())

    def nonzero(self: Array) -> tuple[Array, ...]:
        """The coordinates of the items that are not 0, as an array for each axis."""
        return _core.call_many("nonzero", self)

    def reshape(self: Array, *shape: ShapeLike) -> Array:
        """The same items in another shape. One size may be -1."""
        return _core.call("reshape", self, _one_sequence(shape))

    def transpose(self: Array, *axes: ShapeLike | None) -> Array:
        """The array with its axes in the given order, or reversed."""
        order = _one_sequence(axes) if axes else None
        return _core.call("permute_dims", self, range(self.ndim)[::-1] if order is None else order)

    @changes_argument(0)
    def fill(self: Array, value: Number) -> None:
        """Sets every item."""
        self[...] = value

    @changes_argument(0)
    def sort(self: Array, axis: int = -1) -> None:
        """Sorts the array in place."""
        self[...] = _forward("sort")(self, axis=axis)

    def to_device(self: Array, device: DeviceLike, /, *, stream: int | None = None) -> Array:
        """The same items on another device."""
        if stream is not None:
            raise ValueError("to_device: each thread has its own stream, so `stream` must be None")
        return asarray(self, device=device)

    def item(self: Array, *index: int) -> Any:
        """The only item, the one at a position in row-major order, or the one at coordinates, as a Python number."""
        x = self if not index else self.reshape(-1)[index] if len(index) == 1 else self[index]
        if x.size != 1:
            raise ValueError(f"item: an array of shape {x.shape} does not have exactly one item")
        return to_numpy(x).item()

    def tolist(self: Array) -> Any:
        """The items as nested lists of Python's numbers."""
        return to_numpy(self).tolist()

    def tobytes(self: Array) -> bytes:
        """The items' bytes, in row-major order."""
        return raw_items(self).tobytes()

    def __bytes__(self: Array) -> bytes:
        return raw_items(self).tobytes()

    def __bool__(self: Array) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth of an array of shape {self.shape} is ambiguous; use any() or all()")
        return bool(self.item())

    def __int__(self: Array) -> int:
        return int(_only_item(self, "an int"))

    def __float__(self: Array) -> float:
        return float(_only_item(self, "a float"))

    def __complex__(self: Array) -> complex:
        return complex(_only_item(self, "a complex"))

    def __index__(self: Array) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"only an array of integers converts to an index, not one of {self.dtype}")
        return operator.index(_only_item(self, "an index"))

    def __round__(self: Array, ndigits: int | None = None) -> Any:
        return round(_only_item(self, "a rounded number"), ndigits)

    def __len__(self: Array) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self: Array) -> Iterator[Array]:
        if self.ndim == 0:
            raise TypeError("cannot iterate over an array with no axes")
        # Otherwise each row would be computed on its own.
        treadle.eval(self)
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self: Array) -> Iterator[Array]:
        treadle.eval(self)
        return map(self.__getitem__, reversed(range(len(self))))

    def __contains__(self: Array, value: Number) -> bool:
        return bool((self == value).any())

    def __repr__(self: Array) -> str:
        return _printing.array_text(self)

    def __str__(self: Array) -> str:
        return _printing.items_text(self)

    def __format__(self: Array, spec: str) -> str:
        return format(_only_item(self, "a formatted number"), spec) if spec else str(self)

    def __copy__(self: Array) -> Array:
        return self.copy()

    def __deepcopy__(self: Array, memo: object) -> Array:
        return self.copy()

    def __reduce__(self: Array) -> tuple[Any, ...]:
        return from_raw_items, (raw_items(self), self.dtype, self.device.name)

    def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
        """The treadle module."""
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the array API is not one of {', '.join(API_VERSIONS)}")
        return treadle

    def __dlpack__(
        self: Array,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule over the array's memory. Work on `stream` finds the items finished."""
        return _dlpack.capsule_of(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self: Array, /) -> tuple[int, int]:
        """DLPack's type and index of the device that holds the items."""
        return _dlpack.device_of(self)

    def __array__(self: Array, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray[Any, Any]:
        if copy is False:
            raise ValueError("reading a treadle.Array copies it, and copy is False; see numpy.from_dlpack()")
        return numpy.asarray(to_numpy(self), dtype)

    def __array_ufunc__(self: Array, ufunc: numpy.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        known = _core.Array | numpy.ndarray | numpy.generic
        if any(hasattr(x, "__array_ufunc__") and not isinstance(x, known) for x in inputs):
            return NotImplemented
        return _dispatch.call_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self: Array, func: Callable[..., Any], types: Collection[type], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if not all(issubclass(kind, _core.Array | numpy.ndarray) for kind in types):
            return NotImplemented
        return _dispatch.call_function(func, args, kwargs)


class DeviceMethods:
    def __eq__(self: Device, other: object) -> bool:
        if isinstance(other, str):
            return self.name in (other, f"{other}:0")
        return self.name == other.name if isinstance(other, _core.Device) else NotImplemented

    def __hash__(self: Device) -> int:
        return hash(self.name)

    def __repr__(self: Device) -> str:
        return f"Device({self.name!r})"

    def __str__(self: Device) -> str:
        return self.name

    def __reduce__(self: Device) -> tuple[Any, ...]:
        return device_named, (self.name,)


def attach() -> None:
    """A class of the extension cannot derive from one of Python's, so it takes the members instead."""
    for target, source in (_core.Array, ArrayMethods), (_core.Device, DeviceMethods):
        target.__module__ = "treadle"
        for name, member in vars(source).items():
            if callable(member) or isinstance(member, property):
                setattr(target, name, member)
