"""Tasks that bring any span of a file or of a Dask array to a worker's device."""

from __future__ import annotations

import bisect
import itertools
import operator
import os
import stat
from abc import ABC, abstractmethod
from typing import Any

import dask.array
import numpy
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from dask.tokenize import tokenize

import treadle
from treadle._core import Array
from treadle.dask._chunks import meta_of, on_own_device

FilePath = str | os.PathLike[str]

FILE_CHUNK_BYTES = 1 << 26


class Spans(ABC):
    """Bytes, and a graph in the making that reads them."""

    size: int
    chunk_bytes: int

    def __init__(self, name: str, collections: list[Any]) -> None:
        self.name = name
        self._collections = collections
        self._tasks: dict[Any, Task] = {}

    @abstractmethod
    def reader(self, begin: int, end: int) -> tuple[Any, ...]:
        """A function that gives those bytes, and its arguments: for a task that may not need them."""

    def span(self, begin: int, end: int) -> Task:
        """An argument for a task, which becomes those bytes within that task."""
        return Task(None, *self.reader(begin, end))

    def add(self, key: tuple[Any, ...], function: Any, *arguments: Any) -> TaskRef:
        """Adds a task, and gives what stands for its result."""
        self._tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def graph(self) -> HighLevelGraph:
        """All tasks so far, as one layer called `name`."""
        graph: HighLevelGraph = HighLevelGraph.from_collections(self.name, self._tasks, self._collections)
        return graph

    def array(self, sizes: list[int], dtype: Any) -> dask.array.Array:
        """The array whose chunks are the tasks (name, 0), (name, 1) and so on."""
        return dask.array.Array(self.graph(), self.name, (tuple(sizes),), meta=meta_of(1, dtype))


class _FileSpans(Spans):
    def __init__(self, caller: str, path: FilePath, settings: tuple[Any, ...]) -> None:
        self._path = os.path.abspath(path)
        status = os.stat(self._path)
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISBLK(status.st_mode):
            raise ValueError(f"{caller}: {self._path} is not a file that workers can read at any offset")
        with open(self._path, "rb") as file:
            self.size = file.seek(0, os.SEEK_END)
        self.chunk_bytes = FILE_CHUNK_BYTES
        super().__init__(f"{caller}-{tokenize(self._path, self.size, status.st_mtime_ns, settings)}", [])

    def reader(self, begin: int, end: int) -> tuple[Any, ...]:
        return _read, self._path, self.size, begin, end


class _ArraySpans(Spans):
    def __init__(self, caller: str, data: dask.array.Array, settings: tuple[Any, ...]) -> None:
        if data.dtype != numpy.uint8:
            raise TypeError(f"{caller}: takes uint8, not {data.dtype}")
        if data.ndim != 1:
            raise ValueError(f"{caller}: takes one axis, not the shape {data.shape}")
        if numpy.isnan(data.size):
            raise ValueError(f"{caller}: the sizes of the chunks are unknown; call compute_chunk_sizes() first")
        self._blocks = data.name
        self._edges = [0, *itertools.accumulate(data.chunks[0])]
        self.size = self._edges[-1]
        self.chunk_bytes = max(*data.chunks[0], 1)
        super().__init__(f"{caller}-{tokenize(data, settings)}", [data])

    def reader(self, begin: int, end: int) -> tuple[Any, ...]:
        blocks = range(bisect.bisect_right(self._edges, begin) - 1, bisect.bisect_left(self._edges, end))
        return _joined, *(self._part(block, begin, end) for block in blocks)

    def _part(self, block: int, begin: int, end: int) -> TaskRef:
        """A part of a block is a task of its own, so that only that part goes to a neighbour's worker."""
        first, last = self._edges[block : block + 2]
        whole = TaskRef((self._blocks, block))
        if begin <= first and last <= end:
            return whole
        begin, end = max(begin, first) - first, min(end, last) - first
        return self.add((f"part-{self.name}", block, begin, end), operator.getitem, whole, slice(begin, end))


def spans_of(caller: str, data: FilePath | dask.array.Array, chunk_bytes: int | None, *settings: Any) -> Spans:
    """`settings` are all else that the caller's tasks depend on."""
    if chunk_bytes is not None and operator.index(chunk_bytes) < 1:
        raise ValueError(f"{caller}: chunk_bytes must be at least 1, not {chunk_bytes}")
    spans: Spans
    if isinstance(data, dask.array.Array):
        spans = _ArraySpans(caller, data, (chunk_bytes, *settings))
    elif isinstance(data, str | os.PathLike):
        spans = _FileSpans(caller, data, (chunk_bytes, *settings))
    else:
        raise TypeError(f"{caller}: takes a path or a Dask array, not {type(data).__name__}")
    spans.chunk_bytes = chunk_bytes or spans.chunk_bytes
    return spans


def from_file(path: FilePath, *, chunk_bytes: int | None = None) -> dask.array.Array:
    """A file's bytes as a Dask array of Treadle's uint8. Each worker reads its own chunks, from the same path."""
    spans = spans_of("from_file", os.fspath(path), chunk_bytes)
    edges = [*range(0, max(spans.size, 1), spans.chunk_bytes), spans.size]
    for number, (begin, end) in enumerate(itertools.pairwise(edges)):
        spans.add((spans.name, number), treadle.asarray, spans.span(begin, end))
    return spans.array(numpy.diff(edges).tolist(), treadle.uint8)


def _read(path: str, size: int, begin: int, end: int) -> Array:
    with open(path, "rb") as file:
        found = file.seek(0, os.SEEK_END)
        file.seek(begin)
        items = numpy.empty(end - begin, numpy.uint8)
        if found < size or file.readinto(items.data) != items.size:
            raise OSError(f"{path} had {size} bytes on the client, and has fewer on this worker")
    return treadle.asarray(items)


def _joined(*parts: Any) -> Array:
    return treadle.concat([on_own_device(part) for part in parts or [b""]])
