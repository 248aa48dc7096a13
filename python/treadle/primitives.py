"""The primitives, on arrays of one axis and real items.

They promote nothing. The work that makes an operand fuses in, and a length that depends on the data stays on the device.
Each NaN is a run of its own, and is greatest in an order. Segment s is the items from offsets[s] to below
offsets[s + 1], and the offsets ascend from 0 to the number of items.
"""

from typing import Literal, TypeAlias

from treadle._core import Array, call, call_many
from treadle._typing import Operand

__all__ = [
    "exclusive_scan", "exclusive_scan_by_key", "histogram", "inclusive_scan", "inclusive_scan_by_key", "merge",
    "partition", "reduce", "reduce_by_key", "run_length_encode", "segmented_exclusive_scan",
    "segmented_inclusive_scan", "segmented_reduce", "segmented_sort", "select", "sort_pairs", "top_k", "unique",
]  # fmt: skip

Operation: TypeAlias = Literal["sum", "prod", "min", "max", "any", "all"]


def _pair(name: str, *arguments: object) -> tuple[Array, Array]:
    first, second = call_many(name, *arguments)
    return first, second


def reduce(x: Operand, op: Operation = "sum") -> Array:
    """The combination of all items, or the identity if there are none."""
    return call("primitives.reduce", x, op)


def inclusive_scan(x: Operand, op: Operation = "sum") -> Array:
    """For each item, the combination of the items up to and including it."""
    return call("primitives.inclusive_scan", x, op)


def exclusive_scan(x: Operand, op: Operation = "sum") -> Array:
    """For each item, the combination of the items before it. The first result is the identity."""
    return call("primitives.exclusive_scan", x, op)


def select(x: Operand, flags: Operand) -> Array:
    """The items whose flag is true, in order."""
    return call("primitives.select", x, flags)


def partition(x: Operand, flags: Operand) -> tuple[Array, Array]:
    """The items whose flag is true and then the others, each in order; and the number of the first."""
    return _pair("primitives.partition", x, flags)


def unique(x: Operand) -> Array:
    """The first item of each run of equal neighbours."""
    return call("primitives.unique", x)


def run_length_encode(x: Operand) -> tuple[Array, Array]:
    """Each run's item, and its length as int64."""
    return _pair("primitives.run_length_encode", x)


def reduce_by_key(keys: Operand, values: Operand, op: Operation = "sum") -> tuple[Array, Array]:
    """For each run of equal keys, the key, and the combination of its values."""
    return _pair("primitives.reduce_by_key", keys, values, op)


def inclusive_scan_by_key(keys: Operand, values: Operand, op: Operation = "sum") -> Array:
    """inclusive_scan() that starts afresh with each run of equal keys."""
    return call("primitives.inclusive_scan_by_key", keys, values, op)


def exclusive_scan_by_key(keys: Operand, values: Operand, op: Operation = "sum") -> Array:
    """exclusive_scan() that starts afresh with each run of equal keys."""
    return call("primitives.exclusive_scan_by_key", keys, values, op)


def segmented_reduce(x: Operand, offsets: Operand, op: Operation = "sum") -> Array:
    """reduce() of each segment."""
    return call("primitives.segmented_reduce", x, offsets, op)


def segmented_inclusive_scan(x: Operand, offsets: Operand, op: Operation = "sum") -> Array:
    """inclusive_scan() of each segment."""
    return call("primitives.segmented_inclusive_scan", x, offsets, op)


def segmented_exclusive_scan(x: Operand, offsets: Operand, op: Operation = "sum") -> Array:
    """exclusive_scan() of each segment."""
    return call("primitives.segmented_exclusive_scan", x, offsets, op)


def segmented_sort(x: Operand, offsets: Operand, *, descending: bool = False) -> Array:
    """The items with each segment sorted."""
    return call("primitives.segmented_sort", x, offsets, descending)


def sort_pairs(keys: Operand, values: Operand, *, descending: bool = False) -> tuple[Array, Array]:
    """The sorted keys, and the values in their order. Equal keys keep their order."""
    return _pair("primitives.sort_pairs", keys, values, descending)


def merge(first: Operand, second: Operand) -> Array:
    """Two ascending arrays of one dtype as one."""
    return call("primitives.merge", first, second)


def top_k(x: Operand, k: int, *, largest: bool = True) -> tuple[Array, Array]:
    """The `k` largest or smallest items in order, or all if there are fewer; and their indices."""
    return _pair("primitives.top_k", x, k, largest)


def histogram(x: Operand, bins: int, range: tuple[float, float] | None = None) -> Array:
    """How many items fall in each bin, as int64. Others are left out.

    Without a range, each integer from 0 to below `bins` is a bin. With one the bins are even: NumPy's for floats, and
    for integers exact, without the upper end.
    """
    return call("primitives.histogram", x, bins, range)
