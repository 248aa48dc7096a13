"""Counts of bytes, and what follows from them."""

from typing import NamedTuple

from treadle._core import Array, call, call_many
from treadle._typing import Bytes, Operand

__all__ = [
    "Statistics",
    "block_entropy",
    "count",
    "entropy",
    "histogram",
    "sliding_entropy",
    "statistics",
]


class Statistics(NamedTuple):
    """What `ent` reports. The variance is the population's, and the serial correlation of constant data is NaN."""

    entropy: Array
    chi_square: Array
    mean: Array
    variance: Array
    standard_deviation: Array
    serial_correlation: Array


def histogram(data: Bytes, offsets: Operand | None = None) -> Array:
    """How often each of the 256 values occurs, as int64."""
    return call("bytes.histogram", data, offsets)


def statistics(data: Bytes, offsets: Operand | None = None) -> Statistics:
    """All of Statistics from one pass, in the default float. For no bytes the entropy is 0 and the others are NaN."""
    return Statistics(*call_many("bytes.statistics", data, offsets))


def entropy(data: Bytes, offsets: Operand | None = None) -> Array:
    """The Shannon entropy in bits a byte."""
    return statistics(data, offsets).entropy


def sliding_entropy(data: Bytes, window: int, stride: int = 1) -> Array:
    """The Shannon entropy of each window that starts at a multiple of `stride`, in bits a byte, as float32.

    It is within 1e-5, has the same bits on every device, and takes no more work a byte for a longer window.
    """
    return call("bytes.sliding_entropy", data, window, stride)


def block_entropy(data: Bytes, block: int) -> Array:
    """sliding_entropy() of consecutive blocks, the last of which may be short."""
    return call("bytes.block_entropy", data, block)


def count(data: Bytes, value: int, offsets: Operand | None = None) -> Array:
    """How many bytes equal `value`, as int64."""
    return call("bytes.count", data, value, offsets)
