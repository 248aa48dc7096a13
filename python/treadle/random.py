"""Lazy random arrays. One seed gives the same stream on every device, however the work is fused."""

from __future__ import annotations

import numbers
import operator
import os
import threading
from collections.abc import Sequence
from typing import Any, cast

import numpy

from treadle._core import Array, call_any
from treadle._typing import DeviceLike, DTypeLike, Operand, ShapeLike

__all__ = ["Generator", "default_rng"]


def _shape(size: ShapeLike | None) -> ShapeLike:
    return () if size is None else size


class Generator:
    """NumPy's Generator, on a Philox stream. Its numbers are not NumPy's. Without a dtype, floats are the default."""

    def __init__(self, seed: int | Sequence[int] | None = None, *, device: DeviceLike | None = None) -> None:
        if seed is None:
            seed = int.from_bytes(os.urandom(8), "little")
        fits = isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64
        word: Any = seed if fits else numpy.random.SeedSequence(seed).generate_state(1, numpy.uint64)[0]
        self._key, self._counter = call_any("random.seed", int(word), device)
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"Generator(Philox2x32, device={str(self._key.device)!r})"

    def __getstate__(self) -> tuple[Array, int]:
        return self._key, self._counter

    def __setstate__(self, state: tuple[Array, int]) -> None:
        self._key, self._counter = state
        self._lock = threading.Lock()

    def _draw(self, name: str, *arguments: Any) -> Array:
        with self._lock:
            drawn, self._counter = call_any(name, self._key, self._counter, *arguments)
        return cast(Array, drawn)

    def random(self, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Floats in [0, 1)."""
        return self._draw("random.random", _shape(size), dtype)

    def uniform(
        self, low: Operand = 0.0, high: Operand = 1.0, size: ShapeLike | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Floats from low to below high."""
        return self._draw("random.uniform", low, high, size, dtype)

    def standard_normal(self, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Normal floats of mean 0 and deviation 1."""
        return self._draw("random.standard_normal", _shape(size), dtype)

    def normal(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: ShapeLike | None = None, dtype: DTypeLike | None = None
    ) -> Array:
        """Normal floats of mean loc and deviation scale."""
        return self._draw("random.normal", loc, scale, size, dtype)

    def standard_exponential(self, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Exponential floats of mean 1."""
        return self._draw("random.standard_exponential", _shape(size), dtype)

    def exponential(self, scale: Operand = 1.0, size: ShapeLike | None = None, dtype: DTypeLike | None = None) -> Array:
        """Exponential floats of mean scale."""
        return self._draw("random.exponential", scale, size, dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = "int64",
        endpoint: bool = False,
    ) -> Array:
        """Integers from low to below high, or from 0 to below low. With endpoint, the end may be drawn too."""
        low, high = (0, operator.index(low)) if high is None else (operator.index(low), operator.index(high))
        if high == 2**64 and not endpoint:
            high, endpoint = high - 1, True
        return self._draw("random.integers", low, high, _shape(size), dtype, endpoint)

    def permutation(self, x: Operand, axis: int = 0) -> Array:
        """The slices of x along an axis, or the integers below x, in a random order."""
        return self._draw("random.permutation", x, axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Puts the slices of x along an axis in a random order."""
        x[...] = self.permutation(x, axis)

    def choice(
        self, a: Operand, size: ShapeLike | None = None, replace: bool = True, p: Operand | None = None, axis: int = 0
    ) -> Array:
        """Slices of a along an axis, or integers below a, evenly or with the probabilities p."""
        return self._draw("random.choice", a, _shape(size), replace, p, axis)


def default_rng(seed: int | Sequence[int] | Generator | None = None, *, device: DeviceLike | None = None) -> Generator:
    """A Generator, whose arrays are on the device. With no seed it takes one from the system."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)
