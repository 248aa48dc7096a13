"""An array as text."""

import numpy

from treadle._conversion import to_numpy
from treadle._core import Array


def _shown_items(x: Array) -> tuple[Array, bool]:
    """The edges of a large array, with one item between them for NumPy to replace by dots."""
    options = numpy.get_printoptions()
    if x.size <= options["threshold"]:
        return x, False
    edge = options["edgeitems"]
    for axis, size in enumerate(x.shape):
        if size > 2 * edge:
            x = x[(slice(None),) * axis + ([*range(edge + 1), *range(size - edge, size)],)]
    return x, True


def items_text(x: Array) -> str:
    """The items as NumPy prints them."""
    shown, is_cut = _shown_items(x)
    return numpy.array2string(to_numpy(shown), threshold=0) if is_cut else str(to_numpy(x))


def array_text(x: Array) -> str:
    """The items, the dtype, the device if it is fixed, and the shape if the items do not show it."""
    shown, is_cut = _shown_items(x)
    items = to_numpy(shown)
    facts = [numpy.array2string(items, separator=", ", prefix="Array(", threshold=0 if is_cut else items.size)]
    if is_cut or (x.size == 0 and x.ndim > 1):
        facts.append(f"shape={x.shape}")
    facts.append(f"dtype={x.dtype}")
    if x.device.name != "auto":
        facts.append(f"device={x.device.name!r}")
    return f"Array({', '.join(facts)})"
