"""A softmax, a matrix product with a fused activation, and attention, each written once on tiles."""

import math

import treadle as td
from treadle import lang
from treadle.lang import tiles

# These fit the 32 KiB of shared memory that most WebGPU devices have. A GPU with more runs larger tiles faster.
DEPTH, BLOCK = 16, 32


@td.kernel(workgroup=128)
def softmax(out: lang.View, x: lang.View, *, width: int) -> None:
    """One workgroup for each row. `width` is a power of two that covers a row."""
    corner = lang.workgroup_index(), 0
    row = tiles.load(x, corner, width, outside=-math.inf)
    powers = lang.exp(row - row.max())
    tiles.store(out, corner, powers / powers.sum())


@td.kernel(workgroup=128)
def dense(out: lang.View, x: lang.View, weights: lang.View, bias: lang.View) -> None:
    """relu(x @ weights + bias), with one workgroup for each 64 x 64 block of the result."""
    column, row, _ = (64 * one for one in lang.workgroup_coordinates())
    steps = -(-x.shape[1] // DEPTH)
    slices = tiles.Pipeline(
        steps,
        lambda k: (
            tiles.window(x, (row, k * DEPTH), (64, DEPTH)),
            tiles.window(weights, (k * DEPTH, column), (DEPTH, 64)),
        ),
    )
    total = tiles.zeros((64, 64), td.float32)
    for k in range(steps):
        left, right = slices.take(k)
        total = tiles.dot(left, right, total)
    total += tiles.load(bias, column, 64).astype(td.float32)
    tiles.store(out, (row, column), lang.maximum(total, 0).astype(out.dtype))


@td.kernel(workgroup=64)
def causal_attention(out: lang.View, q: lang.View, k: lang.View, v: lang.View, *, width: int) -> None:
    """Arrays are (heads, length, width). A workgroup takes a block of one head's queries, and streams the keys."""
    block, head, _ = lang.workgroup_coordinates()
    queries = tiles.load(q, (head, block * BLOCK, 0), (BLOCK, width))
    keys_and_values = tiles.Pipeline(
        block + 1, lambda step: [tiles.window(one, (head, step * BLOCK, 0), (BLOCK, width)) for one in (k, v)]
    )
    rows, columns = tiles.indices((BLOCK, BLOCK))
    largest = tiles.full((BLOCK, 1), -math.inf, td.float32)
    weight = tiles.zeros((BLOCK, 1), td.float32)
    total = tiles.zeros((BLOCK, width), td.float32)
    for step in range(block + 1):
        keys, values = keys_and_values.take(step)
        scores = (queries @ keys.T) / math.sqrt(width)
        scores = lang.select(step * BLOCK + columns <= block * BLOCK + rows, scores, -math.inf)
        earlier, largest = largest, lang.maximum(largest, scores.max(1))
        powers, decay = lang.exp(scores - largest), lang.exp(earlier - largest)
        weight = weight * decay + powers.sum(1)
        total = tiles.dot(powers.astype(v.dtype), values, total * decay)
    tiles.store(out, (head, block * BLOCK, 0), (total / weight).astype(out.dtype))
