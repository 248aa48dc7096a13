"""Where a Scalar differs from an Array with no axes. What gives a Python number waits for the item."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from treadle import _core
from treadle._conversion import to_numpy
from treadle._methods.array import ArrayMethods
from treadle._output import scalar_if_0d

if TYPE_CHECKING:
    from treadle._core import Array, Scalar

# Each method's `self` is the class that it is attached to.
# mypy: disable-error-code="misc"


class _NoLength(TypeError, AttributeError):
    """len() raises a TypeError, and hasattr() is false for an AttributeError."""


def _keeping_scalar(name: str) -> Callable[..., Array]:
    """The array's method, with a result that has no axes as a scalar."""
    inherited = getattr(ArrayMethods, name)

    def method(self: Scalar, /, *args: Any, **options: Any) -> Array:
        return scalar_if_0d(inherited(self, *args, **options))

    method.__name__, method.__qualname__, method.__doc__ = name, f"Scalar.{name}", inherited.__doc__
    return method


class ScalarMethods:
    astype = _keeping_scalar("astype")
    copy = _keeping_scalar("copy")
    reshape = _keeping_scalar("reshape")
    squeeze = _keeping_scalar("squeeze")
    to_device = _keeping_scalar("to_device")
    transpose = _keeping_scalar("transpose")
    view = _keeping_scalar("view")

    __iter__ = __reversed__ = __contains__ = None

    @property
    def __len__(self: Scalar) -> NoReturn:
        raise _NoLength("a scalar has no length")

    @property
    def real(self: Scalar) -> Array:
        """The real part."""
        return _core.call("real", self)[()]

    @property
    def imag(self: Scalar) -> Array:
        """The imaginary part."""
        return _core.call("imag", self)[()]

    def item(self: Scalar, *index: int) -> Any:
        """The number, as Python's."""
        return ArrayMethods.item(self, *index) if index else _core.number_in(self)

    def __hash__(self: Scalar) -> int:
        number = self.item()
        # Python hashes a NaN by its address, and each item() is a new object.
        return object.__hash__(self) if math.isnan(number.real) or math.isnan(number.imag) else hash(number)

    def __repr__(self: Scalar) -> str:
        return f"treadle.{self.dtype.name}({str(to_numpy(self)).strip('()')})"


def _number(x: Scalar) -> int | float:
    """Python's own number, which is exact where float() would round a large integer."""
    number: int | float = x.item()
    return number


class RealMethods:
    def is_integer(self: Scalar) -> bool:
        """Whether it is a whole number."""
        return float(self).is_integer()

    def as_integer_ratio(self: Scalar) -> tuple[int, int]:
        """The exact value as a fraction in lowest terms."""
        return _number(self).as_integer_ratio()

    def __round__(self: Scalar, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def __floor__(self: Scalar) -> int:
        return math.floor(_number(self))

    def __ceil__(self: Scalar) -> int:
        return math.ceil(_number(self))

    def __trunc__(self: Scalar) -> int:
        return int(self.item())


class IntegerMethods:
    @property
    def numerator(self: Scalar) -> int:
        """The number, as Python's."""
        return int(self)

    @property
    def denominator(self: Scalar) -> int:
        """1."""
        return 1

    def bit_count(self: Scalar) -> int:
        """The number of bits set in its absolute value."""
        return int(self).bit_count()
