"""Search, a chunk to a task.

A chunk's hits depend on the matches that are under way where it starts. So that no chunk waits for another, each is
first searched from the state that a short run-up gives. It is searched again only if the chunk before left another.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dask.array
import numpy
from dask.delayed import Delayed
from dask.task_spec import DataNode, TaskRef

import treadle
from treadle._core import Array, call_any, call_many
from treadle.bytes._search import Hits, Patterns, hits_of, pattern_columns
from treadle.dask._spans import FilePath, Spans, spans_of

__all__ = ["search", "search_chunks"]

_MOST_RUN_UP_BYTES = 1 << 16

_State = numpy.ndarray[Any, Any]


def search(
    data: FilePath | dask.array.Array,
    patterns: Patterns,
    regex: bool = False,
    *,
    glob: bool = False,
    ignore_case: bool = False,
    max_hits: int | None = None,
    chunk_bytes: int | None = None,
) -> Delayed:
    """treadle.bytes.search() of a file or a Dask array of uint8. Computing it gives the Hits of one call on the whole.

    Each task takes about `chunk_bytes`: by default 64 MiB of a file, or an array's own chunk. Raises ValueError at once
    if a pattern is refused.
    """
    spans, chunks = _planned(data, pattern_columns(patterns, regex, glob, ignore_case), max_hits, chunk_bytes)
    whole = spans.add((f"merge-{spans.name}", 0), _merged, max_hits, *chunks)
    return Delayed(whole.key, spans.graph(), layer=spans.name)


def search_chunks(
    data: FilePath | dask.array.Array,
    patterns: Patterns,
    regex: bool = False,
    *,
    glob: bool = False,
    ignore_case: bool = False,
    max_hits: int | None = None,
    chunk_bytes: int | None = None,
) -> list[Delayed]:
    """search() for more hits than one machine holds: the Hits that end in each chunk, with `max_hits` for each."""
    spans, chunks = _planned(data, pattern_columns(patterns, regex, glob, ignore_case), max_hits, chunk_bytes)
    graph = spans.graph()
    return [Delayed(chunk.key, graph, layer=spans.name) for chunk in chunks]


@dataclass(frozen=True)
class _Chunk:
    position: int
    is_last: bool
    max_hits: int | None

    def searched(self, columns: list[object], data: Array, state: _State | None) -> _Searched:
        own = None if state is None else treadle.asarray(state, device=data.device)
        *found, left = call_many("bytes.search_chunk", data, *columns, self.position, own, self.is_last, self.max_hits)
        # Lists that are views would keep all the room that the search was given.
        return _Searched(state, [numpy.asarray(part) for part in found], numpy.asarray(left))


@dataclass(frozen=True)
class _Searched:
    entered: _State | None
    hits: list[numpy.ndarray[Any, Any]]
    left: _State

    def __sizeof__(self) -> int:
        return sum(part.nbytes for part in self.hits) + 2 * self.left.nbytes


def _planned(
    data: FilePath | dask.array.Array, columns: list[object], max_hits: int | None, chunk_bytes: int | None
) -> tuple[Spans, list[TaskRef]]:
    if max_hits is not None and not 0 <= operator.index(max_hits) < 2**31:
        raise ValueError(f"search: cannot list {max_hits} hits; give a max_hits from 0 to {2**31 - 1}")
    overlap, state_size = call_any("bytes.search_link_sizes", *columns)
    spans = spans_of("search", data, chunk_bytes, columns, max_hits)
    step = spans.chunk_bytes
    run_up = min(step // 4, _MOST_RUN_UP_BYTES) if state_size else 0

    def add(stage: str, position: int, function: Callable[..., object], *arguments: object) -> TaskRef:
        return spans.add((f"{stage}-{spans.name}", position // step), function, *arguments)

    patterns = add("patterns", 0, list, DataNode(None, columns))
    chunks: list[TaskRef] = []
    state = None
    for position in range(0, max(spans.size - overlap, 1), step):
        end = min(position + step + overlap, spans.size)
        chunk = _Chunk(position, end == spans.size, max_hits)
        early = min(run_up, position)
        searched = add("guess", position, _guessed, chunk, patterns, spans.span(position - early, end), early, overlap)
        if state is not None:
            reader = spans.reader(position, end)
            searched = add("settle", position, _settled, chunk, patterns, searched, state, *reader)
        if state_size:
            state = add("state", position, getattr, searched, "left")
        chunks.append(add("hits", position, _hits, searched))
    return spans, chunks


def _guessed(chunk: _Chunk, columns: list[object], data: Array, run_up: int, overlap: int) -> _Searched:
    if chunk.position == 0:
        return chunk.searched(columns, data, None)
    guess = _Chunk(chunk.position - run_up, False, 0).searched(columns, data[: run_up + overlap], None).left
    return chunk.searched(columns, data[run_up:], guess)


def _settled(
    chunk: _Chunk, columns: list[object], guessed: _Searched, state: _State, read: Callable[..., Array], *where: object
) -> _Searched:
    if guessed.entered is not None and numpy.array_equal(guessed.entered, state):
        return guessed
    return chunk.searched(columns, read(*where), state)


def _hits(searched: _Searched) -> Hits:
    return hits_of([treadle.asarray(part) for part in searched.hits])


def _merged(max_hits: int | None, *chunks: Hits) -> Hits:
    pattern, start, end = (treadle.concat(lists)[:max_hits] for lists in zip(*chunks, strict=True))
    # Hits with one pattern and start are in the order of their ends already, since chunks are.
    order = treadle.argsort(start, stable=True)
    order = order[treadle.argsort(pattern[order], stable=True)]
    return hits_of(
        [pattern[order], start[order], end[order], treadle.sum(treadle.stack([one.total for one in chunks]))]
    )
