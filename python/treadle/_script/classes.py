"""The few of NumPy's classes that the script gets in a changed form. All others are NumPy's own."""

import functools
from collections.abc import Callable
from typing import Any

import numpy

from treadle._core import Array
from treadle._script import state
from treadle._script.callers import Caller, calling
from treadle._script.host import REAL_CLASSES, run_in_library


class _StandIn(type):
    """A subclass that passes for its parent. The script's subclasses of it are ordinary."""

    def _kinds(cls) -> tuple[type, ...]:
        real = REAL_CLASSES.get(cls)
        return () if real is None else (real, Array) if real is numpy.ndarray else (real,)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls._kinds()) or super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return issubclass(subclass, cls._kinds()) or super().__subclasscheck__(subclass)

    def __eq__(cls, other: object) -> bool:
        return cls is other or any(kind is other for kind in cls._kinds())

    __hash__ = type.__hash__


def _stand_in(real: type, members: dict[str, Any]) -> type:
    made = _StandIn(real.__name__, (real,), {"__module__": real.__module__, "__doc__": real.__doc__, **members})
    REAL_CLASSES[made] = real
    return made


def _new_array(cls: type, /, *args: Any, **options: Any) -> Any:
    if cls in REAL_CLASSES:
        return run_in_library("numpy.ndarray", numpy.ndarray, args, options)
    return numpy.ndarray.__new__(cls, *args, **options)


def _init_errstate(self: Any, /, **settings: Any) -> None:
    state.note_error_settings(*settings.values())
    numpy.errstate.__init__(self, **settings)


@functools.wraps(numpy.seterr)
def _seterr(*settings: Any, **named: Any) -> Any:
    state.note_error_settings(*settings, *named.values())
    return numpy.seterr(*settings, **named)


def _drawing(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def draw(self: object, /, *args: Any, **options: Any) -> Any:
        return run_in_library(name, method.__get__(self), args, options, calling() is Caller.SCRIPT)

    draw.__module__ = __name__
    return draw


@functools.cache
def _generator(name: str) -> type:
    """It draws NumPy's numbers, and uploads them for the script."""
    real = getattr(numpy.random, name)
    methods = {key: member for key, member in vars(real).items() if key[0] != "_" and callable(member)}
    return _stand_in(real, {key: _drawing(f"{name}.{key}", method) for key, method in methods.items()})


def _default_rng(seed: Any = None) -> Any:
    if isinstance(seed, numpy.random.Generator):
        return seed
    real = numpy.random.default_rng(numpy.asarray(seed) if isinstance(seed, Array) else seed)
    return _generator("Generator")(real.bit_generator)


# By module and name, each made when the script first asks for it, since numpy.random is slow to import.
REPLACED: dict[tuple[str, str], Callable[[], Any]] = {
    ("numpy", "ndarray"): lambda: _stand_in(numpy.ndarray, {"__new__": _new_array}),
    ("numpy", "errstate"): lambda: _stand_in(numpy.errstate, {"__init__": _init_errstate}),
    ("numpy", "seterr"): lambda: _seterr,
    ("numpy.random", "Generator"): lambda: _generator("Generator"),
    ("numpy.random", "RandomState"): lambda: _generator("RandomState"),
    ("numpy.random", "default_rng"): lambda: _default_rng,
}
