"""Counts the boxes that each ray hits, by walking a bounding volume hierarchy with a stack."""

import treadle as td
from treadle import lang


def hits_box(origin: lang.Vector, inverse: lang.Vector, low: lang.Vector, high: lang.Vector) -> object:
    near, far = (low - origin) * inverse, (high - origin) * inverse
    enters, leaves = lang.select(near < far, near, far), lang.select(near < far, far, near)
    return min(*leaves) >= max(0, *enters)


@td.kernel
def count_hits(
    counts: lang.View, origins: lang.View, directions: lang.View, lows: lang.View, highs: lang.View, children: lang.View
) -> None:
    """Node 0 is the root. A row of `children` holds a node's two children, or -1 for a leaf."""
    ray = lang.global_index()
    origin, inverse = origins.vector(ray, 3), 1 / directions.vector(ray, 3)
    stack = lang.local(32, td.int32)
    stack[0], depth, hits = 0, 1, 0
    while depth > 0:
        depth -= 1
        node = stack[depth]
        if not hits_box(origin, inverse, lows.vector(node, 3), highs.vector(node, 3)):
            continue
        if children[node, 0] < 0:
            hits += 1
        else:
            stack[depth], stack[depth + 1] = children[node, 0], children[node, 1]
            depth += 2
    counts[ray] = hits
