"""Arrays that share memory with other libraries, through DLPack."""

from __future__ import annotations

from typing import Any

import numpy

from treadle import _core
from treadle._core import Array, Device, call, call_any
from treadle._typing import DeviceLike

__all__ = ["from_dlpack"]

_CPU = (1, 0)
_DEVICE_TYPES = {"cuda": 2, "hip": 10, "vulkan": 7, "webgpu": 15, "cpu": 1, "interpreter": 1, "checker": 1}
# Pinned memory is the host's, and managed memory a GPU's.
_BACK_ENDS = {1: "cpu", 2: "cuda", 3: "cpu", 10: "hip", 11: "cpu", 13: "cuda"}
_EXTENSION_DEVICE = 12
_DEFAULT_STREAMS = {_DEVICE_TYPES["cuda"]: 1, _DEVICE_TYPES["hip"]: 0}
_NO_ORDERING = -1


def _dlpack_device(device: Device) -> tuple[int, int]:
    back_end, _, index = device.name.partition(":")
    return _DEVICE_TYPES.get(back_end, _EXTENSION_DEVICE), int(index or 0)


def device_of(x: Array) -> tuple[int, int]:
    """The body of __dlpack_device__. An array on "auto" is evaluated, since only that decides its device."""
    return _dlpack_device(_core.location(x))


def _consumer_stream(device_type: int, stream: int | None) -> int:
    default = _DEFAULT_STREAMS.get(device_type)
    if stream is None:
        return _NO_ORDERING if default is None else default
    if default is None and stream != _NO_ORDERING:
        raise ValueError(f"__dlpack__: the CPU has no streams, so `stream` must be None, not {stream!r}")
    if stream < _NO_ORDERING:
        raise ValueError(f"__dlpack__: {stream} is not a stream")
    return stream


def capsule_of(
    x: Array, stream: int | None, version: tuple[int, int] | None, device: tuple[int, int] | None, copy: bool | None
) -> object:
    """The body of __dlpack__."""
    own = device_of(x)
    wanted = own if device is None else (int(device[0]), int(device[1]))
    if wanted != own:
        if wanted != _CPU:
            raise BufferError(f"__dlpack__: an array goes to its own device {own} or to the CPU, not to {wanted}")
        if copy is False:
            raise BufferError("__dlpack__: reaching the CPU needs a copy, and copy is False")
        x, copy = call("to_device", x, "cpu"), True
    if wanted[0] not in _BACK_ENDS:
        raise BufferError(f"__dlpack__: memory on {_core.location(x)} cannot be shared; ask for a copy on the CPU")
    is_versioned = version is not None and version[0] >= 1
    return _core.export_capsule(x, *wanted, _consumer_stream(wanted[0], stream), copy, is_versioned)


def _request(x: Any, stream: int | None) -> object:
    try:
        return x.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return x.__dlpack__(stream=stream)


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array over the memory of another library's, on the CPU or a CUDA or HIP device.

    Work on it starts as it is recorded, and sees what that memory holds then. Writes reach that memory, and read-only
    memory gives a read-only array. `copy=True` gives an array of its own, and with `copy=False` whatever needs a copy
    raises BufferError.
    """
    target: Device | None = None if device is None else call_any("place", device)
    shared = x if isinstance(x, Array) else _borrowed(x, target, copy)
    if target is None or target == shared.device:
        return call("detach", shared) if copy else shared
    if copy is False:
        raise BufferError(f"from_dlpack: moving from {shared.device} to {target} needs a copy, and copy is False")
    return call("to_device", shared, target)


def refuse_masked(caller: str, x: object) -> None:
    # numpy.ma is slow to import.
    if isinstance(x, numpy.ndarray) and hasattr(x, "filled"):
        raise TypeError(f"{caller}: a masked array would lose its mask; pass its filled(value) or compressed()")


def _borrowed(x: Any, target: Device | None, copy: bool | None) -> Array:
    refuse_masked("from_dlpack", x)
    device_type, index = x.__dlpack_device__()
    back_end = _BACK_ENDS.get(int(device_type))
    if back_end is None:
        if target is None or copy is False:
            raise BufferError(f"from_dlpack: cannot share DLPack's device type {device_type}; name a device to copy to")
        return _core.import_capsule(x.__dlpack__(max_version=(1, 0), dl_device=_CPU), Device("cpu"), True, True)
    if back_end == "cpu":
        host = target if target is not None and _dlpack_device(target) == _CPU else Device("cpu")
        return _core.import_capsule(_request(x, None), host, True, copy is not False)
    gpu = Device(f"{back_end}:{index}")
    return _core.import_capsule(_request(x, _core.stream_handle(gpu)), gpu, False, False)


def is_on_gpu(x: Any) -> bool:
    """Whether it is another library's array that NumPy cannot read."""
    return hasattr(x, "__dlpack_device__") and _BACK_ENDS.get(int(x.__dlpack_device__()[0])) in ("cuda", "hip")
