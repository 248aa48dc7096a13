"""Short vectors, held lane by lane."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from treadle._typing import DTypeLike
from treadle.lang._functions import cast, maximum, minimum, rsqrt, sqrt
from treadle.lang._tracing import at_line
from treadle.lang._values import Composite, Given, Value, select
from treadle.lang._variables import Var

__all__ = ["Vector", "cross", "dot", "length", "normalize", "vector"]


def _lanewise(function: Callable[[Any, Any], Any]) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return lambda a, b: a.apply(function, a, b), lambda a, b: a.apply(function, b, a)


@dataclass(frozen=True, eq=False)
class Vector(Composite):
    """Immutable. Operators and lang's functions act on each lane, and a number stands for itself in every lane."""

    lanes: tuple[Any, ...]

    def apply(self, function: Callable[..., Any], *operands: Any) -> Vector:
        if any(isinstance(one, Vector) and len(one) != len(self) for one in operands):
            lengths = " and ".join(str(len(one)) for one in operands if isinstance(one, Vector))
            raise TypeError(at_line(f"vectors of {lengths} lanes do not match"))
        columns = [one.lanes if isinstance(one, Vector) else (one,) * len(self) for one in operands]
        return vector(*map(function, *columns))

    def map(self, function: Callable[[Any], Any]) -> Vector:
        return self.apply(function, self)

    def astype(self, dtype: DTypeLike) -> Vector:
        return self.map(lambda lane: cast(lane, dtype))

    def insert(self, lane: Given, value: Given) -> Vector:
        """A copy with one lane replaced."""
        if isinstance(lane, Value):
            return vector(*(select(lane == k, value, own) for k, own in enumerate(self)))
        lanes = list(self)
        lanes[operator.index(lane)] = value  # type: ignore[arg-type]
        return vector(*lanes)

    def sum(self) -> Any:
        return functools.reduce(operator.add, self)

    def min(self) -> Any:
        return functools.reduce(minimum, self)

    def max(self) -> Any:
        return functools.reduce(maximum, self)

    def __len__(self) -> int:
        return len(self.lanes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.lanes)

    def __getitem__(self, lane: Any) -> Any:
        """A lane chosen on the device gives 0 if it is out of range, as an array's index does."""
        if isinstance(lane, Value):
            chosen: Any = 0
            for k, own in enumerate(self):
                chosen = select(lane == k, own, chosen)
            return chosen
        return Vector(self.lanes[lane]) if isinstance(lane, slice) else self.lanes[lane]

    def __getattr__(self, name: str) -> Any:
        """`v.x`, and swizzles such as `v.zyx`."""
        if not name or not set(name) <= set("xyzw") or not set(name) <= set("xyzw"[: len(self)]):
            raise AttributeError(f"this vector has no {name}")
        lanes = tuple(self.lanes["xyzw".index(letter)] for letter in name)
        return Vector(lanes) if len(lanes) > 1 else lanes[0]

    def __bool__(self) -> NoReturn:
        raise TypeError(at_line("a vector is neither true nor false; use any() or all()"))

    __add__, __radd__ = _lanewise(operator.add)
    __sub__, __rsub__ = _lanewise(operator.sub)
    __mul__, __rmul__ = _lanewise(operator.mul)
    __truediv__, __rtruediv__ = _lanewise(operator.truediv)
    __floordiv__, __rfloordiv__ = _lanewise(operator.floordiv)
    __mod__, __rmod__ = _lanewise(operator.mod)
    __pow__, __rpow__ = _lanewise(operator.pow)
    __and__, __rand__ = _lanewise(operator.and_)
    __or__, __ror__ = _lanewise(operator.or_)
    __xor__, __rxor__ = _lanewise(operator.xor)
    __lshift__, __rlshift__ = _lanewise(operator.lshift)
    __rshift__, __rrshift__ = _lanewise(operator.rshift)
    __lt__, __gt__ = _lanewise(operator.lt)
    __le__, __ge__ = _lanewise(operator.le)
    __eq__, __ne__ = _lanewise(operator.eq)[0], _lanewise(operator.ne)[0]

    def __neg__(self) -> Vector:
        return self.map(operator.neg)

    def __abs__(self) -> Vector:
        return self.map(abs)


def vector(*lanes: Given) -> Vector:
    """A vector of these numbers. `x.vector(i, 3)` loads one from a row of an array, and `x[i] = v` stores it."""
    return Vector(tuple(lane.value if isinstance(lane, Var) else lane for lane in lanes))


def dot(a: Vector, b: Vector) -> Any:
    """The sum of the lanes' products."""
    return a.apply(operator.mul, a, b).sum()


def cross(a: Vector, b: Vector) -> Vector:
    """Of two vectors of three lanes."""
    if len(a) != 3 or len(b) != 3:
        raise TypeError(at_line(f"cross() takes vectors of 3 lanes, not of {len(a)} and {len(b)}"))
    return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def length(v: Vector) -> Any:
    """The Euclidean norm."""
    return sqrt(dot(v, v))


def normalize(v: Vector) -> Vector:
    """The vector of length 1 in the same direction."""
    return v.apply(operator.mul, v, rsqrt(dot(v, v)))
