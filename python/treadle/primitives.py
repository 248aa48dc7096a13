"""The primitives, on arrays of real items and, except for top_k(), one axis.

They promote nothing. The work that makes an operand fuses in, and a length that depends on the data stays on the device.
Each NaN is a run of its own, and is greatest in an order. Segment s is the items from offsets[s] to below
offsets[s + 1], and the offsets ascend from 0 to the number of items.
"""

from treadle._core import Array, call_many
from treadle._generated import primitives as _generated
from treadle._generated.primitives import *
from treadle._typing import Operand

__all__ = ["top_k"]
__all__ += _generated.__all__


def top_k(x: Operand, k: int, *, largest: bool = True, axis: int = -1) -> tuple[Array, Array]:
    """The `k` largest or smallest items along any axis in order, or all if there are fewer; and their indices."""
    values, indices = call_many("primitives.top_k_along", x, k, axis, largest)
    return values, indices
