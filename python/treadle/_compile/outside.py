"""What a traced call takes from outside the program, or leaves there, which a replay could not repeat."""

import enum
import numbers
import pathlib
import re
import sys
from argparse import Namespace
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy

from treadle.lang._flow.snapshot import is_library

_MODULES = {
    "time",
    "datetime",
    "_datetime",
    "os",
    "posix",
    "nt",
    "io",
    "_io",
    "_socket",
    "_posixsubprocess",
    "_sqlite3",
}
_BUILTINS = {"input", "print"}
_PURE_FUNCTIONS = {"fspath"}
_HARMLESS_PACKAGES = {"treadle", "typing", "dataclasses"}
_PYTHON_CLASS = 1 << 9
_BUILT_IN_C = 1 << 8

# A snapshot sees all that can change in these.
_INSPECTED = {
    object, tuple, list, dict, set, deque, OrderedDict, defaultdict, bytearray, numpy.ndarray, SimpleNamespace, Namespace,
}  # fmt: skip
_UNCHANGING = (
    type, ModuleType, partial, frozenset, slice, type(...), enum.Enum, numbers.Number, pathlib.PurePath, re.Pattern,
    numpy.dtype, numpy.finfo, numpy.iinfo,
)  # fmt: skip


def is_opaque(thing: object) -> bool:
    """Whether it may change with no sign that a snapshot would see, as a pandas.Series or an iterator can."""
    kind = type(thing)
    if isinstance(thing, numpy.ndarray) and thing.dtype.hasobject:
        return True
    is_function = hasattr(kind, "__get__") or (callable(thing) and hasattr(thing, "__name__"))
    if is_function or isinstance(thing, _UNCHANGING) or kind.__module__.partition(".")[0] in _HARMLESS_PACKAGES:
        return False
    if kind not in _INSPECTED and is_library(kind.__module__):
        return True
    bases = (base for base in kind.__mro__ if base not in _INSPECTED and base.__module__ not in ("typing", "argparse"))
    return any(base.__flags__ & _BUILT_IN_C or not base.__flags__ & _PYTHON_CLASS for base in bases)


def _is_importing(frame: FrameType | None) -> bool:
    while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _name_if_outside(function: Any) -> str:
    owner = function.__self__
    module = function.__module__ or (owner if isinstance(owner, type) else type(owner)).__module__
    is_outside = module in _MODULES or (module == "builtins" and function.__name__ in _BUILTINS)
    return f"{function.__name__}()" if is_outside and function.__name__ not in _PURE_FUNCTIONS else ""


@contextmanager
def watching_calls() -> Iterator[list[str]]:
    """Gives a list of the functions of files, clocks and entropy that this thread calls meanwhile, even in libraries."""
    called: list[str] = []

    def note(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            if (name := _name_if_outside(function)) and not _is_importing(frame):
                called.append(name)
        elif event == "call" and frame.f_code.co_name == "seed" and frame.f_globals["__name__"] == "treadle.random":
            called.append("treadle.random.seed()")

    earlier = sys.getprofile()
    if earlier is not None and not callable(earlier):
        # A profiler that is written in C could not be put back.
        yield ["a profiler"]
        return
    sys.setprofile(note)
    try:
        yield called
    finally:
        sys.setprofile(earlier)
