"""Sliding entropy, a chunk to a task."""

from __future__ import annotations

import dask.array

import treadle
from treadle.dask._chunks import meta_of
from treadle.dask._spans import FilePath, spans_of

__all__ = ["sliding_entropy"]


def sliding_entropy(
    data: FilePath | dask.array.Array, window: int, stride: int = 1, *, chunk_bytes: int | None = None
) -> dask.array.Array:
    """treadle.bytes.sliding_entropy() of a file or a Dask array of uint8, with the same bits, as a Dask array.

    Each task takes the windows that start in about `chunk_bytes`: by default 64 MiB of a file, or an array's own chunk.
    """
    # A wrong window or stride is refused here, and not on a worker.
    treadle.bytes.sliding_entropy(meta_of(1, treadle.uint8), window, stride)
    spans = spans_of("sliding_entropy", data, chunk_bytes, window, stride)
    windows = max((spans.size - window) // stride + 1, 0)
    step = max(spans.chunk_bytes // stride, 1)
    sizes = [min(step, windows - first) for first in range(0, max(windows, 1), step)]
    for number, size in enumerate(sizes):
        begin = number * step * stride
        end = begin + (size - 1) * stride + window if size else begin
        spans.add((spans.name, number), treadle.bytes.sliding_entropy, spans.span(begin, end), window, stride)
    return spans.array(sizes, treadle.float32)
