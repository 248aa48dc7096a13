"""Each library's way to hold an input, run a program on it and wait."""

import functools
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import workloads

import treadle as td

Program = Callable[..., Any]


class Contender(NamedTuple):
    run: Callable[[], Any]  # Waits for its result.
    to_host: Callable[[Any], Any] = np.asarray


def median_seconds(run: Callable[[], Any], least_runs: int = 5, seconds: float = 0.3) -> float:
    """After as long a warm-up."""
    for _ in range(2):
        times: list[float] = []
        while len(times) < least_runs or sum(times) < seconds:
            begin = time.perf_counter()
            run()
            times.append(time.perf_counter() - begin)
    return statistics.median(times)


def bound(program: Program, xp: Any, x: Any, normal: Callable[[], Any]) -> Callable[[], Any]:
    return functools.partial(program, xp, x, normal) if program is workloads.monte_carlo else lambda: program(xp, x)


def treadle(program: Program, data: Any, device: str) -> Contender:
    x = td.asarray(data, device=device)
    rng = td.random.default_rng(1, device=device)
    record = bound(program, td, x, lambda: rng.standard_normal(data.shape, td.float32))

    def run() -> Any:
        result = record()
        td.eval(result)
        td.synchronize()
        return result

    return Contender(run)


def numpy(program: Program, data: Any) -> Contender:
    rng = np.random.default_rng(1)
    return Contender(bound(program, np, data, lambda: rng.standard_normal(data.shape, np.float32)))


def waited(work: Callable[[], Any], wait: Callable[[], Any]) -> Callable[[], Any]:
    def run() -> Any:
        result = work()
        wait()
        return result

    return run


def cupy(program: Program, data: Any) -> Contender:
    import cupy as cp

    rng = cp.random.default_rng(1)
    work = bound(program, cp, cp.asarray(data), lambda: rng.standard_normal(data.shape, cp.float32))
    return Contender(waited(work, cp.cuda.Device().synchronize), cp.asnumpy)


def torch(program: Program, data: Any, compiled: bool = False) -> Contender:
    import torch as th

    x = th.from_numpy(data).cuda()
    if not compiled:
        work = bound(program, th, x, lambda: th.randn_like(x))
    elif program is workloads.monte_carlo:
        step = th.compile(lambda prices: workloads.monte_carlo_step(th, prices, th.randn_like(prices)))

        def work() -> Any:
            return workloads.payoff(th, functools.reduce(lambda prices, _: step(prices), range(workloads.STEPS), x))
    else:
        work = functools.partial(th.compile(functools.partial(program, th)), x)
    return Contender(waited(work, th.cuda.synchronize), lambda result: result.cpu().numpy())


def jax(program: Program, data: Any) -> Contender:
    import jax as jx
    import jax.numpy as jnp

    def paths(prices: Any) -> Any:
        def step(k: Any, now: Any) -> Any:
            return workloads.monte_carlo_step(jnp, now, jx.random.normal(jx.random.fold_in(key, k), now.shape))

        key = jx.random.key(1)
        return workloads.payoff(jnp, jx.lax.fori_loop(0, workloads.STEPS, step, prices))

    x = jnp.asarray(data)
    compiled = jx.jit(paths if program is workloads.monte_carlo else functools.partial(program, jnp))
    return Contender(lambda: compiled(x).block_until_ready())


PEERS: dict[str, Callable[[Program, Any], Contender]] = {
    "numpy": numpy,
    "cupy": cupy,
    "torch": torch,
    "torch.compile": functools.partial(torch, compiled=True),
    "jax": jax,
}
