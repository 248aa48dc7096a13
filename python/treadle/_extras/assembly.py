"""Arrays put together from nested lists, or from what stands between brackets."""

from typing import Any

from treadle._conversion import array, asarray, unfixed
from treadle._core import Array, call, call_any
from treadle._extras.grids import mgrid
from treadle._generated.arrays import moveaxis

__all__ = ["block", "c_", "r_"]


def _depth_and_ndim(blocks: object) -> tuple[int, int]:
    """How deep the lists are nested, and the most axes that a block has."""
    if isinstance(blocks, tuple):
        raise TypeError("block: blocks are arranged in lists, not tuples")
    if not isinstance(blocks, list):
        return 0, unfixed(blocks).ndim
    found = [_depth_and_ndim(part) for part in blocks]
    if len({depth for depth, _ in found}) != 1:
        raise ValueError("block: no list may be empty, and all blocks must be equally deep in lists")
    return found[0][0] + 1, max(ndim for _, ndim in found)


def block(arrays: Any) -> Array:
    """Joins the innermost lists along the last axis, the lists of those along the one before, and so on."""
    depth, ndim = _depth_and_ndim(arrays)

    def joined(part: Any, level: int) -> Array:
        if level == 0:
            return array(unfixed(part), ndmin=max(depth, ndim))
        return call("concatenate", [joined(inner, level - 1) for inner in part], -level)

    return joined(arrays, depth)


class Joiner:
    """r_[a, 0, 1:4] joins arrays, numbers and the ranges of slices along the first axis, and c_[a, b] as columns.

    A text in front, such as "1,2,0", gives the axis, the least number of axes, and where a part's own axes go.
    """

    def __init__(self, name: str, *rule: int) -> None:
        self._name, self._rule = name, rule

    def __repr__(self) -> str:
        return f"treadle.{self._name}"

    def __getitem__(self, key: Any) -> Array:
        entries, rule = list(key) if isinstance(key, tuple) else [key], self._rule
        if entries and isinstance(entries[0], str):
            text = entries.pop(0)
            if text in ("r", "c"):
                raise TypeError(f"{self._name}: {text!r} asks for numpy.matrix, which Treadle lacks")
            given = tuple(map(int, text.split(",")))
            rule = given[:3] + rule[len(given) :]
        axis, least, start = rule
        parts = [mgrid[entry] if isinstance(entry, slice) else entry for entry in entries]
        dtype = call_any("result_type", parts)
        placed = []
        for part in parts:
            x = asarray(part, dtype, device=None if isinstance(part, Array) else "auto")
            added = max(least - x.ndim, 0)
            first = start if start >= 0 else start + added + 1
            wide = array(x, copy=None, ndmin=least)
            placed.append(moveaxis(wide, range(added, least), range(first, first + x.ndim)) if added else wide)
        return call("concatenate", placed, axis)


r_ = Joiner("r_", 0, 1, -1)
c_ = Joiner("c_", -1, 2, 0)
