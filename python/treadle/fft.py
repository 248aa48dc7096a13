"""Fourier transforms of any length up to 2**27. Elementwise work before and after one fuses into it.

`n` or `s` crops the input or pads it with zeros. `norm` says which direction divides by the length: "backward" or
"forward", or "ortho" for both by its root.
"""

from treadle._generated import fft as _generated
from treadle._generated.fft import *

__all__ = []
__all__ += _generated.__all__
