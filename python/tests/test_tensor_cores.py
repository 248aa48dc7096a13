"""Products in each form that matrix hardware has. Factors are small integers, so every device must be exact."""

import numpy as np
import pytest

import treadle as td
from treadle import lang
from treadle.lang import tiles

FACTORS = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "int8", "uint8", "float32"]


@pytest.fixture(autouse=True)
def own_kernels():
    td.set_vendor_libraries(False)
    yield
    td.set_vendor_libraries(True)


def has_gpu(device):
    """Elsewhere, each further form would take seconds to compile or to interpret."""
    names = [name.partition(":")[0] for name in td.devices()]
    return device in names[: names.index("cpu")]


def integers(shape, dtype, seed=0):
    return np.random.default_rng([seed, *shape]).integers(0 if dtype == "uint8" else -4, 5, shape)


def on(device, dtype, *arrays):
    return [td.asarray(np.ascontiguousarray(one), device=device).astype(dtype) for one in arrays]


def tile_shapes(device, dtype):
    """Rows, depth and columns, and threads. Hopper takes those of 64 rows and 128 threads in warpgroups."""
    shapes = [(64, 32, 32, 128)] if device == "interpreter" or dtype == "float16" else []
    more = [(64, 32, 16, 128), (128, 64, 128, 256), (64, 64, 64, 256), (128, 32, 64, 128), (32, 64, 32, 64)]
    wide = [(64, 16, 256, 128), (64, 128, 32, 256)] if dtype == "float16" else []
    if device == "cuda":
        return shapes + more + wide
    return shapes + [more[0], more[4]] * has_gpu(device)


@pytest.mark.parametrize("dtype", FACTORS)
def test_a_pipelined_product_takes_its_factors_in_any_order(device, dtype):
    total_type = td.int32 if "int" in dtype else td.float32
    for m, k, n, threads in tile_shapes(device, dtype) or [(16, 32, 16, 32)]:

        @td.kernel(workgroup=threads)
        def product(out, a, b, *, sides, flips):
            m, k, n = sides
            steps = (a.shape[2 - flips[0]] + k - 1) // k
            slices = tiles.Pipeline(
                steps,
                lambda step: (
                    tiles.window(a, (1, step * k, 0), (k, m))
                    if flips[0]
                    else tiles.window(a, (1, 0, step * k), (m, k)),
                    tiles.window(b, (0, step * k), (n, k)) if flips[1] else tiles.window(b, (step * k, 0), (k, n)),
                ),
                stages=2 + flips[0] if k * n < 2048 and dtype != "float32" else 2,
            )
            total = tiles.full((m, n), 1, total_type)
            for step in range(steps):
                left, right = slices.take(step)
                # With the second flip, the left factor comes from registers.
                left = left.T if flips[0] else lang.maximum(left, left) if flips[1] else left
                total = tiles.dot(left, right.T if flips[1] else right, total, tf32=True)
            tiles.store(out, (0, 0), total)

        for flips in [(0, 0), (0, 1), (1, 1)] if has_gpu(device) or device == "interpreter" else [(1, 0)]:
            # Only the first has rows that can be copied in runs.
            for rows, depth, columns in (m, 3 * k + 16, n), (m - 3, k + 5, n - 1):
                a, b = integers((2, rows, depth), dtype), integers((depth, columns), dtype, 1)
                out = td.zeros((rows, columns), total_type, device=device)
                factors = on(device, dtype, a.mT if flips[0] else a, b.T if flips[1] else b)
                product[threads](out, *factors, sides=(m, k, n), flips=flips)
                np.testing.assert_array_equal(out, a[1] @ b + 1, f"{m, k, n, threads, flips, depth}")


def test_a_pipeline_may_be_left_early_and_started_again(device):
    @td.kernel(workgroup=128)
    def sums(out, x, limit):
        total = tiles.zeros((16, 64), td.float32)
        for turn in range(len(x)):
            slices = tiles.Pipeline(
                9, lambda step, turn=turn: [tiles.window(x, (turn, 16 * step - 8, 0), (16, 64))], stages=3
            )
            for step in range(9):
                if step == limit + turn:
                    break
                total += slices.take(step)[0].astype(td.float32)
        tiles.store(out, (0, 0), total)

    x = integers((3, 64, 56), "float16")
    out = td.zeros((16, 56), td.float32, device=device)
    sums[128](out, *on(device, "float16", x), 2)
    blocks = np.pad(x, ((0, 0), (8, 8), (0, 0))).reshape(3, 5, 16, 56)
    np.testing.assert_array_equal(out, sum(blocks[turn, : 2 + turn].sum(0) for turn in range(3)))


@pytest.mark.parametrize("dtype", FACTORS)
def test_nn_matmul_keeps_its_sums(device, dtype):
    shapes = [(70, 48, 40), (19, 35, 17)]
    if has_gpu(device):
        shapes += [
            (2500, 1056, 2064),
            (1600, 48, 4112),
            (1537, 131, 1409),
            (16, 4096, 520),
            (3000, 64, 8),
            (128, 8192, 128),
        ]
    for m, k, n in shapes:
        a, b = integers((m, k), dtype), integers((k, n), dtype, 1)
        expected = a.astype(np.float32) @ b.astype(np.float32)
        x, y, x_flipped, y_flipped = on(device, dtype, a, b, a.T, b.T)
        for left, right in [(x, y), (x_flipped.T, y_flipped.T)][: 2 if has_gpu(device) or dtype == "float16" else 1]:
            result = td.nn.matmul(left, right, tf32=True)
            assert result.dtype == {"int8": td.int32, "uint8": td.uint32}.get(dtype, td.float32)
            np.testing.assert_array_equal(result, expected, f"{m, k, n}")


def test_batches_broadcast_and_slices_need_no_alignment(device):
    a, b, bias = integers((2, 1, 40, 33), "float16"), integers((3, 32, 48), "float16", 1), np.arange(48)
    x, y, z = on(device, "float16", a, b, bias)
    np.testing.assert_array_equal(td.maximum(x[..., 1:] @ y + z, 0), np.maximum(a[..., 1:] @ b + bias, 0))
    np.testing.assert_array_equal(x[:, :, ::-1, :32] @ y[::-1], a[:, :, ::-1, :32] @ b[::-1])


def test_float32_keeps_every_bit_unless_tf32_is_allowed(device):
    a = np.eye(64, dtype=np.float32) * (1 + 2.0**-20)
    x, identity = on(device, "float32", a, np.eye(64))
    np.testing.assert_array_equal(x @ identity, a)
    np.testing.assert_array_equal(td.nn.matmul(x, identity), a)
    np.testing.assert_allclose(td.nn.matmul(x, identity, tf32=True), a, rtol=2.0**-10)


def test_long_sums_of_float8_keep_small_terms(device):
    a, b = np.ones((64, 8192)), np.full((8192, 64), 2.0**-6)
    b[0] = 448
    a[:, 0] = 16
    b[1:128] = 0
    np.testing.assert_array_equal(td.matmul(*on(device, "float8_e4m3fn", a, b)), a @ b)
