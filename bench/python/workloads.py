"""Array programs, each written once for every library, as a user would write it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

STEPS = 256
FRAME = (2160, 3840)


def chain(xp: Any, x: Any) -> Any:
    y = xp.sin(x) * xp.exp(-x / 10)
    y = y * xp.cos(x / 4) + 0.25 * y**2
    return xp.tanh(y) + 0.1 * y


def normalize(xp: Any, x: Any) -> Any:
    mu = xp.mean(x, axis=(1, 2), keepdims=True)
    sigma = xp.sqrt(xp.mean((x - mu) ** 2, axis=(1, 2), keepdims=True) + 1e-6)
    return xp.clip((x - mu) / sigma * 1.0123 - 0.02, 0, None) ** 1.8


def nan_variance(xp: Any, x: Any) -> Any:
    return xp.nanmean((x - xp.nanmean(x)) ** 2)


def map_scan(xp: Any, x: Any) -> Any:
    return xp.cumsum(xp.where(xp.isnan(x), 0, x) * 2, 0) * 0.5


def filter_scan(xp: Any, x: Any) -> Any:
    return xp.cumsum(xp.sqrt(x[x > 0.5]), 0)


def masked_sum(xp: Any, x: Any) -> Any:
    return xp.sum(x[x > 0.5] ** 2)


def monte_carlo_step(xp: Any, prices: Any, normal: Any) -> Any:
    return prices * xp.exp(0.03 / 252 + 0.2 / math.sqrt(252) * normal)


def payoff(xp: Any, prices: Any) -> Any:
    return xp.mean(xp.clip(prices - 100, 0, None)) * math.exp(-0.05 * STEPS / 252)


def monte_carlo(xp: Any, prices: Any, normal: Callable[[], Any]) -> Any:
    for _ in range(STEPS):
        prices = monte_carlo_step(xp, prices, normal())
    return payoff(xp, prices)


def uniform(items: int) -> Any:
    return np.random.default_rng(1).random(items, dtype=np.float32)


def with_gaps(items: int) -> Any:
    x = uniform(items)
    x[np.random.default_rng(2).integers(0, items, items // 100)] = np.nan
    return x


def frames(items: int) -> Any:
    count = max(items >> 23, 1)
    return uniform(count * math.prod(FRAME)).reshape(count, *FRAME)


def starting_prices(items: int) -> Any:
    return np.full(items * 5_000_000 >> 28, 100, np.float32)


class Workload(NamedTuple):
    program: Callable[..., Any]
    # The input, for the size at which a vector has so many items.
    data: Callable[[int], Any]
    # Of a result, relative to the largest that f64 gives.
    tolerance: float = 2e-5


WORKLOADS = {
    "chain": Workload(chain, uniform),
    "normalize": Workload(normalize, frames),
    "nan_variance": Workload(nan_variance, with_gaps),
    "map_scan": Workload(map_scan, with_gaps),
    "filter_scan": Workload(filter_scan, uniform),
    "masked_sum": Workload(masked_sum, uniform),
    "monte_carlo": Workload(monte_carlo, starting_prices, 0.02),
}
