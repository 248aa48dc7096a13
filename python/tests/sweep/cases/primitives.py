"""treadle.primitives, against the same work in NumPy."""

import itertools

import numpy as np

from sweep import COMPLEX, FLOATS, INTEGERS, REAL, Case, Operand

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
ITEMS = Operand("n", fixed=True)
KEYS = Operand("n", values="zeros", fixed=True)
FLAGS = Operand("n", dtypes="bool", fixed=True)
SORTED = Operand("n", then=np.sort, fixed=True)
OFFSETS = np.array([0, 2, 2, 3, 8])


def identity(op, dtype):
    ends = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array({"sum": 0, "prod": 1, "min": ends[1], "max": ends[0]}[op], dtype)


def running(x, op):
    """The identity, and then the combination of the items up to each."""
    return UFUNCS[op].accumulate(np.append(identity(op, x.dtype), x), dtype=x.dtype)


def in_parts(x, offsets, op, kept):
    """That slice of running() for each part, joined."""
    parts = [running(x[start:stop], op)[kept] for start, stop in itertools.pairwise(offsets)]
    return np.concatenate([x[:0], *parts])


def runs(keys):
    """The offsets of the runs of equal keys."""
    return np.unique([0, *np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)])


def order(x, descending):
    """Stable, with NaN as the greatest."""
    return len(x) - 1 - np.argsort(x[::-1], stable=True)[::-1] if descending else np.argsort(x, stable=True)


# The primitives combine in the items' own type, where overflow depends on the order.
COMBINING = {
    "op": list(UFUNCS),
    "dtypes": INTEGERS + FLOATS,
    "without": "limits scattered",
    "scale": "np.nansum(abs(x), where=np.isfinite(x))",
    "in_parts": in_parts,
    "runs": runs,
}
MOVING = {"dtypes": REAL + COMPLEX, "refuses": COMPLEX, "without": "mixed", "ulps": 0, "runs": runs, "order": order}
KEPT = {"inclusive_scan": "slice(1, None)", "exclusive_scan": "slice(-1)"}

CASES = [
    Case("xp.primitives.reduce(x, op=op)", theirs="in_parts(x, [0, n], op, [-1])[0]", x=ITEMS, **COMBINING),
    Case(
        "xp.primitives.reduce_by_key(k, x, op=op)",
        theirs="k[runs(k)[:-1]], in_parts(x, runs(k), op, [-1])",
        x=ITEMS,
        k=KEYS,
        **COMBINING,
    ),
    Case(
        "xp.primitives.segmented_reduce(x, at, op=op)",
        theirs="in_parts(x, at, op, [-1])",
        x=Operand("8", fixed=True),
        at=OFFSETS,
        **COMBINING,
    ),
    *[
        case
        for name, kept in KEPT.items()
        for case in (
            Case(f"xp.primitives.{name}(x, op=op)", theirs=f"in_parts(x, [0, n], op, {kept})", x=ITEMS, **COMBINING),
            Case(
                f"xp.primitives.{name}_by_key(k, x, op=op)",
                theirs=f"in_parts(x, runs(k), op, {kept})",
                x=ITEMS,
                k=KEYS,
                **COMBINING,
            ),
            Case(
                f"xp.primitives.segmented_{name}(x, at, op=op)",
                theirs=f"in_parts(x, at, op, {kept})",
                x=Operand("8", fixed=True),
                at=OFFSETS,
                **COMBINING,
            ),
        )
    ],
    Case("xp.primitives.select(x, flags)", theirs="x[flags]", x=ITEMS, flags=FLAGS, **MOVING),
    Case(
        "xp.primitives.partition(x, flags)",
        theirs="np.append(x[flags], x[~flags]), flags.sum(dtype='uint64')",
        x=ITEMS,
        flags=FLAGS,
        **MOVING,
    ),
    Case("xp.primitives.unique(x)", theirs="x[runs(x)[:-1]]", x=ITEMS, **MOVING),
    Case("xp.primitives.run_length_encode(x)", theirs="x[runs(x)[:-1]], np.diff(runs(x))", x=ITEMS, **MOVING),
    Case("xp.primitives.merge(x, y)", theirs="np.sort(np.append(x, y))", x=SORTED, y=SORTED, **MOVING),
    Case(
        "xp.primitives.sort_pairs(x, y, descending=flag)",
        theirs="x[order(x, flag)], y[order(x, flag)]",
        x=ITEMS,
        y=ITEMS,
        flag=[False, True],
        **MOVING,
    ),
    Case(
        "xp.primitives.segmented_sort(x, at, descending=flag)",
        theirs="np.concatenate([part[order(part, flag)] for part in np.split(x, at)])",
        x=Operand("8", fixed=True),
        at=OFFSETS,
        flag=[False, True],
        **MOVING,
    ),
    Case(
        "xp.primitives.top_k(xp.stack([x, x], 1), 3, axis=0)",
        theirs="np.stack([x[order(x, True)[:3]]] * 2, 1), np.stack([order(x, True)[:3]] * 2, 1)",
        x=ITEMS,
        **MOVING,
    ),
    Case(
        "xp.primitives.top_k(x, 3, largest=flag)",
        theirs="x[order(x, flag)[:3]], order(x, flag)[:3]",
        x=ITEMS,
        flag=[True, False],
        **MOVING,
    ),
    Case("xp.primitives.histogram(x, 5)", theirs="np.sum(x[:, None] == np.arange(5), 0)", x=ITEMS, dtypes=INTEGERS),
    Case(
        "xp.primitives.histogram(x, 5, range=(-2, 3))", theirs="np.histogram(x, 5, (-2, 3))[0]", x=ITEMS, dtypes=FLOATS
    ),
]
