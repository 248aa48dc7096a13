"""Times matrix products and solves on Treadle's devices and on one peer, and checks each result.

python bench/python/linalg_race.py --devices cuda,webgpu --peer torch
"""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import contenders
import numpy as np

import treadle as td


class Workload(NamedTuple):
    dtype: str
    uses_vendor: bool
    solves: bool = False


WORKLOADS = {
    "own_f32": Workload("float32", False),
    "own_f16": Workload("float16", False),
    "matmul_f32": Workload("float32", True),
    "matmul_f16": Workload("float16", True),
    "solve": Workload("float32", True, solves=True),
}


def program(workload: Workload, xp: Any, a: Any, b: Any) -> Callable[[], Any]:
    return (lambda: xp.linalg.solve(a, b)) if workload.solves else lambda: a @ b


def repeated(work: Callable[[], Any], calls: int, wait: Callable[[], Any]) -> Callable[[], Any]:
    def run() -> Any:
        for _ in range(calls - 1):
            work()
        return work()

    return contenders.waited(run, wait)


def treadle(workload: Workload, a: Any, b: Any, calls: int, device: str) -> contenders.Contender:
    td.set_vendor_libraries(workload.uses_vendor)
    record = program(workload, td, td.asarray(a, device=device), td.asarray(b, device=device))

    def start() -> Any:
        result = record()
        td.eval(result)
        return result

    return contenders.Contender(repeated(start, calls, td.synchronize))


def peer(workload: Workload, a: Any, b: Any, calls: int, name: str) -> contenders.Contender:
    if name == "numpy":
        return contenders.Contender(repeated(program(workload, np, a, b), calls, lambda: None))
    import torch as th  # type: ignore[import-not-found, unused-ignore]

    work = program(workload, th, th.from_numpy(a).cuda(), th.from_numpy(b).cuda())
    return contenders.Contender(repeated(work, calls, th.cuda.synchronize), lambda result: result.cpu().numpy())


def error_of(workload: Workload, a: Any, b: Any, result: Any) -> float:
    """In epsilons: a solution's backward error, or how far a product is off on a random vector."""
    a, b, result = (x.astype(np.float64) for x in (a, b, result))
    if workload.solves:
        error = np.linalg.norm(a @ result - b) / np.linalg.norm(a) / np.linalg.norm(result)
    else:
        probe = np.random.default_rng(1).standard_normal(len(b))
        error = np.linalg.norm(result @ probe - a @ (b @ probe)) / np.linalg.norm(result @ probe)
    return float(error / np.finfo(workload.dtype).eps)


def race(name: str, options: argparse.Namespace) -> None:
    workload = WORKLOADS[name]
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, options.side, options.side)).astype(workload.dtype)
    b = b[0] if workload.solves else b
    calls = 1 if workload.solves else options.calls
    peer_seconds = None
    for who in [options.peer, *options.devices.split(",")]:
        contender = (peer if who == options.peer else treadle)(workload, a, b, calls, who)
        error = error_of(workload, a, b, contender.to_host(contender.run()))
        if not error <= 64:
            raise SystemExit(f"{name}: {who} is off by {error:.1e} epsilons")
        seconds = contenders.median_seconds(contender.run, 3, 0.15) / calls
        peer_seconds = peer_seconds or seconds
        print(f"{name:12}{who:10}{1e3 * seconds:9.3f} ms {peer_seconds / seconds:6.2f}x error {error:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--peer", choices=["numpy", "torch"], default="numpy")
    parser.add_argument("--only", default="own_f32,matmul_f32,solve", help=f"of {', '.join(WORKLOADS)}")
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--calls", type=int, default=1, help="products between waits")
    options = parser.parse_args()
    for name in options.only.split(","):
        race(name, options)


if __name__ == "__main__":
    main()
