"""SciPy's functions of n-dimensional images.

A filter's result has its input's dtype. `mode` says what lies past the edges: "reflect", "mirror", "nearest", "wrap", or
"constant" for `cval`. A parameter that may be a sequence has one entry for each of the axes, or one for all.
"""

from treadle._generated import ndimage as _generated
from treadle._generated.ndimage import *
from treadle._generated.ndimage import sum_labels
from treadle.ndimage import _filters, _regions
from treadle.ndimage._filters import *
from treadle.ndimage._regions import *

sum = sum_labels

__all__ = ["sum"]
__all__ += _generated.__all__
__all__ += _filters.__all__
__all__ += _regions.__all__
