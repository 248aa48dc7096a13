"""The layers of neural networks, for inference.

Operands are promoted to one float dtype, which the result has. 16-bit floats are summed in float32.
"""

from typing import NamedTuple

from treadle._core import Array, call, call_any
from treadle._generated import nn as _generated
from treadle._generated.nn import *
from treadle._typing import Operand

__all__ = ["Quantized", "dequantize", "quantize", "quantized_matmul"]
__all__ += _generated.__all__


class Quantized(NamedTuple):
    """A matrix whose items are code * scale + offset.

    Each column is cut into groups of `group_size` consecutive rows, and the last group is padded to that size. `scales`
    and `offsets` have the shape (groups, columns). `codes` is uint32 of (padded rows * bits / 32, columns), with a
    word's first row in its lowest bits.
    """

    codes: Array
    scales: Array
    offsets: Array
    bits: int
    group_size: int
    rows: int


def quantize(w: Operand, bits: int, group_size: int) -> Quantized:
    """Rounds a matrix of (inputs, outputs) to 4 or 8 bits, in even steps from each group's least item to its greatest.

    A group is `group_size` consecutive items of a column, which is a multiple of 8.
    """
    codes, scales, offsets, rows = call_any("nn.quantize", w, bits, group_size)
    return Quantized(codes, scales, offsets, bits, group_size, rows)


def dequantize(w: Quantized) -> Array:
    """The matrix that quantize() rounded to, in the dtype of its scales."""
    return call("nn.dequantize", *_fields("dequantize", w))


def quantized_matmul(x: Operand, w: Quantized) -> Array:
    """x @ dequantize(w), with no such matrix in memory."""
    return call("nn.quantized_matmul", x, *_fields("quantized_matmul", w))


def _fields(caller: str, w: object) -> Quantized:
    if not isinstance(w, Quantized):
        raise TypeError(f"{caller}: w must be a Quantized, which quantize() returns, not {type(w).__name__}")
    return w
