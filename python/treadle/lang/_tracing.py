"""What this thread knows of the kernel that it is tracing."""

from __future__ import annotations

import sys
import threading
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from types import FrameType
from typing import TYPE_CHECKING

import numpy

from treadle._core import Block
from treadle._dtypes import as_dtype, bfloat16, float8_e4m3fn, float8_e5m2
from treadle._typing import DType, DTypeLike

if TYPE_CHECKING:
    from treadle.lang._flow.layouts import Layout
    from treadle.lang._flow.regions import Region
    from treadle.lang._flow.snapshot import Snapshot

DTYPES: dict[str, DType] = {
    "bool": numpy.dtype(bool),
    "bf16": bfloat16,
    "f8e4m3": float8_e4m3fn,
    "f8e5m2": float8_e5m2,
    **{f"{kind}{bits}": numpy.dtype(f"{kind}{bits // 8}") for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": numpy.dtype(f"f{bits // 8}") for bits in (16, 32, 64)},
}


def item_dtype(part: str, is_complex: bool) -> DType:
    """Of items whose parts have that type."""
    return numpy.dtype(f"c{2 * DTYPES[part].itemsize}") if is_complex else DTYPES[part]


@dataclass
class Learned:
    """What one pass over a kernel hands to the next. Statements and calls go by the keys of their regions."""

    keys: dict[Hashable, int] = field(default_factory=dict)
    layouts: dict[Hashable, dict[str, Layout]] = field(default_factory=dict)
    """The variables of each join."""
    flags: Counter[int] = field(default_factory=Counter)
    """For each loop, the number of targets further out that are jumped to from within it."""
    labels: dict[int, bool] = field(default_factory=dict)
    """Whether only some threads jump to a label."""
    label_sites: set[Hashable] = field(default_factory=set)
    """Where in the source that has been so, which is the guess for a label that is not yet known."""
    device_loops: dict[int, bool] = field(default_factory=dict)
    """The `while` loops that run on the device, and whether each might be unrolled instead."""
    unrolled: set[Hashable] = field(default_factory=set)
    recurrences: dict[Hashable, list[str]] = field(default_factory=dict)
    """The variables for whose sake a long `for` is unrolled. None are left once that has proved useless."""
    failures: dict[Hashable, Exception] = field(default_factory=dict)
    """The error that each of the unrolled loops gave as a device loop."""


@dataclass
class Trace:
    """What one pass over a kernel finds out. Arguments go by their positions."""

    default_float: str = "f32"
    workgroup_size: int = 1
    last_branch: Block | None = None
    written: set[int] = field(default_factory=set)
    narrowed: dict[tuple[int, str], str] = field(default_factory=dict)
    """Where a Python integer among the arguments is given a type, which each launch's must fit."""
    unentered: dict[object, str] = field(default_factory=dict)
    """The error for each block that has been made and not yet entered."""

    learned: Learned = field(default_factory=Learned)
    is_draft: bool = False
    """Whether this pass has learned something too late to use it."""
    regions: list[Region] = field(default_factory=list)
    outside: set[Hashable] = field(default_factory=set)
    """The identities of the slots that outlive the kernel."""
    awaits_kernel: bool = False
    """Whether the next rewritten function to start is the kernel itself."""
    accesses: int = 0
    uses_tiles: bool = False
    copies: list[tuple[Snapshot, str]] = field(default_factory=list)
    """Lists and records whose aliasing a join has broken, each with the error to raise if it changes."""
    rolled: list[Hashable] = field(default_factory=list)
    """The finished device loops that could have been unrolled."""
    suspects: list[Hashable] = field(default_factory=list)
    """The innermost such loop that an error has left."""
    interruption: BaseException | None = None
    """An exception that left a block half traced."""


class _State(threading.local):
    def __init__(self) -> None:
        self.trace = Trace()


state = _State()


def users_frame() -> FrameType:
    """The innermost one outside this package."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith(("treadle.", "contextlib")):
        frame = frame.f_back
    return frame


def line() -> tuple[str, int]:
    """The user's file and line, for a call of the language."""
    frame = users_frame()
    return frame.f_code.co_filename, frame.f_lineno


def at_line(message: str) -> str:
    """The message behind the user's line, as the library writes its own."""
    file, number = line()
    return f"{file.rpartition('/')[2]}:{number}: {message}"


def type_name(dtype: DTypeLike) -> str:
    """The language's name for a type."""
    try:
        wanted = as_dtype(dtype)
    except TypeError as error:
        raise TypeError(at_line(str(error))) from None
    for name, known in DTYPES.items():
        if known.name == wanted.name:
            return name
    raise TypeError(at_line(f"a kernel takes bools, integers and real floats, not {dtype}"))


def is_float(name: str) -> bool:
    return name[0] == "f" or name == "bf16"


def is_signed(name: str) -> bool:
    return name[0] == "i"


def is_unsigned(name: str) -> bool:
    return name[0] == "u"
