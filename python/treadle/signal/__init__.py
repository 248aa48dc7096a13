"""Convolution, filters and spectra, with SciPy's names and results."""

from treadle._generated.signal import *
from treadle.signal import windows as windows
from treadle.signal._filters import *
from treadle.signal._spectra import *
from treadle.signal.windows import get_window as get_window
