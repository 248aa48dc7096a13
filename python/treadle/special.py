"""SciPy's special functions of real numbers."""

from treadle._generated import special as _generated
from treadle._generated.special import *

__all__ = []
__all__ += _generated.__all__
