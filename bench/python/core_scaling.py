"""Compute-bound work on all the CPU's cores against the same on one. Each count of cores gets a process of its own."""

import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sort_race import milliseconds

import treadle as td


def workloads() -> dict[str, Callable[[], Any]]:
    def example(file: str, name: str) -> Any:
        return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "kernels" / f"{file}.py"))[name]

    def uniform(dtype: Any, *shape: int) -> Any:
        return td.asarray(np.random.default_rng(0).random(shape, dtype), device="cpu")

    mandelbrot, accelerations = example("mandelbrot", "mandelbrot"), example("nbody", "accelerations")
    counts = td.zeros((1024, 1024), td.int32, device="cpu")
    pulls, bodies, angles = uniform(np.float32, 16_384, 3), uniform(np.float32, 16_384, 4), uniform(np.float64, 1 << 22)
    return {
        "mandelbrot": lambda: mandelbrot[1024, 1024](counts, 256),
        "nbody": lambda: accelerations[16_384](pulls, bodies, np.float32(0.01)),
        "sum of f64 sines of exponentials": lambda: td.eval(td.sin(td.exp(angles)).sum()),
    }


def measure() -> dict[str, float]:
    def warm(work: Callable[[], Any]) -> float:
        def run() -> None:
            work()
            td.synchronize()

        run()
        return milliseconds(run, time.perf_counter)

    return {name: warm(work) for name, work in workloads().items()}


def measure_on(cores: list[int]) -> Any:
    command = ["taskset", "-c", ",".join(map(str, cores)), sys.executable, __file__, "--here"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    if "--here" in sys.argv:
        print(json.dumps(measure()))
        return
    cores = sorted(os.sched_getaffinity(0))
    every, one = measure_on(cores), measure_on(cores[:1])
    for name, alone in one.items():
        print(
            f"{name:34} one core {alone:8.2f} ms  {len(cores)} cores {every[name]:8.2f} ms  {alone / every[name]:5.2f}"
        )


if __name__ == "__main__":
    main()
