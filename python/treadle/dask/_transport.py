"""How a chunk goes from one process to another: to the receiver's default device, or as the error that it raised."""

from __future__ import annotations

import pickle
from typing import Any, NoReturn

import numpy
from numpy.lib.mixins import NDArrayOperatorsMixin

from treadle._conversion import from_raw_items, raw_items
from treadle._core import Array, Scalar
from treadle._dtypes import as_dtype


class FailedChunk(NDArrayOperatorsMixin):
    """What arrives for a chunk whose kernel failed. Each use raises that error, as reading the chunk would.

    Raising it while sending would look like a broken connection, which Dask tries again for ever.
    """

    def __init__(self, error: Exception) -> None:
        self.error = error

    def _raise(self, *_: object, **__: object) -> NoReturn:
        raise self.error

    __array__ = __array_function__ = __array_ufunc__ = __array_namespace__ = _raise
    __bool__ = __complex__ = __float__ = __index__ = __int__ = __getitem__ = __iter__ = __len__ = _raise

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") and name != "__array_priority__" or not hasattr(Array, name):
            raise AttributeError(name)
        raise self.error

    def __repr__(self) -> str:
        return f"FailedChunk({self.error!r})"


def reduced(x: Array) -> tuple[Any, ...]:
    """A worker's pickle of an array. Dask pickles those that are inside other objects."""
    try:
        return from_raw_items, (raw_items(x), x.dtype, None, isinstance(x, Scalar))
    except Exception as error:  # noqa: BLE001
        return FailedChunk, (error,)


def serialized(x: Array) -> tuple[dict[str, Any], list[Any]]:
    """A header, and the items as a frame that Dask sends without another copy."""
    try:
        items = raw_items(x)
    except Exception as error:  # noqa: BLE001
        return {"failed": True}, [pickle.dumps(error)]
    header = {"dtype": x.dtype.name, "raw": items.dtype.str, "shape": items.shape, "is_scalar": isinstance(x, Scalar)}
    return header, [items.reshape(-1).view("u1").data]


def deserialized(header: dict[str, Any], frames: list[Any]) -> Array | FailedChunk:
    """The inverse of serialized()."""
    (frame,) = frames
    if "failed" in header:
        return FailedChunk(pickle.loads(frame))
    items = numpy.frombuffer(frame, header["raw"]).reshape(header["shape"])
    return from_raw_items(items, as_dtype(header["dtype"]), None, header["is_scalar"])
