"""The methods of Device."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from treadle import _core
from treadle._unpickling import device_named

if TYPE_CHECKING:
    from treadle._core import Device

# Each method's `self` is the class that it is attached to.
# mypy: disable-error-code="misc"


class DeviceMethods:
    def __eq__(self: Device, other: object) -> bool:
        if isinstance(other, str):
            return self.name in (other, f"{other}:0")
        return self.name == other.name if isinstance(other, _core.Device) else NotImplemented

    def __hash__(self: Device) -> int:
        return hash(self.name)

    def __repr__(self: Device) -> str:
        return f"Device({self.name!r})"

    def __str__(self: Device) -> str:
        return self.name

    def __reduce__(self: Device) -> tuple[Any, ...]:
        return device_named, (self.name,)
