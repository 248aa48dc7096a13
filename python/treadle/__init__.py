"""Lazy, fused arrays with NumPy's names, on CUDA, HIP, Vulkan, WebGPU and the CPU.

Operations are recorded, and run together when a result is needed:

    x = treadle.asarray(data)
    totals = treadle.cumsum(treadle.sqrt(x[x > 0.5]))  # One pass over x.
    numpy.asarray(totals)
"""

from treadle import _core, _methods
from treadle import bytes as bytes
from treadle import fft as fft
from treadle import graph as graph
from treadle import lang as lang
from treadle import lib as lib
from treadle import linalg as linalg
from treadle import ndimage as ndimage
from treadle import nn as nn
from treadle import primitives as primitives
from treadle import random as random
from treadle import signal as signal
from treadle import sparse as sparse
from treadle import special as special
from treadle._assignment import *
from treadle._classes import *
from treadle._compile import *
from treadle._constants import *
from treadle._conversion import *
from treadle._convolution import *
from treadle._core import Array as Array
from treadle._core import Device as Device
from treadle._core import DeviceError as DeviceError
from treadle._core import ExecutionError as ExecutionError
from treadle._core import KernelError as KernelError
from treadle._core import Scalar as Scalar
from treadle._core import UnsupportedError as UnsupportedError
from treadle._creation import *
from treadle._cumulative import *
from treadle._dlpack import *
from treadle._dtypes import bfloat16 as bfloat16
from treadle._dtypes import float8_e4m3fn as float8_e4m3fn
from treadle._dtypes import float8_e5m2 as float8_e5m2
from treadle._elementwise import *
from treadle._evaluation import *
from treadle._extras import *
from treadle._files import *
from treadle._generated.arrays import *
from treadle._indexing import *
from treadle._inspection import *
from treadle._manipulation import *
from treadle._memory import *
from treadle._products import *
from treadle._promotion import *
from treadle._reductions import *
from treadle._sets import *
from treadle._sorting import *
from treadle._statistics import *
from treadle._ufuncs import *
from treadle._vendor import *
from treadle.lang import formula as formula
from treadle.lang import kernel as kernel

__version__ = _core.version

_methods.attach()


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext treadle` calls. The session's own imports of NumPy and SciPy then get Treadle."""
    # Only this needs the package, so `import treadle` does not pay for it.
    from treadle._script.command import load_into

    load_into(shell)
