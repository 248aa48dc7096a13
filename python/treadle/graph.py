"""Algorithms on directed graphs in compressed sparse rows.

A graph is a square sparse array of Treadle's or SciPy's, in which every stored entry is an edge, or its
`(indptr, indices)`.
"""

from typing import Any, Literal, NamedTuple, Protocol, overload

from treadle._core import Array, call, call_many
from treadle._typing import Operand

__all__ = ["Components", "breadth_first_search", "connected_components", "predecessors", "reachable", "shortest_paths"]


class _Sparse(Protocol):
    def tocsr(self) -> Any: ...


_Graph = tuple[Operand, Operand] | _Sparse


class Components(NamedTuple):
    """How many components there are, and each vertex's, numbered from 0 in the order of their least vertices."""

    n_components: Array
    labels: Array


def _rows(caller: str, graph: _Graph) -> tuple[Operand, Operand]:
    if isinstance(graph, tuple) and len(graph) == 2:
        return graph
    if not hasattr(graph, "tocsr"):
        raise TypeError(f"{caller}: a graph is a sparse matrix or (indptr, indices), not this {type(graph).__name__}")
    matrix = graph.tocsr()
    if matrix.shape != (matrix.shape[0],) * 2:
        raise ValueError(f"{caller}: a graph's matrix is square, not of the shape {matrix.shape}")
    return matrix.indptr, matrix.indices


def breadth_first_search(graph: _Graph, sources: Operand) -> Array:
    """For each vertex, the fewest edges that lead to it from one source or the nearest of several, or -1, as int32."""
    return call("graph.breadth_first_search", *_rows("breadth_first_search", graph), sources)


def predecessors(graph: _Graph, sources: Operand) -> Array:
    """For each vertex, the least vertex before it on a shortest path from `sources`, or -1, as int32."""
    return call("graph.predecessors", *_rows("predecessors", graph), sources)


def reachable(graph: _Graph, sources: Operand) -> Array:
    """Whether each vertex is a source, or a path leads to it from one."""
    return call("graph.reachable", *_rows("reachable", graph), sources)


@overload
def shortest_paths(
    graph: _Graph, sources: Operand, weights: Operand | None = None, *, return_predecessors: Literal[False] = False
) -> Array: ...
@overload
def shortest_paths(
    graph: _Graph, sources: Operand, weights: Operand | None = None, *, return_predecessors: Literal[True]
) -> tuple[Array, Array]: ...
def shortest_paths(
    graph: _Graph, sources: Operand, weights: Operand | None = None, *, return_predecessors: bool = False
) -> Array | tuple[Array, Array]:
    """For each vertex, the least sum of weights on a path to it from the nearest of `sources`, or infinity.

    `weights` has one for each edge, and none is negative. By default they are the matrix's entries. A predecessor is the
    vertex before another on such a path, or -1.
    """
    if weights is None:
        if isinstance(graph, tuple) or not hasattr(graph, "tocsr"):
            raise TypeError("shortest_paths: give a sparse matrix, or (indptr, indices) and the weights")
        graph = matrix = graph.tocsr()
        weights = matrix.data
    arguments = (*_rows("shortest_paths", graph), weights, sources)
    distances = call("graph.shortest_paths", *arguments)
    return (distances, call("graph.weighted_predecessors", *arguments, distances)) if return_predecessors else distances


def connected_components(graph: _Graph) -> Components:
    """SciPy's weak components: the edges' directions are ignored."""
    return Components(*call_many("graph.connected_components", *_rows("connected_components", graph)))
