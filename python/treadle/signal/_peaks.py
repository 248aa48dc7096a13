"""Peaks of a signal."""

from typing import TypeAlias

from treadle._core import Array, call_any
from treadle._typing import Operand

__all__ = ["find_peaks"]

_Condition: TypeAlias = Operand | tuple[Operand | None, Operand | None] | None


def _bounds(condition: _Condition) -> object:
    """As in SciPy, anything of length 2 is the least and the most, and anything else the least."""
    if condition is None:
        return None
    is_pair = (
        len(condition) == 2 if isinstance(condition, tuple | list) else getattr(condition, "shape", ())[:1] == (2,)
    )
    return tuple(condition) if is_pair else (condition, None)  # type: ignore[arg-type]


def find_peaks(
    x: Operand, height: _Condition = None, threshold: _Condition = None, distance: float | None = None,
    prominence: _Condition = None, width: _Condition = None, wlen: float | None = None, rel_height: float = 0.5,
    plateau_size: _Condition = None,
) -> tuple[Array, dict[str, Array]]:  # fmt: skip
    """The positions of the local maxima that meet the conditions, and the properties that those needed.

    A condition is a least value, or a pair of the least and the most. Each is None, a number, or one for each sample.
    """
    peaks, properties = call_any(
        "signal.find_peaks", x, _bounds(height), _bounds(threshold), distance, _bounds(prominence), _bounds(width),
        wlen, rel_height, _bounds(plateau_size),
    )  # fmt: skip
    return peaks, dict(properties)
