"""Algorithms on arrays of uint8 with one axis."""

import builtins

from treadle._core import Array, call
from treadle._typing import Operand

__all__ = ["sliding_entropy"]


def sliding_entropy(data: Operand | builtins.bytes, window: int, stride: int = 1) -> Array:
    """The Shannon entropy of each window that starts at a multiple of `stride`, in bits a byte, as float32.

    It is within 1e-5, has the same bits on every device, and takes no more work a byte for a longer window.
    """
    return call("bytes.sliding_entropy", data, window, stride)
