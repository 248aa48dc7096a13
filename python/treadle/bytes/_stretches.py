"""Cuts, turns and compares bytes."""

from treadle._core import Array, call, call_many
from treadle._typing import Bytes, Operand

__all__ = ["byte_swap", "compare", "extract"]


def extract(data: Bytes, start: Operand, end: Operand) -> tuple[Array, Array]:
    """The stretches data[start[k]:end[k]], such as hits, as a batch: (data, offsets). It waits for their total length."""
    joined, offsets = call_many("bytes.extract", data, start, end)
    return joined, offsets


def byte_swap(data: Bytes, width: int) -> Array:
    """Reverses each group of `width` bytes, which divides the length."""
    return call("bytes.byte_swap", data, width)


def compare(a: Bytes, b: Bytes) -> Array:
    """The first offset at which the two differ or only one has ended, or -1 if they are equal."""
    return call("bytes.compare", a, b)
