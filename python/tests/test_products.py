"""Matrix products, with Treadle's own kernels unless a test says otherwise."""

import numpy as np
import pytest
from against_numpy import DTYPES, assert_same, compare, sample

import treadle as td


@pytest.fixture(autouse=True)
def own_kernels():
    former = td.set_vendor_libraries(False)
    yield
    td.set_vendor_libraries(former)


def whole(shape, dtype="float32", seed=0):
    """Whole numbers, whose products are exact in any order."""
    x = sample(shape, "int8", seed) // 4
    return (x + 1j * (sample(shape, "int8", seed + 9) // 4) if "complex" in dtype else x).astype(dtype)


def check(expression, first, second, dtype="float32", device="interpreter"):
    compare(expression, whole(first, dtype), whole(second, dtype, 1), device=device, ulps=0)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_multiplies(dtype):
    for first, second in ((3, 5), (5, 2)), ((19, 23), (23, 17)), ((16, 8), (8, 16)), ((7,), (7, 3)):
        check("x @ y", first, second, dtype)


@pytest.mark.parametrize(
    ("rows", "depth", "columns", "dtype"),
    [
        (3, 5, 2, "float32"),
        (197, 37, 131, "float32"),
        (68, 40, 132, "float32"),
        (20, 1100, 16, "float32"),
        (33, 9, 18, "complex64"),
        (72, 104, 24, "float16"),
        (17, 5, 19, "int8"),
    ],
)
def test_each_form_of_the_kernel(device, rows, depth, columns, dtype):
    check("x @ y", (rows, depth), (depth, columns), dtype, device)


@pytest.mark.parametrize("expression", ["x[:2, :131] @ y[:131]", "y @ x[0, :71]"])
def test_a_few_lines_stream_through_a_matrix_on_the_cpu(expression):
    check(expression, (2, 140), (4101, 71), device="cpu")


def test_large_tiles_cover_a_batch_with_ragged_edges(device):
    check("x @ y", (24, 132, 12), (12, 136), device=device)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("expression", ["x.T @ y", "x @ y.T", "x.T @ y.T", "x[::-1, 1::2] @ y[::2, ::-3]"])
def test_views_are_read_in_place(expression, dtype):
    check(expression, (72, 72), (72, 72), dtype)
    x = y = td.asarray(whole((72, 72), dtype), device="interpreter")
    assert td.explain(eval(expression, {"x": x, "y": y})).startswith("1 step")


def test_transposed_factors(device):
    check("x.T @ y.T", (24, 40), (48, 24), device=device)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((0, 3), (3, 4)), ((3, 0), (0, 4)), ((0, 2, 3), (3, 2)), ((1, 1), (1, 1)), ((5,), (5,)), ((0,), (0,)),
        ((2, 3, 5), (5,)), ((5,), (2, 5, 3)), ((4, 1), (1, 4)), ((2, 1, 3, 4), (5, 4, 2)), ((3, 1, 17, 4), (2, 4, 19)),
        ((2, 700), (700, 3)),
    ],
)  # fmt: skip
def test_shapes_broadcast(first, second):
    check("x @ y", first, second)


def test_bfloat16_is_summed_in_float32():
    x = td.ones((16, 1024), dtype=td.bfloat16, device="interpreter")
    assert_same(x @ x.T, np.full((16, 16), 1024, np.float32))


def test_an_epilogue_is_part_of_the_kernel(device):
    x, bias = whole((32, 32)), whole(32, seed=2)
    ours, our_bias = td.asarray(x, device=device), td.asarray(bias, device=device)
    before = td.counters()["launches"]
    result = td.clip(0.5 * (ours @ ours) + our_bias + ours, 0, 6)
    assert_same(result, np.clip(0.5 * (x @ x) + bias + x, 0, 6))
    assert td.counters()["launches"] == before + 1


def test_a_new_size_compiles_nothing():
    check("x @ y", (21, 33), (33, 25), device="cpu")
    before = td.counters()["compiles"]
    check("x @ y", (45, 19), (19, 31), device="cpu")
    assert td.counters()["compiles"] == before


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_openblas_takes_over_and_is_named(dtype):
    x = td.asarray(whole((64, 64), dtype), device="cpu")
    assert "OpenBLAS" not in td.explain(x @ x)
    td.set_vendor_libraries(True)
    assert "matmul with OpenBLAS" in td.explain(x @ x)
    for expression in "x @ y", "x.mT @ y", "x[1, 3:, 2:] @ y.T[2:, 5:]":
        check(expression, (2, 67, 67), (67, 67), dtype, "cpu")
    for expression in "x @ y[:301, 0]", "x.T @ y[0, :300]", "y[:300, 1] @ x", "y[1, 2:] @ x.T":
        check(expression, (300, 301), (302, 303), dtype, "cpu")
    check("x @ y", (64, 65), (65, 66), dtype, "auto")


def test_vendor_libraries_give_the_same_product(device):
    td.set_vendor_libraries(True)
    check("x @ y + 1", (2, 130, 131), (131, 132), device=device)


def test_a_failure_reaches_the_result_through_a_vendor_library():
    td.set_eager_limit(0)
    td.set_vendor_libraries(True)
    x = td.asarray(whole((64, 64)), device="cpu")
    product = x[td.arange(1, 65, device="cpu")] @ x
    for _ in range(2):
        with pytest.raises(IndexError):
            np.asarray(product)


@pytest.mark.parametrize(
    ("expression", "first", "second"),
    [
        ("xp.dot(x, y)", (2, 3, 4), (5, 4, 2)),
        ("x.dot(y)", (4,), (4,)),
        ("xp.dot(x, y)", (), (3,)),
        ("xp.inner(x, y)", (2, 4), (3, 5, 4)),
        ("xp.outer(x, y)", (2, 3), (5,)),
        ("xp.tensordot(x, y)", (2, 3, 4), (3, 4, 5)),
        ("xp.tensordot(x, y, 0)", (2, 3), (2,)),
        ("xp.tensordot(x, y, axes=([2, 0], [0, -1]))", (2, 3, 4), (4, 5, 2)),
        ("xp.tensordot(x, y, axes=(0, 1))", (2, 3), (4, 2)),
        ("xp.cross(x, y)", (4, 1, 3), (2, 3)),
        ("xp.cross(x, y, axis=0)", (3, 2), (3, 2)),
        ("xp.trace(x, 1), y.trace(-1, 2, 1), xp.linalg.trace(y)", (3, 5), (2, 4, 3)),
        ("xp.linalg.matrix_power(x, 5), xp.linalg.matrix_power(y, 0)", (2, 3, 3), (2, 4, 4)),
        ("np.matmul(x, y), np.linalg.outer(x[0], y[0])", (2, 3), (3, 2)),
    ],
)
@pytest.mark.parametrize("dtype", ["int32", "complex64"])
def test_the_other_products(expression, first, second, dtype):
    check(expression, first, second, dtype)


def test_shapes_that_do_not_align_are_named():
    x, y = td.ones((3, 4)), td.ones((5, 2))
    with pytest.raises(ValueError, match=r"matmul: shapes \(3, 4\) and \(5, 2\) do not align: 4 != 5"):
        x @ y
    for wrong in td.dot, td.inner, td.tensordot, td.cross, td.linalg.outer:
        with pytest.raises(ValueError, match=f"{wrong.__name__}: "):
            wrong(x, y)
    with pytest.raises(ValueError, match="multiply by a number"):
        x @ 2


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "complex64"])
def test_einsum_sums_what_the_output_does_not_name(dtype):
    check("xp.einsum('ij,jk', x, y), np.einsum('ij, jk -> j', x, y), xp.einsum('ba', x)", (3, 4), (4, 2), dtype)
    check(
        "xp.einsum('ii', x), xp.einsum('...i,i...->...', x, y), xp.einsum(',i', y[0, 0], y[1])", (3, 3), (3, 1), dtype
    )


def test_einsum_keeps_partial_sums_of_f16_in_f32(device):
    x, y = td.full(4096, 64, dtype="float16", device=device), td.asarray([1 / 256, 1 / 512], "float16", device=device)
    np.testing.assert_array_equal(np.asarray(td.einsum("i,j->j", x, y)), np.float16([1024, 512]), strict=True)


def test_einsum_agrees_on_random_subscripts():
    rng = np.random.default_rng(0)
    for seed in range(100):
        lengths = dict(zip("abcD", rng.choice([0, 1, 2, 3, 4], 4, p=[0.04, 0.16, 0.3, 0.3, 0.2]), strict=True))
        terms = ["".join(rng.choice(list(lengths), rng.integers(4))) for _ in range(rng.integers(1, 4))]
        arrays = [whole([(), (1,), (2,)][rng.integers(3)] + tuple(map(lengths.get, term)), seed=seed) for term in terms]
        output = "".join(rng.permutation(sorted(set("".join(terms))))[: rng.integers(4)])
        text = ",".join("..." + term for term in terms) + (f"->{output}..." if seed % 3 else "")
        compare(f"xp.einsum({text!r}, {', '.join('xyz'[: len(terms)])})", *arrays, ulps=0)
