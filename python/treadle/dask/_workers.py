"""Gives each worker a device, and a share of its host's cores."""

from __future__ import annotations

import contextlib
import copyreg
import fcntl
import os
import socket
import tempfile
import uuid
from collections.abc import Iterable
from pathlib import Path

from distributed import Worker, WorkerPlugin

import treadle
from treadle import _conversion
from treadle.dask._transport import reduced

__all__ = ["Devices"]


class Devices(WorkerPlugin):
    """A plugin that shares out each host's devices, one to a worker process, and its cores evenly with them.

    A back end's name stands for all of its devices on that host. So Devices("cuda") serves a worker for each GPU, and
    Devices("cpu", "cpu") two with half of the cores each. A worker that replaces a dead one gets what that one had.
    """

    name = "treadle-devices"

    def __init__(self, *names: str) -> None:
        if not names or not all(isinstance(name, str) for name in names):
            raise TypeError(f'Devices: takes the names of devices, as in Devices("cuda:0", "cuda:1"), not {names}')
        self.names = names
        self._cluster = uuid.uuid4().hex

    def setup(self, worker: Worker) -> None:
        """Dask calls this as a worker starts. Raises DeviceError if its device is missing, or all are taken."""
        devices = [device for name in self.names for device in _devices_named(name)]
        with contextlib.ExitStack() as undo:
            place = _claim_place(self._cluster, devices, undo)
            cores = sorted(os.sched_getaffinity(0))
            undo.callback(_run_on, cores)
            first, end = (len(cores) * edge // len(devices) for edge in (place, place + 1))
            _run_on(cores[first : max(end, first + 1)])
            undo.callback(_set_default_device, os.environ.get("TREADLE_DEVICE"))
            _set_default_device(treadle.Device(devices[place]).name)
            undo.callback(setattr, _conversion, "unpickle_to_named_device", True)
            _conversion.unpickle_to_named_device = False
            kinds: list[type[treadle.Array]] = [treadle.Array, *treadle.Scalar.__subclasses__()]
            for kind in kinds:
                undo.callback(copyreg.dispatch_table.pop, kind, None)
                copyreg.pickle(kind, reduced)
            self._undo = undo.pop_all()

    def teardown(self, worker: Worker) -> None:
        """Dask calls this as a worker stops, or the plugin is replaced."""
        # Dask calls it after a setup that failed, too.
        if undo := vars(self).pop("_undo", None):
            undo.close()


def _devices_named(name: str) -> list[str]:
    """A name that matches none is left for opening it to explain."""
    return [device for device in treadle.devices() if device.partition(":")[0] == name] or [name]


def _claim(path: Path, undo: contextlib.ExitStack) -> bool:
    """The system frees a file's lock however its process ends, so workers need not agree on who is alive."""
    while True:
        file = undo.enter_context(path.open("a"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        # The worker that held it may have removed it since it was opened.
        if os.fstat(file.fileno()).st_nlink != 0:
            undo.callback(path.unlink, missing_ok=True)
            return True


def _claim_place(cluster: str, devices: list[str], undo: contextlib.ExitStack) -> int:
    for place in range(len(devices)):
        if _claim(Path(tempfile.gettempdir(), f"treadle-worker-{socket.gethostname()}-{cluster}-{place}"), undo):
            return place
    raise treadle.DeviceError(
        f"Devices: {socket.gethostname()} has more workers than its devices, {', '.join(devices)}; "
        "start fewer, or name a device once for each worker that shares it"
    )


def _run_on(cores: Iterable[int]) -> None:
    """Affinity belongs to each thread, and the worker has some already."""
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


def _set_default_device(name: str | None) -> None:
    if name is None:
        os.environ.pop("TREADLE_DEVICE", None)
    else:
        os.environ["TREADLE_DEVICE"] = name
