"""Keeps a device's failure from ending a pool's worker.

A worker that raises while it unpickles a task dies without a word, and multiprocessing.Pool then waits for ever. So in
a worker, an object whose device cannot be used is replaced by one that raises at its first use, inside the task.
"""

import sys
from collections.abc import Callable
from typing import NoReturn, TypeVar, cast

from treadle._core import Array, Device, DeviceError

_T = TypeVar("_T")


class _Unusable:
    def __init__(self, reason: str) -> None:
        self.__dict__["reason"] = reason

    def _refuse(self, *_arguments: object, **_options: object) -> NoReturn:
        raise DeviceError(self.__dict__["reason"])

    __getattr__ = _refuse


def _refuse_special_methods() -> None:
    """Python looks these up on the class, past __getattr__."""
    kept = {"__init__", "__new__", "__hash__"}
    for name, member in vars(Array).items():
        if name.startswith("__") and callable(member) and name not in kept:
            setattr(_Unusable, name, _Unusable._refuse)


def restored(restore: Callable[[], _T]) -> _T:
    try:
        return restore()
    except DeviceError as error:
        multiprocessing = sys.modules.get("multiprocessing")
        if multiprocessing is None or multiprocessing.parent_process() is None:
            raise
        _refuse_special_methods()
        return cast(_T, _Unusable(str(error)))


def device_named(name: str) -> Device:
    """Pickles name this."""
    return restored(lambda: Device(name))
