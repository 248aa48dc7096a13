"""What Dask needs to know to hold Treadle's arrays as chunks. Importing this tells it."""

from __future__ import annotations

import contextlib
from typing import Any

import dask.array
import numpy
from dask.array import dispatch
from dask.sizeof import sizeof
from dask.tokenize import normalize_token
from distributed.protocol.serialize import dask_deserialize, dask_serialize

import treadle
from treadle._conversion import raw_items
from treadle._core import Array
from treadle.dask._transport import deserialized, serialized

__all__ = ["asarray", "to_numpy"]


def asarray(x: Any, /) -> dask.array.Array:
    """A Dask array whose chunks are Treadle's, each on the device of the worker that holds it."""
    chunked = dask.array.asarray(x)
    result: dask.array.Array = chunked.map_blocks(on_own_device, meta=meta_of(chunked.ndim, chunked.dtype))
    return result


def to_numpy(x: dask.array.Array, /) -> dask.array.Array:
    """A Dask array whose chunks are NumPy's, for a library or a file format that takes no others."""
    result: dask.array.Array = x.map_blocks(numpy.asarray, meta=numpy.empty((0,) * x.ndim, x.dtype))
    return result


def meta_of(ndim: int, dtype: Any) -> Array:
    """What stands for a chunk while a graph is built. It is fixed to no device, since the client may have none."""
    return treadle.zeros((0,) * ndim, dtype=dtype, device="auto")


def on_own_device(chunk: Any) -> Array:
    """A chunk of any library on the device of the worker that calls this."""
    return treadle.asarray(chunk, device=treadle.__array_namespace_info__().default_device())


def _finished_size(x: Array) -> int:
    """A worker measures each task's result in that task's thread, so this is where the fused work is done.

    Left pending, it would hold operands that Dask counts as freed, and fall to whoever needs the result.
    """
    # Dask would only log an error here. The array keeps it, and raises it when it is read.
    with contextlib.suppress(IndexError, MemoryError, treadle.ExecutionError):
        treadle.eval(x)
        treadle.synchronize()
    return x.nbytes


def _token(x: Array) -> object:
    return "treadle", x.dtype.name, normalize_token(raw_items(x))


dask.array.register_chunk_type(Array)
sizeof.register(Array, _finished_size)
normalize_token.register(Array, _token)
dask_serialize.register(Array, serialized)
dask_deserialize.register(Array, deserialized)
dispatch.to_numpy_dispatch.register(Array, lambda x, **options: numpy.asarray(x, **options))
dispatch.percentile_lookup.register(Array, dispatch.percentile_lookup.dispatch(numpy.ndarray))
