"""SciPy's special functions of real numbers."""

from treadle._generated import special as _generated
from treadle._generated.special import *
from treadle._generated.special import digamma

psi = digamma

__all__ = ["psi"]
__all__ += _generated.__all__
