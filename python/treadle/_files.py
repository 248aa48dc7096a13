"""NumPy's .npy files."""

import os

from treadle._core import Array, call, call_any
from treadle._typing import DeviceLike, Operand

__all__ = ["load", "save"]


def load(file: str | os.PathLike[str], *, device: DeviceLike | None = None) -> Array:
    """The array in an .npy file. One that is damaged, or holds objects or records, raises ValueError with the cause."""
    return call("load", os.fsencode(file), device)


def save(file: str | os.PathLike[str], arr: Operand) -> None:
    """Writes an .npy file, and adds that ending if the name lacks it. If it fails, an older file stays as it was."""
    name = os.fsencode(file)
    call_any("save", name if name.endswith(b".npy") else name + b".npy", arr)
