"""Runs rows with one library, in a process of its own, so that libraries compile side by side and a hang is survived."""

import functools
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import algebra
import calls
import numpy as np
import programs
import science

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))

ROWS = calls.PROGRAMS | programs.PROGRAMS | science.PROGRAMS | algebra.PROGRAMS
# Items of each result that are compared. The stride between them is odd, so that it visits every lane.
SAMPLE = 50_000
# A call that takes this long is timed once, after its warm-up.
SLOW_SECONDS = 0.1
# One this brief is warmed up for half a second, since a library may compile it only once it has become hot.
BRIEF_SECONDS = 1e-3


class Library(NamedTuple):
    xp: Any
    upload: Callable[[Any], Any]
    wait: Callable[[Any], Any]
    download: Callable[[Any], Any] = np.asarray
    jit: Callable[[Any], Any] | None = None


def open_library(runner: str) -> Library:
    if runner == "numpy":
        return Library(np, np.array, lambda _: None)
    if runner == "cupy":
        import cupy

        return Library(cupy, cupy.array, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy)
    if runner == "jax":
        os.environ |= {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "JAX_ENABLE_X64": "1"}
        import jax

        return Library(jax.numpy, jax.numpy.array, jax.block_until_ready, jit=jax.jit)
    os.environ["TREADLE_DEVICE"] = runner.removesuffix("+compile")
    import treadle as td

    def wait(arrays: Any) -> None:
        td.eval(*arrays)
        td.synchronize()

    return Library(td, td.array, wait, jit=vars(td)["compile"] if runner.endswith("+compile") else None)


class Session:
    """Keeps inputs on the host between a row's two visits, since those of all rows would not fit on a GPU."""

    def __init__(self, runner: str, shrink: int) -> None:
        self.library, self.shrink = open_library(runner), shrink
        self.prepared: dict[str, tuple[Callable[..., Any], list[Any]]] = {}
        self.library.wait([self.library.upload(np.zeros(1))])

    def bound(self, name: str) -> Callable[[], Any]:
        library, row = self.library, ROWS[name]
        if name not in self.prepared:
            program = functools.partial(row.program, library.xp)
            inputs = row.inputs(np.random.default_rng(1), self.shrink)
            self.prepared[name] = library.jit(program) if library.jit and row.jit else program, inputs
        function, inputs = self.prepared[name]
        arrays = [library.upload(array) for array in inputs]
        library.wait(arrays)
        if row.assemble:
            arrays = row.assemble(library.xp, *arrays)

        def run() -> Any:
            made = function(*arrays)
            results = made if isinstance(made, tuple) else (made,)
            library.wait(results)
            return results

        return run

    def first(self, name: str) -> dict[str, Any]:
        run, begin = self.bound(name), time.perf_counter()
        results = run()
        seconds = time.perf_counter() - begin
        on_host = [ROWS[name].summary(self.library.download(result)) for result in results]
        return {"first": seconds, "sample": [(x.shape, x.ravel()[:: x.size // SAMPLE | 1].copy()) for x in on_host]}

    def warm(self, name: str) -> dict[str, Any]:
        from contenders import median_seconds

        run = self.bound(name)
        seconds = median_seconds(run, 1, 0)
        if seconds < BRIEF_SECONDS:
            median_seconds(run, 1, 0.5)
        elif seconds > SLOW_SECONDS:
            # A library may compile once more, when it sees that a call repeats.
            seconds = min(seconds, median_seconds(run, 1, 0))
        return {"time": seconds if seconds > SLOW_SECONDS else median_seconds(run, 3, 0.015)}


def serve(runner: str, shrink: int, parent: Connection) -> None:
    session = functools.cache(lambda: Session(runner, shrink))
    while True:
        try:
            visit, name = parent.recv()
        except EOFError:
            return
        try:
            parent.send(getattr(session(), visit)(name))
        except Exception as error:  # noqa: BLE001 - a library's failure is that row's result.
            parent.send({"error": f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"})


class Worker:
    def __init__(self, runner: str, shrink: int, limit: float) -> None:
        self.runner, self.shrink, self.limit = runner, shrink, limit
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.runner, self.shrink, theirs), daemon=True)
        self.process.start()

    def ask(self, visit: str, name: str) -> dict[str, Any]:
        """Calls that method of the process's Session. A process that hangs or dies is replaced."""
        problem = f"no answer in {self.limit:g} s"
        try:
            self.pipe.send((visit, name))
            if self.pipe.poll(self.limit):
                return dict(self.pipe.recv())
        except (EOFError, OSError):
            problem = "the process died"
        self.process.kill()
        self.start()
        return {"error": problem}
