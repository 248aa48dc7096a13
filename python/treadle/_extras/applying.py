"""Functions that call one of the user's."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_index

from treadle._conversion import asarray, on_host, unfixed
from treadle._core import Array, call, call_many
from treadle._creation import zeros_like
from treadle._extras.grids import indices
from treadle._generated.arrays import expand_dims, moveaxis
from treadle._manipulation import stack
from treadle._typing import DeviceLike, DTypeLike, Operand, ShapeLike

__all__ = ["apply_along_axis", "apply_over_axes", "fromfunction", "mask_indices", "piecewise", "vectorize"]


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Operand, *args: Any, **kwargs: Any) -> Array:
    """Calls the function on each line along an axis. Its results, in the first one's dtype, take that axis's place."""
    x = asarray(arr)
    axis = normalize_axis_index(axis, x.ndim, "apply_along_axis")
    lines = moveaxis(x, axis, -1)
    others = lines.shape[:-1]
    if 0 in others:
        raise ValueError(f"apply_along_axis: the shape {x.shape} has no lines to learn the result's shape from")
    results = [unfixed(func1d(lines[at], *args, **kwargs)) for at in itertools.product(*map(range, others))]
    first = results[0]
    joined = stack([asarray(result, first.dtype) for result in results]).reshape(others + first.shape)
    return asarray(moveaxis(joined, range(len(others), joined.ndim), range(axis, axis + first.ndim)), device=x.device)


def apply_over_axes(func: Callable[[Array, int], Array], a: Operand, axes: ShapeLike) -> Array:
    """Calls func(a, axis) for each axis in turn, and puts back an axis that it removes."""
    x = asarray(a)
    for axis in numpy.atleast_1d(axes).tolist():
        axis = normalize_axis_index(axis, x.ndim, "apply_over_axes")
        result = func(x, axis)
        if x.ndim - result.ndim not in (0, 1):
            raise ValueError(f"apply_over_axes: the function turned the shape {x.shape} into {result.shape}")
        x = result if result.ndim == x.ndim else expand_dims(result, axis)
    return x


def fromfunction(
    function: Callable[..., Any],
    shape: Sequence[int],
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    **kwargs: Any,
) -> Any:
    """Calls the function once, with the coordinates along each axis as an array. By default they are floats."""
    return function(*indices(shape, dtype or call("zeros", (), None, device).dtype, device=device), **kwargs)


def mask_indices(n: int, mask_func: Callable[[Array, int], Array], k: int = 0) -> tuple[Array, ...]:
    """The coordinates of the items of an n by n matrix that a function such as triu() keeps."""
    return call_many("nonzero", mask_func(call("ones", (n, n), "int64", None), k))


def piecewise(x: Operand, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Where each condition holds, its number or its function of those items. One more serves where none holds."""
    items, conditions = asarray(x), asarray(unfixed(condlist), bool)
    is_single = conditions.ndim == 0 or (conditions.ndim == 1 and items.ndim != 0)
    masks = [conditions] if is_single else list(conditions)
    if len(funclist) == len(masks) + 1:
        masks.append(~stack(masks).any(0))
    if len(funclist) != len(masks):
        raise ValueError(f"piecewise: {len(masks)} conditions need as many functions or one more, not {len(funclist)}")
    result = zeros_like(items)
    for mask, piece in zip(masks, funclist, strict=True):
        if not callable(piece):
            result[mask] = piece
        elif mask.any():
            result[mask] = piece(items[mask], *args, **kw)
    return result


class vectorize(numpy.vectorize):
    """NumPy's, which reads its operands back and calls Python for each item. formula() stays on the device."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        device = next((x.device for x in (*args, *kwargs.values()) if isinstance(x, Array)), None)

        def uploaded(result: Any) -> Any:
            is_numbers = isinstance(result, numpy.ndarray) and result.dtype.kind in "biufc"
            return asarray(result, device=device) if is_numbers else result

        results = super().__call__(*on_host(args), **{key: on_host(value) for key, value in kwargs.items()})
        return tuple(map(uploaded, results)) if isinstance(results, tuple) else uploaded(results)
