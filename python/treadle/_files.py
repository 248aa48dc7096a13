"""NumPy's .npy and .npz files, and its other readers."""

import os
from collections.abc import Callable
from typing import Any

import numpy

from treadle._conversion import asarray, on_host
from treadle._core import Array, call, call_any
from treadle._naming import named
from treadle._typing import DeviceLike, Operand

__all__ = [
    "frombuffer", "fromfile", "fromiter", "fromstring", "genfromtxt", "load", "loadtxt", "save", "savez",
    "savez_compressed",
]  # fmt: skip


class Archive(numpy.lib.npyio.NpzFile):
    """The arrays of an .npz file, by name. Each is read when it is asked for."""

    def __init__(self, file: str | os.PathLike[str], device: DeviceLike | None) -> None:
        super().__init__(os.fspath(file))  # type: ignore[arg-type]
        self._device = device

    def __getitem__(self, key: str) -> Any:
        return asarray(super().__getitem__(key), device=self._device)


def load(file: str | os.PathLike[str], *, device: DeviceLike | None = None) -> Any:
    """The array in an .npy file, or a mapping of those in an .npz file.

    One that is damaged, or holds objects or records, raises ValueError with the cause.
    """
    try:
        return call("load", os.fsencode(file), device)
    except ValueError:
        # This module is slow to import.
        from zipfile import is_zipfile

        if not os.path.isfile(file) or not is_zipfile(file):
            raise
    return Archive(file, device)


def save(file: str | os.PathLike[str], arr: Operand) -> None:
    """Writes an .npy file, and adds that ending if the name lacks it. If it fails, an older file stays as it was."""
    name = os.fsencode(file)
    call_any("save", name if name.endswith(b".npy") else name + b".npy", arr)


def _archive_writer(write: Callable[..., None], doc: str) -> Callable[..., None]:
    def function(file: str | os.PathLike[str], *args: Operand, **kwds: Operand) -> None:
        path = os.path.realpath(os.fspath(file).removesuffix(".npz") + ".npz")
        arrays, by_name = on_host(args), {name: on_host(x) for name, x in kwds.items()}
        draft = f"{path}.{os.urandom(6).hex()}"
        with open(draft, "xb") as opened:
            try:
                write(opened, *arrays, **by_name)
                opened.flush()
                os.replace(draft, path)
            except BaseException:
                os.unlink(draft)
                raise

    return named(function, write.__name__, doc)


savez = _archive_writer(numpy.savez, "save() of several arrays in an .npz file, by their keywords or as arr_0 onward.")
savez_compressed = _archive_writer(numpy.savez_compressed, "savez() with Deflate.")


def _reader(read: Callable[..., Any]) -> Callable[..., Array]:
    def function(*args: Any, device: DeviceLike | None = None, **options: Any) -> Array:
        return asarray(read(*args, **options), device=device)

    return named(function, read.__name__, f"NumPy's {read.__name__}(), whose result is then copied to the device.")


frombuffer = _reader(numpy.frombuffer)
fromfile = _reader(numpy.fromfile)
fromiter = _reader(numpy.fromiter)
fromstring = _reader(numpy.fromstring)
genfromtxt = _reader(numpy.genfromtxt)
loadtxt = _reader(numpy.loadtxt)
