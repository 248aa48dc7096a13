"""What this thread knows of the kernel that it is tracing."""

import sys
import threading
from dataclasses import dataclass, field
from types import FrameType

import numpy

from treadle._core import Block
from treadle._dtypes import as_dtype, bfloat16
from treadle._typing import DType, DTypeLike

DTYPES: dict[str, DType] = {
    "bool": numpy.dtype(bool),
    "bf16": bfloat16,
    **{f"{kind}{bits}": numpy.dtype(f"{kind}{bits // 8}") for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": numpy.dtype(f"f{bits // 8}") for bits in (16, 32, 64)},
}


@dataclass
class Trace:
    """What tracing a kernel finds out. Arguments go by their positions."""

    default_float: str = "f32"
    last_branch: Block | None = None
    written: set[int] = field(default_factory=set)
    narrowed: dict[tuple[int, str], str] = field(default_factory=dict)
    """Where a Python integer among the arguments is given a type, which each launch's must fit."""
    unentered: dict[object, str] = field(default_factory=dict)
    """The error for each block that has been made and not yet entered."""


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
    if isinstance(dtype, str) and dtype == "index":
        return dtype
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
    return name[0] == "i" and name != "index"


def is_unsigned(name: str) -> bool:
    return name[0] == "u" or name == "index"
