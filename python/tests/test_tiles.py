"""Tiles, against NumPy in float64 at sizes that are no multiple of them."""

import math

import numpy as np
import pytest
import scipy.special
from test_kernel_examples import example

import treadle as td
from treadle import lang
from treadle.lang import tiles


@pytest.fixture
def checked(device):
    """The checker is the interpreter, and also finds a missing barrier."""
    return "checker" if device == "interpreter" else device


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def shapes_for(device):
    """Each way in which threads can share a tile. Compiling them all would take long on other devices."""
    few = [((32, 64), 128), ((4, 32), 64)]
    return few + [((1, 1), 32), ((1, 256), 64), ((16, 2), 64), ((64, 1), 32), ((128, 16), 64), ((16, 16), 256)] * (
        device == "interpreter"
    )


def test_items_reduce_broadcast_and_transpose_in_every_distribution(device, checked):
    def combined(xp, x, rows, columns, keep):
        centred = x - x.max(1, **keep) + x.sum(0, **keep) * 2 + x.min()
        return xp(rows > columns, centred, -x) + x.T.sum(1, **keep).T

    for shape, threads in shapes_for(device):

        @td.kernel(workgroup=threads)
        def work(out, x, *, shape):
            result = combined(lang.select, tiles.load(x, (0, 0), shape), *tiles.indices(shape), {})
            tiles.store(out, (0, 0), result.T)

        x = np.random.default_rng(shape).integers(-99, 99, shape, np.int32)
        out = td.zeros(shape[::-1], td.int32, device=checked)
        work[threads](out, td.asarray(x, device=checked), shape=shape)
        np.testing.assert_array_equal(out, combined(np.where, x, *np.indices(shape), {"keepdims": True}).T, str(shape))


def test_windows_are_masked_on_every_side(checked):
    @td.kernel(workgroup=32)
    def shift(out, x, batch, row, column):
        tiles.store(out, (-1, 1), tiles.load(x, (batch, row, column), (4, 8), outside=-1))

    x = np.arange(30, dtype=np.int32).reshape(2, 3, 5)
    padded = np.pad(x, 9, constant_values=-1)
    for batch, row, column in (1, -2, -1), (0, 1, 3), (2, 0, 0), (0, -8, 0):
        out = td.zeros((4, 7), td.int32, device=checked)
        shift[32](out, td.asarray(x, device=checked), batch, row, column)
        expected = padded[batch + 9, row + 10 : row + 13, column + 9 : column + 15]
        np.testing.assert_array_equal(out, np.pad(expected, ((0, 1), (1, 0))))
    shift[32](out, td.asarray(x, device=checked), 0, 2**32, 0)
    assert out[:3, 1:].tolist() == [[-1] * 6] * 3


@pytest.mark.parametrize(
    ("dtype", "sides", "threads"),
    [
        ("float16", (16, 32, 64), 128),
        ("bfloat16", (64, 16, 16), 64),
        ("int8", (32, 32, 16), 32),
        ("float32", (2, 8, 4), 32),
    ],
)
def test_products_take_either_factor_transposed(checked, dtype, sides, threads):
    m, k, n = sides

    @td.kernel(workgroup=threads)
    def product(out, a, b, a_transposed, b_transposed):
        plain = tiles.load(a, (0, 0), (m, k)) @ tiles.load(b, (0, 0), (k, n))
        flipped = tiles.load(a_transposed, (0, 0), (k, m)).T, tiles.load(b_transposed, (0, 0), (n, k)).T
        tiles.store(out, (0, 0), tiles.dot(*flipped, plain * 2))

    a, b = (np.random.default_rng(shape).integers(-99, 99, shape) for shape in [(m, k), (k, n)])
    out = td.zeros((m, n), td.int32 if dtype == "int8" else td.float32, device=checked)
    product[threads](out, *(td.asarray(one, device=checked).astype(getattr(td, dtype)) for one in (a, b, a.T, b.T)))
    np.testing.assert_array_equal(out, 3 * a @ b)


def test_a_reduced_value_steers_a_loop_of_tile_operations(checked):
    @td.kernel(workgroup=64)
    def halve_until_small(x):
        tile = tiles.load(x, (0, 0), (16, 32))
        while (abs(tile) > 1).max():
            tile = tile / 2
        tiles.store(x, (0, 0), tile)

    x = normal(13, 30) * 20
    halved = td.asarray(x, device=checked)
    halve_until_small[64](halved)
    np.testing.assert_array_equal(halved, x / 2 ** np.ceil(np.log2(abs(x).max())))


@pytest.mark.parametrize("stages", [2, 4])
def test_a_pipelines_windows_may_start_anywhere(checked, stages):
    @td.kernel(workgroup=32)
    def add_windows(out, x, left):
        windows = tiles.Pipeline(5, lambda k: (tiles.window(x, (7 * k - 9, left + 4 * k), (8, 16)),), stages)
        total = tiles.zeros((8, 16), td.float32)
        for k in range(5):
            total = 2 * total + windows.take(k)[0]
        tiles.store(out, (0, 0), total)

    x = np.random.default_rng(1).integers(-9, 9, (22, 24)).astype(np.float32)
    padded, out = np.pad(x, 40), td.zeros((8, 16), td.float32, device=checked)
    for left in -8, -3:
        add_windows[32](out, td.asarray(x, device=checked), left)
        expected = sum(2 ** (4 - k) * padded[31 + 7 * k :, 40 + left + 4 * k :][:8, :16] for k in range(5))
        np.testing.assert_array_equal(out, expected)


def test_softmax(checked):
    x = normal(3, 300) * 20
    out, softmax = td.zeros(x.shape, td.float32, device=checked), example("tiled").softmax
    softmax[softmax.workgroups(3)](out, td.asarray(x, device=checked), width=512)
    np.testing.assert_allclose(out, scipy.special.softmax(x.astype(float), 1), rtol=1e-4, atol=1e-30)


@pytest.mark.parametrize(("depth", "columns"), [(104, 72), (37, 67), (0, 8)])
def test_a_pipelined_product_takes_any_shape_and_alignment(checked, depth, columns):
    operands = [normal(*shape, dtype=np.float16) for shape in [(70, depth), (depth, columns), (columns,)]]
    out, dense = td.zeros((70, columns), td.float32, device=checked), example("tiled").dense
    dense[dense.workgroups(2, 2)](out, *(td.asarray(one, device=checked) for one in operands))
    x, weights, bias = (one.astype(float) for one in operands)
    np.testing.assert_allclose(out, np.maximum(x @ weights + bias, 0), atol=1e-4)


def test_attention(checked):
    q, k, v = normal(3, 2, 75, 16, dtype=np.float16)
    out, attention = td.zeros(q.shape, td.float32, device=checked), example("tiled").causal_attention
    attention[attention.workgroups(3, 2)](out, *(td.asarray(one, device=checked) for one in (q, k, v)), width=16)
    scores = np.where(np.tri(75), q.astype(float) @ k.astype(float).mT / 4, -math.inf)
    np.testing.assert_allclose(out, scipy.special.softmax(scores, -1) @ v, atol=2e-3)


def test_a_pipelines_tile_keeps_its_value_and_its_steps_come_in_order(checked):
    @td.kernel(workgroup=32)
    def products(out, x, skipped):
        slices = tiles.Pipeline(len(x), lambda k: [tiles.window(x, (k, 0, 0), (4, 4))])
        (first,) = slices.take(0)
        total = tiles.zeros((4, 4), td.int32)
        for k in range(1, len(x)):
            if k != skipped:
                total += first @ slices.take(k)[0]
        tiles.store(out, (0, 0), total)

    items = np.random.default_rng(0).integers(0, 9, (5, 4, 4), np.int32)
    out, x = td.zeros((4, 4), td.int32, device=checked), td.asarray(items, device=checked)
    products[32](out, x, 0)
    np.testing.assert_array_equal(out, (items[0] @ items[1:]).sum(0))
    with pytest.raises(ValueError, match=r"products\[products.workgroups\(4\)\]"):
        products[4](out, x, 0)
    with pytest.raises(td.ExecutionError, match="none skipped"):
        products[32](out, x, 2)
        td.synchronize()


def only_some_threads_reduce(x):
    if lang.local_index() < 5:
        x[0, 0] = tiles.load(x, (0, 0), (1, 64)).sum()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x: tiles.zeros((3, 8), x.dtype), r"sides are powers of two, not \(3, 8\)"),
        (lambda x: tiles.zeros((256, 256), x.dtype), "use a smaller tile or more threads"),
        (lambda x: tiles.zeros((4, 8), x.dtype) + tiles.zeros((4, 4), x.dtype), "cannot be broadcast"),
        (lambda x: tiles.zeros((4, 8), x.dtype) @ tiles.zeros((4, 8), x.dtype), r"\(4, 8\) and \(4, 8\) do not align"),
        (lambda x: tiles.zeros((4, 4), x.dtype) @ tiles.zeros((4, 4), td.float16), "f32 and f16"),
        (lambda x: tiles.load(x, 0, 8), "a coordinate for each axis"),
        (lambda x: tiles.load(x, [0, 0], 8)[0, 0], "a tile cannot be indexed"),
        (lambda x: tiles.store(x, (0, 0), tiles.zeros(8, td.int32)), "expected f32 but got i32"),
        (lambda x: 1 if tiles.zeros(8, x.dtype) > 0 else 2, "no condition"),
        (lambda x: tiles.load(x, (lang.global_index(), 0), 8), "differs between threads"),
        (only_some_threads_reduce, "differs between threads"),
    ],
)
def test_mistakes_are_named_with_their_line(body, message):
    @td.kernel(workgroup=64)
    def wrong(x):
        body(x)

    with pytest.raises((td.KernelError, TypeError), match=rf"test_tiles.py:\d+: .*{message}"):
        wrong.text(td.zeros((4, 4), td.float32, device="interpreter"))
