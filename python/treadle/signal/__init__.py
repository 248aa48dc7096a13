"""Convolution, filters, resampling, spectra and peaks, with SciPy's names and results. Filter design is SciPy's own."""

from treadle._generated.signal import *
from treadle.signal import windows as windows
from treadle.signal._design import __getattr__ as __getattr__
from treadle.signal._filters import *
from treadle.signal._peaks import *
from treadle.signal._resampling import *
from treadle.signal._spectra import *
from treadle.signal.windows import get_window as get_window
