"""Sparse arrays and their solvers, against SciPy's and against dense arrays."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from against_numpy import assert_same, sample

import treadle as td

FORMATS = ["csr", "csc", "coo"]


def scattered(shape, entries, dtype="float64", seed=0):
    """Small whole numbers, so that sums are exact. Some share a place, and some are 0."""
    rng = np.random.default_rng(seed)
    parts = rng.integers(-3, 4, (2, entries))
    data = (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)
    return scipy.sparse.coo_array((data, [rng.integers(0, side, entries) for side in shape]), shape=shape)


def on(matrix, format="csr", device="interpreter"):
    return getattr(td.sparse, f"{format}_array")(matrix, device=device)


def assert_equal(ours, theirs):
    ours, theirs = (x.toarray() if hasattr(x, "toarray") else x for x in (ours, theirs))
    assert_same(ours, np.asarray(theirs), 0)


def laplacian(side):
    line = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.kronsum(line, 1.3 * line, "csr")


ROW_LENGTHS = {
    "skewed": [3, 0, 5000, 1, 0, 0, 900, 17, 40, 2100, 0],
    "mostly empty": [0] * 2500 + [2] + [0] * 1500,
    "ends of tiles": [1023, 1024, 1022, 0, 2047],
    "even": [5] * 700,
}


@pytest.mark.parametrize(("dtype", "width"), [("complex64", ()), ("int16", (9,))])
def test_products_with_rows_of_any_lengths(device, dtype, width):
    for lengths in ROW_LENGTHS.values():
        entries = scattered((1, 50), sum(lengths), dtype)
        a = scipy.sparse.csr_array((entries.data, entries.col, np.cumsum([0, *lengths])), shape=(len(lengths), 50))
        x = scattered((50, *width, 1)[:2], 90, dtype, 1).toarray().reshape(50, *width)
        ours = on(a, device=device)
        assert_equal(ours @ x, a @ x)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("shape", "entries"), [((7, 5), 30), ((4, 6), 0), ((0, 3), 0), ((3, 0), 0)])
def test_conversions_keep_scipys_arrays(format, shape, entries):
    theirs = scattered(shape, entries) if entries else scipy.sparse.coo_array(shape)
    ours = on(theirs, "coo").asformat(format)
    theirs = theirs.asformat(format)
    assert (ours.format, ours.shape, ours.nnz, ours.dtype) == (format, shape, theirs.nnz, theirs.dtype)
    for name in ("data", "row", "col") if format == "coo" else ("data", "indices", "indptr"):
        assert getattr(ours, name).tolist() == getattr(theirs, name).tolist()
    assert type(ours.to_scipy()) is type(theirs)
    copies = ours.to_scipy(), on(theirs, format), on(theirs.toarray(), format), ours.to_device("cpu")
    for same in ours, ours.T.T, pickle.loads(pickle.dumps(ours)), *copies:
        assert_equal(same, theirs)
    assert_equal(ours.T.to_scipy(), theirs.T)
    assert_equal(ours @ np.ones(shape[1]), theirs @ np.ones(shape[1]))


@pytest.mark.parametrize(("format", "dtype"), [("csr", "complex64"), ("csc", "int8"), ("coo", "int8")])
@pytest.mark.parametrize(
    "expression",
    """a + b; a - b; a * b; a @ b.T; a.T @ x; x.T @ a; x[:, 0] @ a; a + x; x - a; a * x[:, :1]; -a; 3 * a; a**2; abs(a)
    a.conj(); a.sum(); a.sum(0); a.sum(-1); a.diagonal(); a.diagonal(2); a.diagonal(-5); a.diagonal(9); a.trace()
    sparse.kron(a, b.T); a.astype(complex) / 2; a + 0""".replace("\n", ";").split(";"),
)
def test_arithmetic(format, dtype, expression):
    a, b = (scattered((7, 5), 30, dtype, seed).asformat(format) for seed in (0, 1))
    x = scattered((7, 5), 60, dtype, 2).toarray()
    ours = eval(expression.strip(), {"a": on(a, format), "b": on(b, format), "x": x, "sparse": td.sparse})
    theirs = eval(expression.strip(), {"a": a, "b": b, "x": x, "sparse": scipy.sparse})
    assert td.sparse.issparse(ours) == scipy.sparse.issparse(theirs)
    assert_same(*(x.toarray() if hasattr(x, "toarray") else x for x in (ours, theirs)), 2)


def test_results_that_are_zero_are_not_stored():
    a = on(scattered((7, 5), 30))
    assert ((a - a).nnz, int(a.count_nonzero())) == (0, np.count_nonzero(np.asarray(a.toarray())))
    stored = a.nnz
    a.eliminate_zeros()
    assert a.nnz == int(a.count_nonzero()) < stored


def test_a_write_to_data_reaches_products_and_the_transpose():
    theirs, x = scattered((7, 5), 30).tocsr(), np.arange(7.0)
    a = on(theirs)
    transposed, copy = a.T, a.copy()
    assert_equal(transposed @ x, theirs.T @ x)
    a.data *= 2
    assert_equal(transposed @ x, 2 * theirs.T @ x)
    assert_equal(copy, theirs)
    with pytest.raises(ValueError, match="read-only"):
        a.indices[0] = 99


def test_the_older_matrix_classes_and_the_builders():
    def build(sparse, **where):
        line = sparse.diags([1.0, -2, 1], [-1, 0, 1], shape=(4, 4), **where)
        a = sparse.kron(line, sparse.identity(2, **where)).tocsr() + sparse.eye(8, k=-3, **where)
        others = (
            sparse.diags_array([[1.0, 2], [3, 4, 5]], offsets=[1, 0], **where),
            sparse.eye_array(2, 4, k=1, **where),
        )
        return a * a, a**3, a * np.ones(8), np.ones(8) * a, a.sum(1), a.mean(0), a.maximum(a.T), *others

    for ours, theirs in zip(build(td.sparse, device="interpreter"), build(scipy.sparse), strict=True):
        assert_equal(ours, theirs)


def test_graph_algorithms_take_it():
    a = scattered((9, 9), 8)
    for format in FORMATS:
        ours = td.graph.breadth_first_search(on(a, format), int(a.row[0]))
        assert ours.tolist() == td.graph.breadth_first_search(a, int(a.row[0])).tolist()


def test_what_cannot_be_done_is_named():
    a, ones = on(laplacian(2)), td.ones(4, device="interpreter")
    make, solvers = td.sparse.csr_array, td.sparse.linalg
    for wrong, error, words in [
        (lambda: make(([1.0], ([0], [2])), (2, 2)), ValueError, "outside the shape"),
        (lambda: make(([1.0], [-1], [0, 1]), (1, 2)), ValueError, "outside 0 to 1"),
        (lambda: make(([1.0, 2], [0, 1], [0, 2, 1, 2])), ValueError, "does not ascend"),
        (lambda: make(([1.0], [0.5], [0, 1]), (1, 2)), TypeError, "integers"),
        (lambda: make((2**31, 2)), td.UnsupportedError, "32-bit"),
        (lambda: make(ones), ValueError, "two axes"),
        (lambda: a @ ones[1:], ValueError, r"\(4, 4\) and \(3,\)"),
        (lambda: a + 1, NotImplementedError, "toarray"),
        (lambda: a[0], NotImplementedError, "indexing"),
        (lambda: a.asformat("lil"), ValueError, "lil"),
        (lambda: solvers.cg(a, ones, callback=print), NotImplementedError, "callback"),
        (lambda: solvers.cg(a, ones[1:]), ValueError, "shape"),
        (lambda: solvers.gmres(a, ones, restart=0), ValueError, "restart"),
        (lambda: solvers.eigsh(a, 2, sigma=0), NotImplementedError, "sigma"),
        (lambda: solvers.eigsh(a, 2, which="BE"), ValueError, "BE"),
        (lambda: solvers.eigsh(a, 2, v0=ones * 0), ValueError, "v0"),
        (lambda: solvers.eigsh(a, 4), ValueError, "k must"),
    ]:
        with pytest.raises(error, match=words):
            wrong()


@pytest.mark.parametrize("name", ["cg", "gmres"])
def test_a_solver_takes_scipys_steps(name):
    a, b = laplacian(6), sample(36, "float64")
    ours, theirs = getattr(td.sparse.linalg, name), getattr(scipy.sparse.linalg, name)
    short = {"maxiter": 2} | ({"restart": 3} if name == "gmres" else {})
    for options in {"rtol": 1e-3}, {"rtol": 0, "atol": 0.01, "x0": np.ones(36)}, short:
        (x, info), (expected, expected_info) = ours(on(a), b, **options), theirs(a, b, **options)
        assert info == expected_info
        np.testing.assert_allclose(np.asarray(x), expected, 0, 1e-10)


@pytest.mark.parametrize("name", ["cg", "gmres"])
def test_solvers_with_complex_items_a_preconditioner_and_odd_right_sides(name):
    solver = getattr(td.sparse.linalg, name)
    skew = scattered((25, 25), 20, "complex64") / 16
    a = (laplacian(5) + skew + (skew.conj().T if name == "cg" else 0)).astype("complex64")
    for scale in 1, 1e-30, 0:
        b = sample(25, "complex64") * np.float32(scale)
        x, info = solver(on(a), b, M=on(scipy.sparse.diags_array(1 / a.diagonal())))
        assert (info, x.dtype) == (0, "complex64")
        assert np.linalg.norm(a.astype(complex) @ np.asarray(x) - b) <= 2e-5 * np.linalg.norm(b.astype(complex))
    ones = td.ones(25, device="interpreter")
    assert solver(np.eye(25), ones, rtol=0)[0].tolist() == pytest.approx([1] * 25)
    assert solver(a, ones * np.nan)[1] != 0
    assert solver(0 * a, ones)[1] != 0


@pytest.mark.parametrize("which", ["LM", "SM", "LA", "SA"])
def test_extreme_eigenvalues(which):
    a = laplacian(7) - 3.1 * scipy.sparse.eye_array(49)
    values, vectors = map(np.asarray, td.sparse.linalg.eigsh(on(a), 3, which=which))
    np.testing.assert_allclose(values, scipy.sparse.linalg.eigsh(a, 3, which=which)[0], 1e-11)
    np.testing.assert_allclose(a @ vectors, vectors * values, 0, 1e-12)
    ours = td.sparse.linalg.eigsh(on(a), 3, which=which, return_eigenvectors=False)
    theirs = scipy.sparse.linalg.eigsh(a, 3, which=which, return_eigenvectors=False)
    np.testing.assert_allclose(np.asarray(ours), theirs, 1e-11)


def test_eigenvalues_beyond_an_invariant_subspace():
    a = scipy.sparse.diags_array(np.float32([3, 3, 3, 1, 0, 0, 0, 0]))
    start = np.eye(8, dtype="f4")[3]
    values, vectors = map(np.asarray, td.sparse.linalg.eigsh(on(a), 4, v0=start))
    np.testing.assert_allclose(values, [1, 3, 3, 3], 1e-5)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), 0, 1e-5)
