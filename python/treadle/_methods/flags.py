"""What Array.flags gives."""

from treadle import _core
from treadle._core import Array, call, call_any
from treadle._order import is_c_contiguous, is_f_contiguous

_KEYS = {
    "C": "c_contiguous", "C_CONTIGUOUS": "c_contiguous", "CONTIGUOUS": "c_contiguous",
    "F": "f_contiguous", "F_CONTIGUOUS": "f_contiguous", "FORTRAN": "f_contiguous",
    "W": "writeable", "WRITEABLE": "writeable", "A": "aligned", "ALIGNED": "aligned", "FORC": "forc",
    "O": "owndata", "OWNDATA": "owndata",
}  # fmt: skip


class Flags:
    """Facts about an array's memory, as attributes or by NumPy's keys, such as flags["C_CONTIGUOUS"]."""

    __slots__ = ("_array",)

    aligned = True

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        """Whether the items are adjacent in row-major order."""
        return is_c_contiguous(self._array)

    @property
    def f_contiguous(self) -> bool:
        """Whether the items are adjacent in column-major order."""
        return is_f_contiguous(self._array)

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def forc(self) -> bool:
        """Whether the items are adjacent in either order."""
        return self.c_contiguous or self.f_contiguous

    @property
    def owndata(self) -> bool:
        """Whether the array is not a view of another."""
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        """Whether the array can be written. Clearing it is final, and leaves existing views as they are."""
        return not isinstance(self._array, _core.Scalar) and bool(call_any("is_writable", self._array))

    @writeable.setter
    def writeable(self, is_writeable: bool) -> None:
        if is_writeable and not self.writeable:
            raise ValueError("a read-only array cannot be made writeable; write to a copy()")
        if self.writeable and not is_writeable:
            _core.rebind(self._array, call("read_only", self._array))

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _KEYS[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if _KEYS[key] != "writeable":
            raise KeyError(key)
        self.writeable = value

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in ("C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE", "ALIGNED"))
