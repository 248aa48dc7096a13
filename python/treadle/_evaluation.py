"""Starting, awaiting and watching the work of arrays."""

from treadle._core import Array, call_any

__all__ = [
    "counters",
    "devices",
    "eval",
    "explain",
    "reset_peak_bytes",
    "set_eager_limit",
    "set_fusion",
    "set_relaxed_floats",
    "set_strict",
    "synchronize",
]


def eval(*arrays: Array) -> None:
    """Starts the work that the arrays need, as one graph, and returns without waiting."""
    call_any("eval", arrays)


def synchronize() -> None:
    """Waits for all array work that this thread has started."""
    call_any("synchronize")


def explain(*arrays: Array) -> str:
    """Describes the kernels that eval() would run, where and why. It runs none."""
    return str(call_any("explain", arrays))


def counters() -> dict[str, int]:
    """Running totals over all devices that arrays have used: launches, compiles, readbacks, fallbacks and bytes."""
    return dict(call_any("counters"))


def reset_peak_bytes() -> None:
    """Makes the peak_bytes of counters() start again from the bytes in use."""
    call_any("reset_peak_bytes")


def set_strict(strict: bool, /) -> bool:
    """In strict mode, work that would move to another device raises UnsupportedError. Gives the former setting."""
    return bool(call_any("set_strict", strict))


def set_fusion(fuses: bool, /) -> bool:
    """With fusion off, each operation is a kernel of its own. Gives the former setting."""
    return bool(call_any("set_fusion", fuses))


def set_eager_limit(items: int, /) -> int:
    """On the host, work on at most this many items runs at once instead of being recorded. Gives the former limit."""
    return int(call_any("set_eager_limit", items))


def set_relaxed_floats(relaxes: bool, /) -> bool:
    """With this on, WebGPU's drivers may reassociate and fold elementwise float work. Gives the former setting."""
    return bool(call_any("set_relaxed_floats", relaxes))


def devices() -> list[str]:
    """The names of this machine's devices, the most capable first. It opens none."""
    return list(call_any("devices"))
