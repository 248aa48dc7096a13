"""Gravitational accelerations of n bodies. Each workgroup stages a tile of bodies in shared memory."""

import treadle as td
from treadle import lang

TILE = 128


@td.kernel(workgroup=TILE)
def accelerations(out: lang.View, bodies: lang.View, softening: float) -> None:
    """A row of `bodies` is x, y, z and mass. Rows past the end load as zeros, and so have no mass."""
    i, thread = lang.global_index(), lang.local_index()
    tile = lang.shared((TILE, 4), bodies.dtype)
    position, total = bodies.vector(i, 3), lang.vector(0, 0, 0)
    for first in range(0, len(bodies), TILE):
        tile[thread] = bodies.vector(first + thread, 4)
        lang.barrier()
        for k in range(TILE):
            offset = tile.vector(k, 3) - position
            total += offset * (tile[k, 3] * lang.rsqrt(lang.dot(offset, offset) + softening) ** 3)
        lang.barrier()
    out[i] = total
