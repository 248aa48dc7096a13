"""Times whole array programs on Treadle's devices and on its peers, and checks each result.

python bench/python/race.py --devices cuda,webgpu --peers cupy,torch,torch.compile,jax
"""

import argparse
import os
import time
from typing import Any

import contenders
import numpy as np
from workloads import WORKLOADS, Workload, monte_carlo

import treadle as td

# The closed form of monte_carlo's option.
OPTION_PRICE = 10.552


def expected_result(workload: Workload, data: Any, peers: list[str]) -> Any:
    if workload.program is monte_carlo:
        return np.float64(OPTION_PRICE)
    peer = contenders.cupy if "cupy" in peers else contenders.numpy
    contender = peer(workload.program, data.astype(np.float64))
    return contender.to_host(contender.run())


def error_of(result: Any, expected: Any) -> float:
    if result.shape != expected.shape:
        return np.inf
    # A prime stride samples every lane and tile, at a small part of the cost.
    got, wanted = result.ravel()[::-61], expected.ravel()[::-61]
    return float(np.max(np.abs(got - wanted)) / np.max(np.abs(wanted)))


def time_treadle(workload: Workload, data: Any, expected: Any, device: str) -> tuple[float, str]:
    td.synchronize()
    before = td.counters()["bytes_in_use"]
    contender = contenders.treadle(workload.program, data, device)
    td.reset_peak_bytes()
    begin = time.perf_counter()
    result = contender.run()
    first = time.perf_counter() - begin
    peak = (td.counters()["peak_bytes"] - before) / data.nbytes
    error = error_of(np.asarray(result), expected)
    if not error <= workload.tolerance:
        raise SystemExit(f"{device} is off by {error:.1e}")
    del result
    seconds = contenders.median_seconds(contender.run)
    return seconds, f"first call {first:.2f} s, peak {peak:.3f} inputs, error {error:.0e}"


def race(name: str, items: int, devices: list[str], peers: list[str]) -> None:
    workload = WORKLOADS[name]
    data = workload.data(items)
    expected = expected_result(workload, data, peers)
    best = np.inf
    for peer in peers:
        try:
            contender = contenders.PEERS[peer](workload.program, data)
            error = error_of(contender.to_host(contender.run()), expected)
        except IndexError:
            print(f"{name:13}{peer:14}refused")
            continue
        seconds = contenders.median_seconds(contender.run, 3, 0.1)
        best = min(best, seconds)
        print(f"{name:13}{peer:14}{1e3 * seconds:9.3f} ms         error {error:.0e}", flush=True)
    for device in devices:
        seconds, notes = time_treadle(workload, data, expected, device)
        print(f"{name:13}{device:14}{1e3 * seconds:9.3f} ms {best / seconds:6.2f}x {notes}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--peers", default="numpy")
    parser.add_argument("--only", default=",".join(WORKLOADS))
    parser.add_argument("--log2-items", type=int, default=28)
    options = parser.parse_args()
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    for name in options.only.split(","):
        race(name, 1 << options.log2_items, options.devices.split(","), [p for p in options.peers.split(",") if p])


if __name__ == "__main__":
    main()
