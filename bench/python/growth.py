"""Times work at its usual size and at ten times that, and gives how much its time and its peak memory grew.

    growth.py --device cuda

Each time is the first call at its size, after one with an item fewer has compiled the kernels. It includes recording,
and compiling the patterns.
"""

import argparse
import random
import string
import time
from collections.abc import Callable

import treadle as td

Work = Callable[[], object]


def items(size: int, device: str) -> Work:
    x = td.random.default_rng(0, device=device).random(size, td.float32)
    td.eval(x)
    return lambda: float(td.cumsum(td.sort(x[x > 0.5]))[-1])


def additions(length: int, device: str) -> Work:
    def work() -> object:
        total = td.zeros(16, device=device)
        for step in range(length):
            total = total + step
        return total.tolist()

    return work


def searches(count: int, device: str, ending: str) -> Work:
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=8)) + ending for _ in range(count)]
    text = td.astype(td.random.default_rng(0, device=device).integers(97, 123, 1 << 24), td.uint8)
    td.eval(text)
    return lambda: td.bytes.search(text, words, regex=bool(ending))


WORKS: dict[str, tuple[Callable[[int, str], Work], int]] = {
    "items masked, sorted and scanned": (items, 1 << 24),
    "additions in a chain": (additions, 100_000),
    "literals": (lambda count, device: searches(count, device, ""), 10_000),
    "regular expressions": (lambda count, device: searches(count, device, r"\d{2,9}"), 500),
}


def measured(work: Work) -> tuple[float, int]:
    td.synchronize()
    td.reset_peak_bytes()
    begin = time.perf_counter()
    work()
    return time.perf_counter() - begin, td.counters()["peak_bytes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda")
    device = parser.parse_args().device
    for name, (prepare, size) in WORKS.items():
        for k in 1, 10:
            prepare(size * k - 1, device)()
        (seconds, peak), (more_seconds, more_peak) = (measured(prepare(size * k, device)) for k in (1, 10))
        print(
            f"{size:,} {name}: {seconds:.3f} s and {peak / 2**20:.1f} MiB;"
            f" {more_seconds / seconds:.1f} and {more_peak / peak:.1f} times those at ten times as many"
        )


if __name__ == "__main__":
    main()
