"""td.graph against SciPy's csgraph."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import treadle as td


def matrix_of(size, starts, ends):
    return sparse.csr_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))


def path(size):
    return matrix_of(size, np.arange(size - 1), np.arange(1, size))


def scattered(size, edges):
    return matrix_of(size, *np.random.default_rng(edges).integers(size, size=(2, edges)))


def hub():
    """A path to a vertex with more edges than lavapipe lets a thread loop, and a path on from one of their ends."""
    return matrix_of(70_010, [0, 1, *[2] * 70_000, 70_002, 70_003], [1, 2, *range(3, 70_003), 70_003, 70_004])


GRAPHS = {
    "path": lambda: path(5000),
    "hub": hub,
    "islands": lambda: scattered(3000, 2000),
    "dense": lambda: scattered(3000, 30_000),
    "no edges": lambda: scattered(5, 0),
}


def on(device, matrix):
    return td.asarray(matrix.indptr, device=device), td.asarray(matrix.indices, device=device)


def distances_in(matrix, sources):
    found = csgraph.dijkstra(matrix, indices=sources, unweighted=True, min_only=True)
    return np.where(np.isinf(found), -1, found)


@pytest.mark.parametrize("name", GRAPHS)
def test_searches_agree_with_scipy(name, device):
    matrix, sources = GRAPHS[name](), [1, 0, 1]
    wanted = distances_in(matrix, sources)
    np.testing.assert_array_equal(td.graph.breadth_first_search(on(device, matrix), sources), wanted)
    starts, ends = matrix.nonzero()
    on_paths = (wanted[starts] >= 0) & (wanted[ends] == wanted[starts] + 1)
    least = np.full(len(wanted), len(wanted))
    np.minimum.at(least, ends[on_paths], starts[on_paths])
    np.testing.assert_array_equal(td.graph.predecessors(on(device, matrix), sources), np.where(wanted > 0, least, -1))


@pytest.mark.parametrize("name", [*GRAPHS, "long path"])
def test_components_are_numbered_as_scipy_numbers_them(name, device):
    matrix = GRAPHS.get(name, lambda: path(100_000))()
    count, labels = td.graph.connected_components(on(device, matrix))
    wanted_count, wanted = csgraph.connected_components(matrix)
    assert int(count) == wanted_count
    np.testing.assert_array_equal(labels, wanted)


def test_a_long_path_takes_few_launches():
    before = td.counters()["launches"]
    assert td.graph.breadth_first_search(on("cpu", path(1_000_000)), 0).tolist() == list(range(1_000_000))
    assert td.counters()["launches"] - before < 20


def test_sparse_matrices_of_any_format_are_graphs():
    matrix = path(4)
    assert td.graph.reachable(matrix, 2).tolist() == [False, False, True, True]
    assert td.graph.reachable(sparse.csc_matrix(matrix), 2).tolist() == [False, False, True, True]
    assert td.graph.reachable(matrix, []).tolist() == [False] * 4
    assert [part.tolist() for part in td.graph.connected_components(([0], []))] == [0, []]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (([0, 1, 2], [1, 2]), "an edge leads to a vertex that the graph does not have"),
        (([0, 1, 2], [1, -1]), "an edge leads to a vertex"),
        (([0, 1, 2], [1, 2**32]), "an edge leads to a vertex"),
        (([0, 2, 1, 2], [1, 0]), "offsets must ascend"),
        (([0, 1, 3], [1, 0]), "offsets must ascend"),
    ],
)
def test_a_wrong_graph_is_an_error(graph, message, device):
    graph = tuple(td.asarray(part, device=device) for part in graph)
    with pytest.raises(td.ExecutionError, match=message):
        td.graph.breadth_first_search(graph, 0).tolist()
    with pytest.raises(td.ExecutionError, match=message):
        td.graph.connected_components(graph).labels.tolist()


def test_bad_arguments_are_named():
    with pytest.raises(td.ExecutionError, match="a source is not a vertex"):
        td.graph.reachable(path(4), 4).tolist()
    with pytest.raises(TypeError, match="sources must be integers, not float"):
        td.graph.reachable(path(4), 1.5)
    with pytest.raises(ValueError, match=r"square, not of the shape \(2, 3\)"):
        td.graph.connected_components(sparse.csr_array((2, 3)))
    with pytest.raises(TypeError, match="not this ndarray"):
        td.graph.connected_components(np.eye(2))


def weighted(matrix, dtype, zeros=0.0):
    rng = np.random.default_rng(3)
    matrix.data = (rng.integers(1, 1000, matrix.nnz) * (rng.random(matrix.nnz) >= zeros) / 8).astype(dtype)
    return matrix


@pytest.mark.parametrize("make", [lambda: path(700), hub, lambda: scattered(3000, 12_000)], ids=["path", "hub", "mesh"])
def test_shortest_paths_agree_with_dijkstra(device, make):
    matrix = weighted(make(), np.float32, zeros=0.1)
    graph = td.asarray(matrix.indptr, device=device), matrix.indices
    distances, before = map(np.asarray, td.graph.shortest_paths(graph, [0, 5], matrix.data, return_predecessors=True))
    assert np.array_equal(distances, csgraph.dijkstra(matrix, indices=[0, 5], min_only=True))
    (ends,) = np.nonzero(before >= 0)
    assert np.array_equal(ends, np.setdiff1d(np.flatnonzero(distances < np.inf), [0, 5]))
    assert np.array_equal(distances[before[ends]] + matrix[before[ends], ends], distances[ends])
    # No circle of edges without weight is cut off from the sources.
    tree = matrix_of(len(before), before[ends], ends)
    assert np.isfinite(csgraph.dijkstra(tree, indices=[0, 5], min_only=True)[ends]).all()


def test_shortest_paths_round_as_dijkstra_does_in_float64():
    matrix = scattered(40_000, 400_000)
    matrix.data = np.random.default_rng(4).lognormal(0, 3, matrix.nnz)
    graph = td.asarray(matrix.indptr, device="cpu"), matrix.indices
    assert np.array_equal(td.graph.shortest_paths(graph, 7, matrix.data), csgraph.dijkstra(matrix, indices=7))


def test_shortest_paths_take_weights_of_very_different_sizes(device):
    matrix = scattered(3000, 12_000)
    matrix.data = np.random.default_rng(5).choice([1, 2, 3, 1000, 100_000], matrix.nnz).astype(np.float32)
    graph = td.asarray(matrix.indptr, device=device), matrix.indices
    assert np.array_equal(td.graph.shortest_paths(graph, 7, matrix.data), csgraph.dijkstra(matrix, indices=7))


def test_weights_are_checked():
    graph = td.asarray([0, 1, 2, 2], device="interpreter"), [1, 2]
    assert td.graph.shortest_paths(graph, 0, [2, np.inf]).tolist() == [0, 2, np.inf]
    assert td.graph.shortest_paths(path(3), 1).tolist() == [np.inf, 0, 1]
    assert td.graph.shortest_paths(matrix_of(2, [], []), 1).tolist() == [np.inf, 0]
    for weight in (-1, np.nan):
        with pytest.raises(td.ExecutionError, match="negative or NaN"):
            td.graph.shortest_paths(graph, 0, [1, weight]).tolist()
    with pytest.raises(ValueError, match="each of the 2 edges"):
        td.graph.shortest_paths(graph, 0, [1])
