"""The kernels of examples/kernels as a Numba user would write them, in float32. Each function is one thread's work."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import cuda
from numpy import float32, int32, uint32

TILE = 128


def mandelbrot(i: int, stack: Any, counts: Any, limit: int) -> None:
    y, x = divmod(i, counts.shape[1])
    a = float32(3 * x) / float32(counts.shape[1]) - float32(2)
    b = float32(2 * y) / float32(counts.shape[0]) - float32(1)
    real, imag, count = float32(0), float32(0), 0
    while count < limit and real * real + imag * imag <= float32(4):
        real, imag = real * real - imag * imag + a, float32(2) * real * imag + b
        count += 1
    counts[y, x] = count


def nbody(i: int, stack: Any, out: Any, bodies: Any, softening: Any) -> None:
    x = y = z = float32(0)
    for k in range(len(bodies)):
        dx, dy, dz = bodies[k, 0] - bodies[i, 0], bodies[k, 1] - bodies[i, 1], bodies[k, 2] - bodies[i, 2]
        inverse = float32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + softening)
        pull = bodies[k, 3] * inverse * inverse * inverse
        x, y, z = x + dx * pull, y + dy * pull, z + dz * pull
    out[i, 0], out[i, 1], out[i, 2] = x, y, z


def tiled_nbody(out: Any, bodies: Any, softening: Any) -> None:
    """For CUDA. The number of bodies is a multiple of the tile's."""
    i, tile = cuda.grid(1), cuda.shared.array((TILE, 4), numba.float32)
    own_x, own_y, own_z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
    x = y = z = float32(0)
    for first in range(0, len(bodies), TILE):
        for lane in range(4):
            tile[cuda.threadIdx.x, lane] = bodies[first + cuda.threadIdx.x, lane]
        cuda.syncthreads()
        for k in range(TILE):
            dx, dy, dz = tile[k, 0] - own_x, tile[k, 1] - own_y, tile[k, 2] - own_z
            inverse = float32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + softening)
            pull = tile[k, 3] * inverse * inverse * inverse
            x, y, z = x + dx * pull, y + dy * pull, z + dz * pull
        cuda.syncthreads()
    out[i, 0], out[i, 1], out[i, 2] = x, y, z


def bvh(i: int, stack: Any, counts: Any, origins: Any, directions: Any, lows: Any, highs: Any, children: Any) -> None:
    origin = origins[i, 0], origins[i, 1], origins[i, 2]
    inverse = float32(1) / directions[i, 0], float32(1) / directions[i, 1], float32(1) / directions[i, 2]
    stack[0], depth, hits = 0, 1, 0
    while depth > 0:
        depth -= 1
        node, enters, leaves = stack[depth], float32(0), float32(np.inf)
        for axis in range(3):
            near, far = (
                (lows[node, axis] - origin[axis]) * inverse[axis],
                (highs[node, axis] - origin[axis]) * inverse[axis],
            )
            enters, leaves = max(enters, min(near, far)), min(leaves, max(near, far))
        if leaves < enters:
            continue
        if children[node, 0] < 0:
            hits += 1
        else:
            stack[depth], stack[depth + 1] = children[node, 0], children[node, 1]
            depth += 2
    counts[i] = hits


def spatial_hash(i: int, stack: Any, counts: Any, heads: Any, links: Any, points: Any, radius: Any) -> None:
    x, y, z, count = points[i, 0], points[i, 1], points[i, 2], 0
    for offset in range(27):
        a = int32(math.floor(x / radius)) + offset // 9 - 1
        b = int32(math.floor(y / radius)) + offset // 3 % 3 - 1
        c = int32(math.floor(z / radius)) + offset % 3 - 1
        j = heads[uint32(a * 73856093 ^ b * 19349663 ^ c * 83492791) % uint32(heads.size)]
        while j >= 0:
            p, q, r = points[j, 0], points[j, 1], points[j, 2]
            is_own = math.floor(p / radius) == a and math.floor(q / radius) == b and math.floor(r / radius) == c
            if is_own and math.sqrt((p - x) * (p - x) + (q - y) * (q - y) + (r - z) * (r - z)) < radius:
                count += 1
            j = links[j]
    counts[i] = count


def tridiagonal(i: int, stack: Any, x: Any, lower: Any, diagonal: Any, upper: Any) -> None:
    rows = len(x)
    for row in range(1, rows):
        factor = lower[row, i] / diagonal[row - 1, i]
        diagonal[row, i] -= factor * upper[row - 1, i]
        x[row, i] -= factor * x[row - 1, i]
    x[rows - 1, i] /= diagonal[rows - 1, i]
    for row in range(rows - 2, -1, -1):
        x[row, i] = (x[row, i] - upper[row, i] * x[row + 1, i]) / diagonal[row, i]


def _for_cpu(thread: Any) -> Any:
    def blocks(count: int, arguments: Any) -> None:
        for block in numba.prange(count // TILE):
            stack = np.empty(32, int32)
            for i in range(block * TILE, (block + 1) * TILE):
                thread(i, stack, *arguments)

    return numba.njit(parallel=True, error_model="numpy")(blocks)


def _for_gpu(thread: Any) -> Any:
    def each(arguments: Any) -> None:
        thread(cuda.grid(1), cuda.local.array(32, numba.int32), *arguments)

    return cuda.jit(each)


def prepared(name: str, count: Any, given: list[Any], on_gpu: bool) -> tuple[Callable[[], None], Callable[[], Any]]:
    """A function that runs the kernel on its own copy of the arguments and waits, and one that reads the first of them."""
    threads, upload = int(np.prod(count)), cuda.to_device if on_gpu else np.array
    arguments: Any = tuple(upload(one) if isinstance(one, np.ndarray) else one for one in given)
    if not on_gpu:
        loop = _for_cpu(numba.njit(error_model="numpy")(globals()[name]))
        return lambda: loop(threads, arguments), lambda: arguments[0]
    kernel = cuda.jit(tiled_nbody) if name == "nbody" else _for_gpu(cuda.jit(device=True)(globals()[name]))

    def run() -> None:
        kernel[threads // TILE, TILE](*(arguments if name == "nbody" else [arguments]))
        cuda.synchronize()

    return run, arguments[0].copy_to_host
