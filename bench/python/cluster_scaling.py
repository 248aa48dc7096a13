"""Times compute-bound chunks on one single-threaded Dask worker and on two, each with one core of this machine.

python bench/python/cluster_scaling.py
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import treadle as td
import treadle.dask

EXPRESSIONS = [r"\b\w{12,}\b", r"(?m)^[a-m]+ [n-z]+ [a-m]{9}", r"\b(?:[a-f]+ ){4}"]


def iterated(x: Any) -> Any:
    for _ in range(8):
        x = np.sin(x) * np.exp(-x / 10) + 1
    return x


def programs(path: Path, chunk: int, chunks: int) -> dict[str, Callable[[], Any]]:
    """Each gives a little, to compare between clusters."""
    x = td.dask.asarray(da.random.default_rng(0).random(chunks * chunk // 4, dtype=np.float32, chunks=chunk // 4))
    x = x.persist()
    wait(x)
    return {
        "elementwise": lambda: float(iterated(x).mean().compute()),
        "entropy": lambda: float(td.dask.sliding_entropy(path, 256, chunk_bytes=chunk).mean().compute()),
        "search": lambda: int(td.dask.search(path, EXPRESSIONS, True, max_hits=99, chunk_bytes=chunk).compute().total),
    }


def measure(workers: int, path: Path, chunk: int, chunks: int) -> dict[str, tuple[float, Any]]:
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        # A worker that is alone still gets only its share, which is one core.
        client.register_plugin(td.dask.Devices(*["cpu"] * len(os.sched_getaffinity(0))))
        measured = {}
        for name, program in programs(path, chunk, chunks).items():
            result, seconds = program(), []
            for _ in range(3):
                # Dask would give a result that it still holds without computing it again.
                while sum(map(bool, client.who_has().values())) > chunks:
                    time.sleep(0.05)
                start = time.perf_counter()
                program()
                seconds.append(time.perf_counter() - start)
            measured[name] = statistics.median(seconds), result
        return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunk-mib", type=int, default=32)
    parser.add_argument("--chunks", type=int, default=8)
    arguments = parser.parse_args()
    chunk = arguments.chunk_mib << 20
    letters = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz     \n", np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text")
        letters[np.random.default_rng(0).integers(0, 32, arguments.chunks * chunk, np.uint8)].tofile(path)
        one, two = (measure(workers, path, chunk, arguments.chunks) for workers in (1, 2))
    for name, (seconds, result) in one.items():
        np.testing.assert_allclose(two[name][1], result, rtol=1e-6)
        print(f"{name:12}one worker {seconds:6.2f} s, two {two[name][0]:6.2f} s: {seconds / two[name][0]:4.2f} times")


if __name__ == "__main__":
    main()
