"""Whose code is running: the script's own, an installed library's, or Treadle's."""

import enum
import os
import sys
from types import FrameType
from typing import Any


class Caller(enum.Enum):
    SCRIPT = enum.auto()
    LIBRARY = enum.auto()
    TREADLE = enum.auto()


_by_module: dict[object, Caller] = {}
_installed: set[str] = set()


def note_installed_folders(own_folder: str) -> None:
    """Whatever is on the path now is installed. The script's folder is not, nor are those that it adds later."""
    _installed.update(set(map(os.path.realpath, sys.path)) - {os.path.realpath(own_folder)})


def _classify(name: object, file: str | None) -> Caller:
    if name == "__main__":
        return Caller.SCRIPT
    if str(name).partition(".")[0] == "treadle":
        # This package calls NumPy as any library does.
        return Caller.LIBRARY if str(name).startswith(__package__) else Caller.TREADLE
    if not isinstance(file, str) or {"site-packages", "dist-packages"} & set(file.split(os.sep)):
        return Caller.LIBRARY
    folder = os.path.realpath(os.path.dirname(file)) + os.sep
    roots = [root for root in {*map(os.path.realpath, sys.path), *_installed} if folder.startswith(root + os.sep)]
    return Caller.SCRIPT if roots and max(roots, key=len) not in _installed else Caller.LIBRARY


def caller_of(namespace: dict[str, Any]) -> Caller:
    """For the globals of a module."""
    name = namespace.get("__name__")
    if (known := _by_module.get(name)) is None:
        known = _by_module[name] = _classify(name, namespace.get("__file__"))
    return known


def calling() -> Caller:
    """Who called the function that calls this one."""
    frame = sys._getframe(1).f_back
    return Caller.LIBRARY if frame is None else caller_of(frame.f_globals)


def script_frame() -> FrameType | None:
    """The innermost frame of the script's own code."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and caller_of(frame.f_globals) is not Caller.SCRIPT:
        frame = frame.f_back
    return frame
