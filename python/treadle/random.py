"""Lazy random arrays. One seed gives the same stream on every device, however the work is fused."""

from __future__ import annotations

import numbers
import operator
import os
import threading
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy

from treadle._core import Array, StreamPosition, call_any
from treadle._typing import DeviceLike, DTypeLike, Operand, ShapeLike

__all__ = [
    "Generator", "beta", "binomial", "chisquare", "choice", "default_rng", "dirichlet", "exponential", "f", "gamma",
    "geometric", "laplace", "lognormal", "multinomial", "multivariate_normal", "negative_binomial", "normal", "pareto",
    "permutation", "poisson", "rand", "randint", "randn", "random", "random_sample", "ranf", "sample", "seed",
    "shuffle", "standard_exponential", "standard_gamma", "standard_normal", "standard_t", "uniform", "weibull",
]  # fmt: skip

_Size: TypeAlias = ShapeLike | None
_Type: TypeAlias = DTypeLike | None


def _shape(size: ShapeLike | None) -> ShapeLike:
    return () if size is None else size


class Generator:
    """NumPy's Generator, on a Philox stream. Its numbers are not NumPy's. Without a dtype, floats are the default."""

    def __init__(self, seed: int | Sequence[int] | None = None, *, device: DeviceLike | None = None) -> None:
        if seed is None:
            seed = int.from_bytes(os.urandom(8), "little")
        fits = isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64
        word: Any = seed if fits else numpy.random.SeedSequence(seed).generate_state(1, numpy.uint64)[0]
        self.__setstate__(call_any("random.seed", int(word), device))

    def __repr__(self) -> str:
        return f"Generator(Philox2x32, device={str(self._key.device)!r})"

    def __getstate__(self) -> tuple[Array, int]:
        return self._key, self._position.value

    def __setstate__(self, state: tuple[Array, int]) -> None:
        self._key, self._position = state[0], StreamPosition(state[1])
        self._lock = threading.Lock()

    def _draw(self, name: str, *arguments: Any) -> Array:
        with self._lock:
            self._position.belongs_to(self._key)
            drawn, self._position.value = call_any(name, self._key, self._position.value, *arguments)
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

    def beta(self, a: Operand, b: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the beta distribution."""
        return self._draw("random.beta", a, b, size, dtype)

    def chisquare(self, df: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the chi-square distribution."""
        return self._draw("random.chisquare", df, size, dtype)

    def f(self, dfnum: Operand, dfden: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the F distribution."""
        return self._draw("random.f", dfnum, dfden, size, dtype)

    def gamma(self, shape: Operand, scale: Operand = 1.0, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the gamma distribution."""
        return self._draw("random.gamma", shape, scale, size, dtype)

    def standard_gamma(self, shape: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """gamma() of scale 1."""
        return self._draw("random.gamma", shape, 1.0, size, dtype)

    def laplace(self, loc: Operand = 0.0, scale: Operand = 1.0, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the double exponential distribution."""
        return self._draw("random.laplace", loc, scale, size, dtype)

    def lognormal(self, mean: Operand = 0.0, sigma: Operand = 1.0, size: _Size = None, dtype: _Type = None) -> Array:
        """exp() of normal()."""
        return self._draw("random.lognormal", mean, sigma, size, dtype)

    def pareto(self, a: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the Lomax distribution, which is Pareto's shifted to start at 0."""
        return self._draw("random.pareto", a, size, dtype)

    def standard_t(self, df: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of Student's t distribution."""
        return self._draw("random.standard_t", df, size, dtype)

    def weibull(self, a: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Floats of the Weibull distribution of scale 1."""
        return self._draw("random.weibull", a, size, dtype)

    def binomial(self, n: Operand, p: Operand, size: _Size = None) -> Array:
        """The number of successes in n trials."""
        return self._draw("random.binomial", n, p, size)

    def geometric(self, p: Operand, size: _Size = None) -> Array:
        """The number of trials up to and including the first success."""
        return self._draw("random.geometric", p, size)

    def negative_binomial(self, n: Operand, p: Operand, size: _Size = None) -> Array:
        """The number of failures before the nth success."""
        return self._draw("random.negative_binomial", n, p, size)

    def poisson(self, lam: Operand = 1.0, size: _Size = None) -> Array:
        """Counts of the Poisson distribution."""
        return self._draw("random.poisson", lam, size)

    def dirichlet(self, alpha: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Shares that add up to 1, along a new last axis."""
        return self._draw("random.dirichlet", alpha, size, dtype)

    def multinomial(self, n: Operand, pvals: Operand, size: _Size = None) -> Array:
        """How often each outcome comes in n trials, along the last axis. It waits to check the probabilities."""
        return self._draw("random.multinomial", n, pvals, size)

    def multivariate_normal(self, mean: Operand, cov: Operand, size: _Size = None, dtype: _Type = None) -> Array:
        """Correlated normal vectors. It waits to check the covariance, and factors a singular one on the host."""
        return self._draw("random.multivariate_normal", mean, cov, size, dtype)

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


class _Shared(Generator):
    """The stream behind the module's functions. It is seeded at its first draw, which may open the default device."""

    def __init__(self) -> None:
        self._is_seeded = False

    def _draw(self, name: str, *arguments: Any) -> Array:
        if not self._is_seeded:
            self.seed()
        return super()._draw(name, *arguments)

    def __reduce__(self) -> str:
        return "_shared"

    def seed(self, seed: int | Sequence[int] | None = None) -> None:
        """Starts the stream of the module's functions again, as that of default_rng(seed)."""
        super().__init__(seed)
        self._is_seeded = True

    def rand(self, *shape: int) -> Array:
        """random() of that shape."""
        return self.random(shape)

    def randn(self, *shape: int) -> Array:
        """standard_normal() of that shape."""
        return self.standard_normal(shape)

    def randint(self, low: int, high: int | None = None, size: _Size = None, dtype: DTypeLike = "int64") -> Array:
        """integers(), without the end."""
        return self.integers(low, high, size, dtype)


_shared = _Shared()
beta = _shared.beta
binomial = _shared.binomial
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
laplace = _shared.laplace
lognormal = _shared.lognormal
multinomial = _shared.multinomial
multivariate_normal = _shared.multivariate_normal
negative_binomial = _shared.negative_binomial
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = random_sample = ranf = sample = _shared.random
seed = _shared.seed
shuffle = _shared.shuffle
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
uniform = _shared.uniform
weibull = _shared.weibull
