"""The methods of Array, Scalar and Device that need no C++. attach() gives them to those classes."""

import numbers

from treadle import _core
from treadle._methods.array import ArrayMethods
from treadle._methods.device import DeviceMethods
from treadle._methods.scalar import IntegerMethods, RealMethods, ScalarMethods

_MEMBERS = (
    (_core.Array, ArrayMethods),
    (_core.Scalar, ScalarMethods),
    (_core.RealScalar, RealMethods),
    (_core.IntegerScalar, RealMethods),
    (_core.IntegerScalar, IntegerMethods),
    (_core.Device, DeviceMethods),
)
# What Python gives every class for itself.
_OWN_MEMBERS = {
    "__annotations__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__static_attributes__",
    "__weakref__",
}


def attach() -> None:
    """A class of the extension cannot derive from one of Python's, so it takes the members instead."""
    for target, source in _MEMBERS:
        for name, member in vars(source).items():
            if name not in _OWN_MEMBERS:
                setattr(target, name, member)
    _core.Device.__module__ = "treadle"
    numbers.Integral.register(_core.IntegerScalar)
    numbers.Real.register(_core.RealScalar)
    numbers.Complex.register(_core.ComplexScalar)
