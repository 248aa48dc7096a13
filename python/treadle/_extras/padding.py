"""NumPy's pad, whose modes are four rows."""

from collections.abc import Sequence

import numpy

from treadle._conversion import asarray
from treadle._core import Array, call
from treadle._objects import as_items_of
from treadle._typing import Operand, ShapeLike

__all__ = ["pad"]

_STATISTICS = ("maximum", "mean", "median", "minimum")
_MODES = ("constant", "edge", "empty", "linear_ramp", "reflect", "symmetric", "wrap", *_STATISTICS)
_MODES_OF = {
    "constant_values": ("constant",),
    "end_values": ("linear_ramp",),
    "reflect_type": ("reflect", "symmetric"),
    "stat_length": _STATISTICS,
}


def _pairs(numbers: object, ndim: int) -> list[int]:
    """One before and one after each axis."""
    if isinstance(numbers, dict):
        pairs = numpy.zeros((ndim, 2), int)
        for axis, own in numbers.items():
            pairs[axis] = own
        numbers = pairs
    return list(numpy.broadcast_to(numpy.asarray(numbers), (ndim, 2)).flat)


def pad(
    x: Operand,
    /,
    pad_width: ShapeLike | Sequence[ShapeLike] | dict[int, ShapeLike],
    mode: str = "constant",
    *,
    constant_values: Operand | None = None,
    end_values: Operand | None = None,
    reflect_type: str | None = None,
    stat_length: ShapeLike | Sequence[ShapeLike] | None = None,
) -> Array:
    """Extends each axis at both ends.

    The modes are "constant", "empty", "edge", "reflect", "symmetric", "wrap", "linear_ramp", "maximum", "minimum",
    "mean" and "median".
    """
    if mode not in _MODES:
        raise ValueError(f"pad: the mode {mode!r} is not one of {', '.join(_MODES)}")
    options = constant_values, end_values, reflect_type, stat_length
    for option, (name, modes) in zip(options, _MODES_OF.items(), strict=True):
        if option is not None and mode not in modes:
            raise ValueError(f"pad: the mode {mode!r} does not take {name}")
    if reflect_type not in (None, "even", "odd"):
        raise ValueError(f"pad: reflect_type is 'even' or 'odd', not {reflect_type!r}")
    array = asarray(x)
    widths = _pairs(pad_width, array.ndim)
    if mode in _STATISTICS:
        lengths = None if stat_length is None else _pairs(stat_length, array.ndim)
        return call("pad_with_statistic", array, widths, mode, lengths)
    if mode == "linear_ramp":
        return call("pad_with_ramp", array, widths, 0 if end_values is None else end_values)
    if reflect_type == "odd":
        return call("pad_odd", array, widths, mode)
    values = False if constant_values is None else as_items_of(constant_values, array.dtype)
    return call("pad", array, widths, "constant" if mode == "empty" else mode, values)
