"""Reductions and scans along the first axis, made of elementwise rows, for operations that have no primitive.

An associative operation takes a number of rounds that grows with the logarithm of the length. Any other takes a round
for each item.
"""

from treadle._core import Array, call, call_any

ASSOCIATIVE = frozenset({
    "add", "bitwise_and", "bitwise_or", "bitwise_xor", "fmax", "fmin", "gcd", "hypot", "lcm", "logaddexp", "logaddexp2",
    "logical_and", "logical_or", "logical_xor", "maximum", "minimum", "multiply",
})  # fmt: skip


def fold(name: str, x: Array) -> Array:
    """x[0] op x[1] op ..., of at least one item."""
    if name not in ASSOCIATIVE:
        total = x[0]
        for item in x[1:]:
            total = call(name, total, item)
        return total
    while len(x) > 1:
        paired = call(name, x[:-1:2], x[1::2])
        x = _started(call("concatenate", [paired, x[-1:]], 0) if len(x) % 2 else paired)
    return x[0]


def scan(name: str, x: Array) -> Array:
    """fold() of each prefix, as a new array."""
    if len(x) < 2:
        return call("detach", x)
    if name not in ASSOCIATIVE:
        totals = [x[0]]
        for item in x[1:]:
            totals.append(call(name, totals[-1], item))
        return call("stack", totals, 0)
    # Hillis and Steele's scan: after each round, an item covers twice as many before it.
    reach = 1
    while reach < len(x):
        x = _started(call("concatenate", [x[:reach], call(name, x[:-reach], x[reach:])], 0))
        reach *= 2
    return x


def fold_segments(name: str, x: Array, starts: Array, lengths: Array) -> Array:
    """fold() of each segment. None is empty, and they may overlap. It waits for the greatest length."""

    def extended(totals: Array, is_extended: Array, items: Array, positions: Array) -> Array:
        combined = call(name, totals, call("take", items, positions, 0, "clip"))
        return _started(call("where", is_extended.reshape(-1, *[1] * (x.ndim - 1)), combined, totals))

    totals, longest = x[starts], int(lengths.max())
    if name not in ASSOCIATIVE:
        for k in range(1, longest):
            totals = extended(totals, k < lengths, x, starts + call("minimum", k, lengths - 1))
        return totals
    # windows[i] is the fold of `width` items from i on. A segment takes a window for each set bit of what remains.
    windows, width, remaining = x, 1, lengths - 1
    while width < longest:
        totals = extended(totals, remaining & width != 0, windows, starts + 1 + (remaining & (width - 1)))
        if 2 * width < longest:
            windows = _started(call(name, windows[:-width], windows[width:]))
        width *= 2
    return totals


def _started(x: Array) -> Array:
    """The next round reads x twice, so fusing the rounds would double the work with each."""
    call_any("eval", [x])
    return x
