"""The kernels of examples/kernels against the same algorithms in Numba: on CUDA, or on the CPU with `parallel=True`.

With `--cpu-time`, run it under `taskset -c 0`. It then compares one core with one core, whatever else the machine does.
"""

import argparse
import functools
import runpy
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numba_kernels
import numpy as np
from sort_race import milliseconds

import treadle as td


class Row(NamedTuple):
    """The kernel writes its first argument."""

    name: str
    kernel: Any
    count: Any
    arguments: list[Any]


def example(file: str, name: str) -> Any:
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "kernels" / f"{file}.py"))[name]


def uniform(*shape: int) -> Any:
    return np.random.default_rng(shape).random(shape, np.float32)


def box_tree(leaves: int) -> list[Any]:
    """Small boxes in a cube, split at the median of each axis in turn: the nodes' two corners, and their children."""
    points = uniform(leaves, 3)
    for level in range(leaves.bit_length() - 1):
        groups = points.reshape(1 << level, -1, 3)
        points = np.take_along_axis(groups, groups[..., level % 3, None].argsort(1), 1).reshape(-1, 3)
    levels = [points.reshape(1 << level, -1, 3) for level in range(leaves.bit_length())]
    nodes = np.arange(2 * leaves - 1, dtype=np.int32)[:, None]
    children = np.where(nodes < leaves - 1, 2 * nodes + np.array([1, 2], np.int32), -1)
    return [
        np.concatenate([one.min(1) for one in levels]),
        np.concatenate([one.max(1) for one in levels]) + 0.01,
        children,
    ]


def filled_grid(points: Any, radius: Any) -> list[Any]:
    heads, links = td.full(len(points), -1, td.int32), td.zeros(len(points), td.int32)
    example("spatial_hash", "insert")[len(points)](heads, links, td.asarray(points), radius)
    return [np.asarray(heads), np.asarray(links), points, radius]


def rows(scale: int) -> Iterator[Row]:
    """The work of each grows with the square of `scale`."""
    side, many = 512 * scale, (1 << 15) * scale**2
    yield Row("mandelbrot", example("mandelbrot", "mandelbrot"), (side, side), [np.zeros((side, side), np.int32), 256])
    bodies = 4096 * scale
    arguments = [np.zeros((bodies, 3), np.float32), uniform(bodies, 4), np.float32(0.01)]
    yield Row("nbody", example("nbody", "accelerations"), bodies, arguments)
    rays = uniform(2, many, 3) - np.float32(0.25)
    yield Row("bvh", example("bvh", "count_hits"), many, [np.zeros(many, np.int32), *rays, *box_tree(1 << 16)])
    grid = filled_grid(uniform(many, 3), np.float32((2 / many) ** (1 / 3)))
    yield Row("spatial_hash", example("spatial_hash", "count_neighbours"), many, [np.zeros(many, np.int32), *grid])
    # Rows of a power of two would all fall in one set of a CPU's cache.
    many += 3 * numba_kernels.TILE
    bands = uniform(4, 64, many) + np.array([0, 0, 3, 0], np.float32)[:, None, None]
    yield Row("tridiagonal", example("tridiagonal", "solve_columns"), many, list(bands))


def race(row: Row, device: str, clock: Callable[[], float]) -> tuple[float, float]:
    """Numba's time and ours, once their first results agree."""
    own = [td.array(one, device=device) if isinstance(one, np.ndarray) else one for one in row.arguments]

    def ours() -> None:
        row.kernel[row.count](*own)
        td.synchronize()

    peer, read = numba_kernels.prepared(row.name, row.count, row.arguments, on_gpu=device != "cpu")
    ours()
    peer()
    # Numba fuses multiplications and additions, which moves a few points across a boundary.
    assert np.isclose(np.asarray(own[0]), read(), rtol=1e-3, atol=1e-3).mean() > 0.99
    return milliseconds(peer, clock), milliseconds(ours, clock)


def launch_microseconds(device: str) -> float:
    """What the host spends on a launch of a kernel that is compiled already."""

    @td.kernel
    def axpy(y: Any, x: Any, a: float) -> None:
        i = td.lang.global_index()
        y[i] += a * x[i]

    def launches(y: Any, x: Any) -> None:
        for _ in range(100):
            axpy[32](y, x, 2.0)
        td.synchronize()

    return 10 * milliseconds(
        functools.partial(launches, td.zeros(32, device=device), td.asarray([1.0] * 32, device=device)),
        time.thread_time,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cpu-time", action="store_true")
    options = parser.parse_args()
    for row in rows(1 if options.device == "cpu" else 8):
        peer, ours = race(row, options.device, time.process_time if options.cpu_time else time.perf_counter)
        print(f"{row.name:14} Numba {peer:9.3f} ms  Treadle {ours:9.3f} ms  {peer / ours:5.2f}", flush=True)
    print(f"A cached launch takes {launch_microseconds(options.device):.1f} us")


if __name__ == "__main__":
    main()
