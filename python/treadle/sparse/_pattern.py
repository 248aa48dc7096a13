"""Where a sparse array's entries lie. Its transpose shares this, and so do arrays that differ only in their numbers."""

from typing import Any

from treadle._core import Array, call, call_any
from treadle._creation import arange

# The members of C++'s sparse::Coo or sparse::Csr, of which the first is the entries' numbers.
Members = tuple[Any, ...]


def _fixed(indices: Array) -> Array:
    return call("read_only", indices)


class Pattern:
    """It works out each other form of itself once, when that is first needed."""

    def __init__(self, members: Members, is_compressed: bool) -> None:
        _, first, second, third, columns = members
        self.size: int = first.size
        self.shape: tuple[int, int] = (second.size - 1 if is_compressed else third), columns
        self._coordinates = None if is_compressed else (_fixed(first), _fixed(second))
        # By whether it is that of the transpose: the order in which to take the entries, and the rest of a Csr.
        self._rows: dict[bool, Members] = {}
        if is_compressed:
            self._rows[False] = None, _fixed(first), _fixed(second), third, columns

    def coo(self, data: Array, is_transposed: bool) -> Members:
        if self._coordinates is None:
            self._coordinates = _fixed(call_any("sparse.to_coo", self.csr(data, False))[1]), self._rows[False][1]
        step = -1 if is_transposed else 1
        return data, *self._coordinates[::step], *self.shape[::step]

    def csr(self, data: Array, is_transposed: bool) -> Members:
        if is_transposed not in self._rows:
            numbers = arange(self.size, dtype="int32", device=data.device)
            self._rows[is_transposed] = call_any("sparse.group_by_row", self.coo(numbers, is_transposed))
        order, *rest = self._rows[is_transposed]
        return data if order is None else call("take", data, order, None, "clip"), *rest
