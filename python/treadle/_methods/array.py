"""The methods of Array."""

from __future__ import annotations

import contextlib
import operator
import pickle
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy

import treadle
from treadle import _core, _cuda_interface, _dispatch, _dlpack, _printing
from treadle._conversion import asarray, from_raw_items, raw_items, raw_items_in_order, to_numpy
from treadle._dtypes import as_dtype
from treadle._inspection import API_VERSIONS
from treadle._methods.flags import Flags
from treadle._methods.flat import FlatIterator
from treadle._order import axes_in_order, copy_in_order, order_named
from treadle._output import require_cast

if TYPE_CHECKING:
    from treadle._core import Array
    from treadle._typing import Casting, DeviceLike, DTypeLike, Number, Operand, Out, ShapeLike

# Each method's `self` is the class that it is attached to.
# mypy: disable-error-code="misc"

_SHUFFLE_WARNING = re.compile("you are shuffling a 'Array' object", re.IGNORECASE)


def _forward(name: str) -> Callable[..., Array]:
    """A method that calls the function of its name."""

    def method(self: Array, /, *args: Any, **options: Any) -> Array:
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


def set_shape(x: Array, shape: ShapeLike) -> None:
    """The body of `x.shape = shape`. Other views of the same items keep their shapes."""
    view = _core.call("reshape", x, shape)
    if isinstance(x, _core.Scalar) or (x.size != 0 and not _core.call_any("may_share_memory", x, view)):
        raise AttributeError(f"this array cannot take the shape {view.shape} without a copy; use reshape()")
    _core.rebind(x, view)


class ArrayMethods:
    all = _forward("all")
    any = _forward("any")
    argmax = _forward("argmax")
    argmin = _forward("argmin")
    argpartition = _forward("argpartition")
    argsort = _forward("argsort")
    choose = _forward("choose")
    clip = _forward("clip")
    cumprod = _forward("cumprod")
    cumsum = _forward("cumsum")
    diagonal = _forward("diagonal")
    dot = _forward("dot")
    max = _forward("max")
    mean = _forward("mean")
    min = _forward("min")
    prod = _forward("prod")
    ravel = _forward("ravel")
    repeat = _forward("repeat")
    round = _forward("round")
    searchsorted = _forward("searchsorted")
    squeeze = _forward("squeeze")
    std = _forward("std")
    sum = _forward("sum")
    swapaxes = _forward("swapaxes")
    take = _forward("take")
    trace = _forward("trace")
    var = _forward("var")

    @property
    def __array_priority__(self: Array) -> float:
        """Above NumPy's, so that a library with both kinds of operand calls Treadle's function."""
        return 10.0

    @property
    def mT(self: Array) -> Array:
        """The array with its last two axes exchanged."""
        return _core.call("matrix_transpose", self)

    @property
    def real(self: Array) -> Array:
        """The real parts, as a view."""
        return _core.call("real", self)

    @real.setter
    def real(self: Array, values: Operand) -> None:
        self.real[...] = values

    @property
    def imag(self: Array) -> Array:
        """The imaginary parts, as a view. Those of real numbers are read-only."""
        return _core.call("imag", self)

    @imag.setter
    def imag(self: Array, values: Operand) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary parts to set")
        self.imag[...] = values

    @property
    def flat(self: Array) -> FlatIterator:
        """The items in row-major order, to iterate over, read and write."""
        return FlatIterator(self)

    @flat.setter
    def flat(self: Array, values: Operand) -> None:
        FlatIterator(self)[...] = values

    @property
    def base(self: Array) -> Array | None:
        """The array that this one is a view of, or None if it owns its items."""
        return _core.base_of(self)

    @property
    def flags(self: Array) -> Flags:
        """Whether it is contiguous, and whether it can be written."""
        return Flags(self)

    @property
    def strides(self: Array) -> tuple[int, ...]:
        """The bytes from one item to the next along each axis."""
        return tuple(_core.call_any("strides", self))

    @property
    def itemsize(self: Array) -> int:
        """The bytes of one item."""
        return self.dtype.itemsize

    @property
    def nbytes(self: Array) -> int:
        """The bytes of all items."""
        return self.size * self.itemsize

    def astype(
        self: Array,
        dtype: DTypeLike,
        order: str = "K",
        casting: Casting = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Array:
        """The items as another dtype. `subok` has no effect."""
        if casting != "unsafe":
            require_cast("astype", "the array", self.dtype, as_dtype(dtype), casting)
        return asarray(self, dtype, None if order == "K" else order, copy=copy or None)

    def copy(self: Array, order: str = "C") -> Array:
        """An array with the same items. Memory is copied only when one of the two is written."""
        return _core.call("detach", self) if order == "C" else copy_in_order("copy", self, order or "C")

    def view(self: Array, dtype: DTypeLike | None = None) -> Array:
        """The same bytes as another dtype. Another item size needs a contiguous last axis, and changes its length."""
        if dtype is None or any(dtype is kind for kind in (_core.Array, treadle.ndarray, numpy.ndarray)):
            return self[...]
        return _core.call("view", self, dtype)

    def setflags(self: Array, write: bool | None = None) -> None:
        """Sets flags.writeable."""
        if write is not None:
            self.flags.writeable = write

    def conj(self: Array) -> Array:
        """The complex conjugates. As in NumPy, a real array gives itself."""
        return _core.call("conj", self) if self.dtype.kind == "c" else self

    conjugate = conj

    def flatten(self: Array, order: str = "C") -> Array:
        """A copy of the items along one axis, in the order "C", "F", "A" or "K"."""
        return _core.call("detach", treadle.ravel(self, order))

    def nonzero(self: Array) -> tuple[Array, ...]:
        """The coordinates of the items that are not 0, as an array for each axis."""
        return _core.call_many("nonzero", self)

    def reshape(self: Array, *shape: ShapeLike, **options: Any) -> Array:
        """treadle.reshape() of this array, with its `order` and `copy`."""
        if options:
            return treadle.reshape(self, _one_sequence(shape), **options)
        return _core.call("reshape", self, _one_sequence(shape))

    def transpose(self: Array, *axes: ShapeLike | None) -> Array:
        """The array with its axes in the given order, or reversed."""
        order = _one_sequence(axes) if axes else None
        return _core.call("permute_dims", self, range(self.ndim)[::-1] if order is None else order)

    def fill(self: Array, value: Number) -> None:
        """Sets every item."""
        self[...] = value

    def put(self: Array, indices: Operand, values: Operand, mode: str = "raise") -> None:
        """treadle.put() on this array."""
        treadle.put(self, indices, values, mode)

    def sort(self: Array, axis: int = -1, kind: str | None = None) -> None:
        """Sorts the array in place."""
        self[...] = treadle.sort(self, axis, kind)

    def partition(self: Array, kth: ShapeLike, axis: int = -1) -> None:
        """Partitions the array in place."""
        self[...] = treadle.partition(self, kth, axis)

    def compress(self: Array, condition: Operand, axis: int | None = None, out: Out = None) -> Array:
        """treadle.compress() of this array."""
        return treadle.compress(condition, self, axis, out)

    def resize(self: Array, *shape: ShapeLike, refcheck: bool = True) -> None:
        """Gives this array another shape, with its items in memory order cut off or followed by zeros.

        If the size changes, existing views keep the old items. `refcheck` has no effect.
        """
        order = "F" if treadle.isfortran(self) else "C"
        resized = treadle.zeros(_one_sequence(shape), self.dtype, order, device=self.device)
        if not self.flags.forc or (resized.size != self.size and not self.flags.owndata):
            raise ValueError("resize: only an array that is contiguous and owns its items can be resized")
        if resized.size == self.size:
            resized = treadle.reshape(self, resized.shape, order)
        else:
            resized.ravel(order)[: self.size] = self.ravel(order)[: resized.size]
        _core.rebind(self, resized)

    def byteswap(self: Array, inplace: bool = False) -> Array:
        """The items with the bytes of each number, or of each part of a complex one, reversed."""
        parts = self.flatten().view("uint8").reshape(-1, self.real.itemsize)
        swapped = parts[:, ::-1].flatten().view(self.dtype).reshape(self.shape)
        if inplace:
            self[...] = swapped
        return self if inplace else swapped

    def getfield(self: Array, dtype: DTypeLike, offset: int = 0) -> Array:
        """A view of the bytes at an offset in each item, as a dtype that is no larger."""
        end = offset + as_dtype(dtype).itemsize
        if offset < 0 or end > self.itemsize:
            raise ValueError(f"getfield: bytes {offset} to {end} are not within an item of {self.dtype}")
        return self[..., None].view("uint8")[..., offset:end].view(dtype)[..., 0]

    def setfield(self: Array, val: Operand, dtype: DTypeLike, offset: int = 0) -> None:
        """Assigns to getfield()."""
        self.getfield(dtype, offset)[...] = val

    def tofile(self: Array, fid: Any, sep: str = "", format: str = "%s") -> None:
        """Writes the items in row-major order to a file or a path: as bytes, or as text if there is a separator."""
        (to_numpy(self) if sep else raw_items(self)).tofile(fid, sep, format)

    def dumps(self: Array) -> bytes:
        """The array's pickle."""
        return pickle.dumps(self)

    def dump(self: Array, file: Any) -> None:
        """Writes the array's pickle to a file or a path."""
        pickled = self.dumps()
        with contextlib.nullcontext(file) if hasattr(file, "write") else open(file, "wb") as opened:
            opened.write(pickled)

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

    def tobytes(self: Array, order: str = "C") -> bytes:
        """The items' bytes, in the order "C", "F" or "A"."""
        axes = axes_in_order(self, order_named("tobytes", order, "CFA"))
        return raw_items(self).transpose(axes).tobytes()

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
        # NumPy's shuffles ask for the length, and then warn that they will swap rows as if those were not views.
        if not warnings.filters or warnings.filters[0][1] != _SHUFFLE_WARNING:
            warnings.filterwarnings("error", _SHUFFLE_WARNING.pattern, UserWarning)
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
        return self.copy("K")

    def __deepcopy__(self: Array, memo: object) -> Array:
        return self.copy("K")

    def __reduce__(self: Array) -> tuple[Any, ...]:
        return from_raw_items, (raw_items_in_order(self), self.dtype, self.device.name, isinstance(self, _core.Scalar))

    def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
        """The treadle module."""
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"version {api_version!r} of the array API is not one of {', '.join(API_VERSIONS)}")
        return treadle

    @property
    def __cuda_array_interface__(self: Array) -> dict[str, Any]:
        return _cuda_interface.interface_of(self)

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
        return _dispatch.call_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self: Array, func: Callable[..., Any], types: Collection[type], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if not all(issubclass(kind, _core.Array | numpy.ndarray) for kind in types):
            return NotImplemented
        return _dispatch.call_function(func, types, args, kwargs)
