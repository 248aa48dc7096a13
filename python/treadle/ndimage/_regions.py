"""Regions and their places. As in SciPy, counts, coordinates and slices are Python's objects, so those wait."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from treadle._conversion import asarray, to_numpy
from treadle._core import Array, call, call_many
from treadle._generated.ndimage import maximum, minimum
from treadle._typing import Operand

__all__ = [
    "center_of_mass", "distance_transform_edt", "extrema", "find_objects", "label", "maximum_position",
    "minimum_position",
]  # fmt: skip

# One point, or a list with one for each label of an index.
Points: TypeAlias = tuple[Any, ...] | list[tuple[Any, ...]]


def label(input: Operand, structure: Operand | None = None) -> tuple[Array, int]:
    """Numbers the connected regions of items that are not 0, from 1, and gives their number too."""
    labels, count = call_many("ndimage.label", input, structure)
    return labels, int(count)


def find_objects(input: Operand, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The slices that enclose each label from 1 to max_label, or else to the greatest. A missing label has None."""
    labels = asarray(input)
    boxes = call("ndimage.bounding_boxes", labels, max_label if max_label > 0 else max(int(labels.max()), 0))
    return [tuple(slice(*ends) for ends in box) if box[0][1] else None for box in boxes.tolist()]


def _points(name: str, input: Operand, labels: Operand | None, index: Operand | None) -> Points:
    found = to_numpy(call(f"ndimage.{name}", input, labels, index))
    return tuple(found) if found.ndim == 1 else list(zip(*found.reshape(-1, found.shape[-1]).T, strict=True))


def minimum_position(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Points:
    """The coordinates of the first of each label's least items."""
    return _points("minimum_position", input, labels, index)


def maximum_position(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Points:
    """The coordinates of the first of each label's greatest items."""
    return _points("maximum_position", input, labels, index)


def extrema(
    input: Operand, labels: Operand | None = None, index: Operand | None = None
) -> tuple[Array, Array, Points, Points]:
    """minimum(), maximum(), minimum_position() and maximum_position()."""
    regions = input, labels, index
    return minimum(*regions), maximum(*regions), minimum_position(*regions), maximum_position(*regions)


def center_of_mass(input: Operand, labels: Operand | None = None, index: Operand | None = None) -> Points:
    """The mean of the coordinates of each label's items, weighted by their values."""
    return _points("center_of_mass", input, labels, index)


def distance_transform_edt(
    input: Operand,
    sampling: float | Sequence[float] | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
) -> Array | tuple[Array, ...]:
    """Each item's Euclidean distance to the nearest that is 0, that one's coordinates along a new first axis, or both."""
    if not (return_distances or return_indices):
        raise ValueError("distance_transform_edt: at least one of return_distances and return_indices must be true")
    both = call_many("ndimage.distance_transform_edt", input, 1 if sampling is None else sampling)
    return both if return_distances and return_indices else both[return_indices]
