"""Sorting and partitioning on the `cpu` device against NumPy.

With `--cpu-time`, run it under `taskset -c 0`. It then compares one core with one core, whatever else the machine does.
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import treadle as td

LINES = [(1 << 10,), (1 << 13,), (1 << 16,), (1 << 20,), (1 << 24,)]
ROWS = [(1 << 18, 8), (50_000, 50), (2_000, 1_000), (200, 10_000)]


def milliseconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    """The best of the calls that fit a third of a second, and of at least three."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.3:
        start = clock()
        work()
        times.append(clock() - start)
    return 1e3 * min(times)


def keys(shape: tuple[int, ...], dtype: str) -> Any:
    generator = np.random.default_rng(0)
    if dtype.startswith("float"):
        return generator.standard_normal(shape).astype(dtype)
    return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def rows() -> Iterator[tuple[str, str, tuple[int, ...]]]:
    for function in ("sort", "argsort", "partition"):
        for dtype in ("int32", "float32", "float64"):
            for shape in LINES + ROWS:
                yield function, dtype, shape


def race(function: str, x: Any, clock: Callable[[], float]) -> tuple[float, float]:
    """NumPy's time and ours, once our result is checked."""
    own = td.asarray(x, device="cpu")
    middle = x.shape[-1] // 2
    arguments = (middle,) if function == "partition" else ()
    result = np.asarray(getattr(td, function)(own, *arguments))
    expected = np.sort(x)
    if function == "argsort":
        result = np.take_along_axis(x, result, -1)
    if function == "partition":
        result = np.concatenate([np.sort(part) for part in np.split(result, [middle, middle + 1], -1)], -1)
    np.testing.assert_array_equal(result, expected)

    def ours() -> None:
        td.eval(getattr(td, function)(own, *arguments))
        td.synchronize()

    return milliseconds(lambda: getattr(np, function)(x, *arguments), clock), milliseconds(ours, clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression that picks rows by name")
    parser.add_argument("--cpu-time", action="store_true")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    for function, dtype, shape in rows():
        name = f"{function} {dtype} {'x'.join(map(str, shape))}"
        if re.search(options.only, name):
            peer, ours = race(function, keys(shape, dtype), clock)
            print(f"{name:30} NumPy {peer:9.4f} ms  Treadle {ours:9.4f} ms  {peer / ours:5.2f}", flush=True)


if __name__ == "__main__":
    main()
