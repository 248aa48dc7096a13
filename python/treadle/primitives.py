"""The primitives, on arrays of one axis and real items.

They promote nothing. The work that makes an operand fuses in, and a length that depends on the data stays on the device.
Each NaN is a run of its own, and is greatest in an order. Segment s is the items from offsets[s] to below
offsets[s + 1], and the offsets ascend from 0 to the number of items.
"""

from treadle._generated import primitives as _generated
from treadle._generated.primitives import *

__all__ = []
__all__ += _generated.__all__
