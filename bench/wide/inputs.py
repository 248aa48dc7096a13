"""Describes a row of the wide benchmark, and makes its inputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

Maker = Callable[[np.random.Generator, int], Any]


class Row(NamedTuple):
    program: Callable[..., Any]  # Takes a namespace and the inputs, and gives an array or a tuple of them.
    inputs: Callable[[np.random.Generator, int], list[Any]]  # The integer divides the sizes.
    jit: bool  # False where a shape depends on the data, which JAX cannot trace.
    summary: Callable[[Any], Any] = np.asarray  # What is compared of each result, on the host.
    assemble: Callable[..., list[Any]] | None = None  # Makes the program's arguments of the inputs. It is not timed.


def row(program: Callable[..., Any], *makers: Maker, jit: bool = True) -> Row:
    return Row(program, lambda rng, shrink: [make(rng, shrink) for make in makers], jit)


def shrunk(shape: tuple[int, ...], along: int | None, shrink: int) -> tuple[int, ...]:
    """Only one axis shrinks, so that the others keep the lengths that a row is about."""
    return tuple(
        max(length // shrink, min(length, 8)) if axis == along else length for axis, length in enumerate(shape)
    )


def normal(*shape: int, dtype: DTypeLike = np.float32, along: int | None = 0) -> Maker:
    def make(rng: np.random.Generator, shrink: int) -> Any:
        if np.dtype(dtype).kind == "c":
            return rng.standard_normal((*shrunk(shape, along, shrink), 2), np.float32).view(np.complex64)[..., 0].copy()
        return rng.standard_normal(shrunk(shape, along, shrink), np.float32).astype(dtype, copy=False)

    return make


def uniform(*shape: int, dtype: DTypeLike = np.float32, along: int | None = 0) -> Maker:
    return lambda rng, shrink: rng.random(shrunk(shape, along, shrink), np.float32).astype(dtype, copy=False)


def integers(below: int, *shape: int, dtype: Any = np.int32, along: int | None = 0) -> Maker:
    return lambda rng, shrink: rng.integers(0, below, shrunk(shape, along, shrink), dtype)


def indices(length: int, *shape: int) -> Maker:
    """Into an axis of this length, which shrinks too."""
    return lambda rng, shrink: rng.integers(0, shrunk((length,), 0, shrink)[0], shrunk(shape, 0, shrink))


def changed(maker: Maker, change: Callable[[Any], Any]) -> Maker:
    return lambda rng, shrink: change(maker(rng, shrink))


def with_nans(maker: Maker) -> Maker:
    return changed(maker, lambda x: np.where(x > 1.5, np.nan, x))


def ascending(maker: Maker) -> Maker:
    return changed(maker, np.sort)
