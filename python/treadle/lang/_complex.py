"""Complex numbers, held as two floats."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from treadle import _core
from treadle.lang._functions import hypot
from treadle.lang._tracing import at_line, line
from treadle.lang._values import Composite, Value, alike, select

__all__ = ["Complex"]

FUNCTIONS = ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
"""Those of `lang` and `cmath` that take a complex number."""


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return lambda a, b: function(a, _lifted(b)), lambda a, b: function(_lifted(b), a)


def _lifted(number: Any) -> Complex:
    if isinstance(number, Complex | complex):
        return Complex(number.real, number.imag)
    return Complex(number.value if isinstance(number, Value) else number, 0.0)


def _product(a: Complex, b: Complex) -> Complex:
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _quotient(a: Complex, b: Complex) -> Complex:
    return _computed("divide", a, b)


def _computed(name: str, *operands: Any) -> Complex:
    """One of the library's complex functions."""
    parts = alike(*(part for one in map(_lifted, operands) for part in (one.real, one.imag)), floats=True)
    results = _core.apply_complex(name, line(), tuple(part.handle for part in parts))
    return Complex(*(Value(result, parts[0].is_weak) for result in results))


@dataclass(frozen=True, eq=False)
class Complex(Composite):
    """What `complex(x, y)` and `x + 1j * y` give in a kernel."""

    real: Any
    imag: Any

    def apply(self, function: Callable[..., Any], *operands: Any) -> Complex:
        if function.__name__ in FUNCTIONS:
            return _computed(function.__name__, self)
        if function is not select:
            raise TypeError(at_line("this function takes real numbers; use the `real` and `imag` parts"))
        condition, chosen, otherwise = operands[0], _lifted(operands[1]), _lifted(operands[2])
        return Complex(select(condition, chosen.real, otherwise.real), select(condition, chosen.imag, otherwise.imag))

    def conjugate(self) -> Complex:
        return Complex(self.real, -self.imag)

    __add__, __radd__ = _both_ways(lambda a, b: Complex(a.real + b.real, a.imag + b.imag))
    __sub__, __rsub__ = _both_ways(lambda a, b: Complex(a.real - b.real, a.imag - b.imag))
    __mul__, __rmul__ = _both_ways(_product)
    __truediv__, __rtruediv__ = _both_ways(_quotient)
    __eq__ = _both_ways(lambda a, b: (a.real == b.real) & (a.imag == b.imag))[0]
    __ne__ = _both_ways(lambda a, b: (a.real != b.real) | (a.imag != b.imag))[0]

    def __rpow__(self, base: Any) -> Complex:
        return _computed("pow", base, self)

    def __pow__(self, exponent: Any) -> Complex:
        if not isinstance(exponent, int):
            return _computed("pow", self, exponent)
        if exponent < 2:
            return (
                self
                if exponent == 1
                else Complex(1.0, 0.0)
                if exponent == 0
                else _quotient(_lifted(1.0), self**-exponent)
            )
        root = self ** (exponent // 2)
        return _product(_product(root, root), self) if exponent % 2 else _product(root, root)

    def __neg__(self) -> Complex:
        return Complex(-self.real, -self.imag)

    def __abs__(self) -> Any:
        return hypot(self.real, self.imag)

    def __bool__(self) -> bool:
        raise TypeError(at_line("compare a complex number with 0 to test it"))
