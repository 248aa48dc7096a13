"""Times what the array programs do not: axes, the cost of a call, and the choices of "auto".

python bench/python/overheads.py axes|calls|auto --devices cuda,webgpu
"""

import argparse
import functools
import statistics
import timeit
from collections.abc import Callable
from typing import Any

import contenders
import numpy as np
import workloads

import treadle as td


def seconds_of(program: Callable[..., Any], data: Any, device: str, seconds: float = 0.1) -> float:
    return contenders.median_seconds(contenders.treadle(program, data, device).run, seconds=seconds)


def axes(devices: list[str], log2_items: int) -> None:
    """The bytes that each must move, a second, as a share of a copy's."""
    side = 1 << (log2_items // 3)
    data = workloads.uniform(1 << log2_items).reshape(side, side, -1)
    for device in devices:
        x = td.asarray(data, device=device)
        copy = seconds_of(lambda _, own: own + 1, x, device)
        for name, passes in (("sum", 1), ("cumsum", 2)):
            for axis in range(3):
                along = functools.partial(getattr(td, name), axis=axis)
                seconds = seconds_of(lambda _, own, along=along: along(own), x, device)
                wanted = getattr(np, name)(data[:, :, -1] if axis < 2 else data[-1], min(axis, 1), float)
                np.testing.assert_allclose(along(x)[..., -1] if axis < 2 else along(x)[-1], wanted, rtol=1e-4)
                share = copy * passes / 2 / seconds
                print(f"{device:8}{name:7}axis {axis} {1e3 * seconds:8.3f} ms {share:5.2f} of a copy")


def calls(devices: list[str], _: int) -> None:
    def microseconds(work: Callable[[], Any]) -> float:
        return statistics.median(timeit.repeat(work, number=2000, repeat=7)) * 500

    def report(name: str, x: Any, start: Callable[[Any], Any], wait: Callable[[], Any]) -> None:
        started = microseconds(lambda: start(x + x))
        awaited = microseconds(lambda: (start(x + x), wait()))
        print(f"{name:8}x + x: started {started:.1f} us, awaited {awaited:.1f} us")

    data = workloads.uniform(1000)
    for device in devices:
        x = td.asarray(data, device=device)
        forms = {"x + x": lambda x=x: x + x, "x * 2.0": lambda x=x: x * 2.0, "sin(x)": lambda x=x: td.sin(x)}
        print(f"{device:8}recorded:", ", ".join(f"{name} {microseconds(form):.2f} us" for name, form in forms.items()))
        report(device, x, td.eval, td.synchronize)
    if "cuda" in devices:
        import cupy

        report("CuPy", cupy.asarray(data), lambda result: result, cupy.cuda.Device().synchronize)


def auto(devices: list[str], log2_items: int) -> None:
    for items in [10, *(1 << log2 for log2 in range(10, log2_items + 1, 3))]:
        data = workloads.uniform(items)
        for program in (workloads.chain, workloads.masked_sum):
            chosen = seconds_of(program, data, "auto")
            fixed = {device: seconds_of(program, data, device) for device in devices}
            best = min(fixed, key=fixed.__getitem__)
            print(
                f"{items:10} {program.__name__:11}{1e3 * chosen:9.3f} ms, {chosen / fixed[best]:.2f} of {best}'s time"
            )


def main() -> None:
    parts = {part.__name__: part for part in (axes, calls, auto)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--log2-items", type=int, default=28)
    options = parser.parse_args()
    parts[options.part](options.devices.split(","), options.log2_items)


if __name__ == "__main__":
    main()
