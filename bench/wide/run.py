"""Races everyday calls and whole programs on Treadle's devices beside its peers, and checks each result against NumPy.

python bench/wide/run.py --devices cuda,webgpu --peers cupy,jax --save all.json
python bench/wide/run.py --devices cuda --peers cupy,jax --reuse all.json --only 'median|sort'

First calls run side by side, in several processes for each library. Warm calls are then timed one at a time. A cell is
the warm median in ms, with the first call in brackets, and a speedup is the best peer's time over the device's.
"""

import argparse
import json
import os
import re
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import algebra
import calls
import numpy as np
import programs
import science
from worker import ROWS, SLOW_SECONDS, Worker

Cells = dict[str, dict[str, Any]]  # By runner: "first" and "time" in seconds, or "error".
SUITES = {
    "rows of linear algebra": algebra.PROGRAMS,
    "calls": calls.PROGRAMS,
    "programs": programs.PROGRAMS,
    "science": science.PROGRAMS,
}
TOLERANCES = {"float16": 2e-2, "float32": 1e-3, "complex64": 1e-3, "float64": 1e-6, "complex128": 1e-6}


def agrees(sample: list[Any], expected: list[Any]) -> bool:
    """Integers must be equal, and floats close in the 2-norm."""
    if [shape for shape, _ in sample] != [shape for shape, _ in expected]:
        return False
    for (_, got), (_, wanted) in zip(sample, expected, strict=True):
        allowed = TOLERANCES.get(wanted.dtype.name, 0) * np.linalg.norm(wanted.astype(complex))
        if not np.linalg.norm(got.astype(complex) - wanted) <= allowed:
            return False
    return True


def first_calls(table: dict[str, Cells], runners: list[str], options: argparse.Namespace) -> dict[Any, Worker]:
    """Gives the worker that has warmed up each row and runner."""
    warmed = {}

    def drain(runner: str, names: Iterator[str]) -> None:
        worker = Worker(runner, options.shrink, options.limit)
        for name in names:
            table[name][runner] = worker.ask("first", name)
            warmed[name, runner] = worker

    # From the end, so that the whole programs, which take longest, start first.
    queues = {runner: iter([name for name in reversed(table) if runner not in table[name]]) for runner in runners}
    each = min(len(table), max(1, options.processes // len(runners)))
    with ThreadPoolExecutor(each * len(runners)) as pool:
        list(pool.map(drain, runners * each, [queues[runner] for runner in runners * each]))
    return warmed


def check(cells: Cells, devices: list[str]) -> None:
    samples = {runner: cell.pop("sample") for runner, cell in cells.items() if "sample" in cell}
    for device in samples.keys() & devices:
        if "numpy" not in samples or not agrees(samples[device], samples["numpy"]):
            cells[device]["error"] = "WRONG" if "numpy" in samples else "unchecked"


def speedup(cells: Cells, device: str, peers: list[str]) -> float | None:
    times = [cells[peer]["time"] for peer in peers if "time" in cells[peer]]
    return min(times) / cells[device]["time"] if times and "time" in cells[device] else None


def line(name: str, cells: Cells, devices: list[str], peers: list[str]) -> str:
    parts = [f"{name:22}"]
    for runner in dict.fromkeys(["numpy", *peers, *devices]):
        cell = cells[runner]
        text = cell.get("error") or f"{1e3 * cell.get('time', np.nan):8.3f} ({cell['first']:.2f} s)"
        ratio = speedup(cells, runner, peers) if runner in devices else None
        parts.append(f"{runner} {text}" + (f" {ratio:5.2f}x" if ratio else ""))
    return " | ".join(parts)


def summarize(table: dict[str, Cells], device: str, peers: list[str]) -> None:
    for title, suite in SUITES.items():
        ratios = {name: ratio for name in table if name in suite and (ratio := speedup(table[name], device, peers))}
        if ratios:
            worst = ", ".join(f"{name} {ratios[name]:.2f}" for name in sorted(ratios, key=ratios.__getitem__)[:12])
            mean = statistics.geometric_mean(ratios.values())
            print(f"{device}, {len(ratios)} {title}: geometric mean {mean:.2f}; worst: {worst}")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cpu", help="Treadle's devices")
    parser.add_argument("--peers", default="numpy", help="any of numpy, cupy and jax")
    parser.add_argument("--only", default="", help="an expression that is searched for in the rows' names")
    parser.add_argument("--suite", choices=SUITES, help="runs only its rows")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sizes")
    parser.add_argument("--save", type=Path, help="writes all times to this JSON file")
    parser.add_argument("--reuse", type=Path, help="takes the peers' times from a file saved with the same --shrink")
    parser.add_argument("--check-only", action="store_true", help="makes only the first calls")
    parser.add_argument("--processes", type=int, default=os.cpu_count(), help="for the first calls")
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a row is given up")
    return parser.parse_args()


def main() -> None:
    options = parse()
    devices, peers = options.devices.split(","), options.peers.split(",")
    saved = json.loads(options.reuse.read_text()) if options.reuse else {}
    table: dict[str, Cells] = {name: {} for name in SUITES.get(options.suite, ROWS) if re.search(options.only, name)}
    if not table:
        raise SystemExit(f"No row matches {options.only!r}. The rows are: {', '.join(ROWS)}")
    # NumPy runs in any case, for its results.
    others = [peer for peer in peers if peer != "numpy"]
    for name, cells in table.items():
        cells |= {peer: cell for peer, cell in saved.get(name, {}).items() if peer in others}
    missing = [peer for peer in others if any(peer not in cells for cells in table.values())]
    runners = ["numpy", *missing, *devices]
    warmed = first_calls(table, runners, options)
    for cells in table.values():
        check(cells, devices)
    for name, cells in table.items():
        if "numpy" in saved.get(name, {}):
            cells["numpy"] = saved[name]["numpy"]
        for runner, cell in cells.items():
            if "error" in cell or "time" in cell or options.check_only:
                continue
            once = runner == "numpy" and ("numpy" not in peers or cell["first"] > 10 * SLOW_SECONDS)
            cell |= {"time": cell["first"]} if once else warmed[name, runner].ask("warm", name)
        print(line(name, cells, devices, peers), flush=True)
        if options.save:
            options.save.write_text(json.dumps(table))
    for device in devices:
        summarize(table, device, peers)
    if failed := [f"{name} on {device}" for name in table for device in devices if "error" in table[name][device]]:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
