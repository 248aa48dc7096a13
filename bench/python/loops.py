"""Times a small stencil's step, rows against a copy, and large transfers.

python bench/python/loops.py --device cuda
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np

import treadle as td

STEPS = 2000


def seconds(work: Callable[[], object], calls: int = 1) -> float:
    """The median of five samples, after one that warms up."""

    def sample() -> float:
        begin = time.perf_counter()
        for _ in range(calls):
            work()
        td.synchronize()
        return (time.perf_counter() - begin) / calls

    return statistics.median([sample() for _ in range(6)][1:])


def relax(u: td.Array, steps: int) -> None:
    for _ in range(steps):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        u[0] = u[1]


def softmax(x: td.Array) -> td.Array:
    powers = td.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def layer_norm(x: td.Array) -> td.Array:
    return (x - x.mean(axis=1, keepdims=True)) / td.sqrt(x.var(axis=1, keepdims=True) + 1e-5)


def time_steps(device: str) -> None:
    u, compiled = td.asarray(np.random.default_rng(1).random((200, 200)), device=device), td.compile(relax)
    print(f"a step, plain: {1e6 * seconds(lambda: relax(u, STEPS)) / STEPS:.1f} µs")
    print(f"a step, with the loop compiled: {1e6 * seconds(lambda: compiled(u, STEPS)) / STEPS:.1f} µs")
    print(f"a step, with each compiled: {1e6 * seconds(lambda: compiled(u, 1), STEPS):.1f} µs")


def time_rows(device: str, length: int) -> None:
    x = td.random.default_rng(1, device=device).random((2**27 // length, length), td.float32)
    td.eval(x)

    def time_of(program: Callable[[td.Array], td.Array]) -> float:
        return seconds(lambda: td.eval(program(x)), 10)

    copy = time_of(lambda items: items + 1)
    print(f"rows of {length}: softmax {copy / time_of(softmax):.2f}, layer norm {copy / time_of(layer_norm):.2f}")


def time_transfers(device: str) -> None:
    on_host = np.ones(2**28, np.float32)
    x = td.asarray(on_host, device=device)
    print(f"upload: {on_host.nbytes / seconds(lambda: td.asarray(on_host, device=device)) / 1e9:.1f} GB/s")
    print(f"download: {on_host.nbytes / seconds(lambda: np.asarray(x)) / 1e9:.1f} GB/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    device = parser.parse_args().device
    time_steps(device)
    for length in 100, 333, 1000, 4096, 10_000, 30_000:
        time_rows(device, length)
    time_transfers(device)


if __name__ == "__main__":
    main()
