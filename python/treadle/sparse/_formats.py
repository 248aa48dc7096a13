"""The classes of sparse arrays, and of SciPy's older sparse matrices."""

import operator
from typing import Any

from treadle._core import Array
from treadle.sparse._base import SparseArray

__all__ = ["coo_array", "coo_matrix", "csc_array", "csc_matrix", "csr_array", "csr_matrix", "issparse"]


def issparse(x: object) -> bool:
    """Whether it is one of Treadle's sparse arrays or matrices."""
    return isinstance(x, SparseArray)


class _Compressed(SparseArray):
    @property
    def indices(self) -> Array:
        """Each entry's column, or in CSC its row."""
        indices: Array = self._stored()[1]
        return indices

    @property
    def indptr(self) -> Array:
        """Where each row's entries start, or in CSC each column's, and then where the last end."""
        indptr: Array = self._stored()[2]
        return indptr


class csr_array(_Compressed):
    """Compressed sparse rows, the format in which products are fastest."""

    format = "csr"


class csc_array(_Compressed):
    """Compressed sparse columns."""

    format = "csc"


class coo_array(SparseArray):
    """Entries with their coordinates, in any order. Those at one place add up."""

    format = "coo"

    @property
    def coords(self) -> tuple[Array, Array]:
        """The entries' rows and their columns."""
        return self._coo()[1:3]

    row = property(lambda self: self.coords[0], doc="Each entry's row.")
    col = property(lambda self: self.coords[1], doc="Each entry's column.")


class _Matrix(SparseArray):
    """* and ** are those of matrices, and sums keep both axes."""

    _is_matrix = True

    def __mul__(self, other: Any) -> Any:
        return self.dot(other)

    def __rmul__(self, other: Any) -> Any:
        return self.transpose().dot(other.T if hasattr(other, "T") else other).T

    def __pow__(self, n: Any) -> Any:
        if operator.index(n) < 1 or self.shape[0] != self.shape[1]:
            raise ValueError(f"a sparse matrix must be square and its exponent positive, not {self.shape} and {n}")
        if n == 1:
            return self.copy()
        half = self ** (n // 2)
        return half @ half @ self if n % 2 else half @ half


class csr_matrix(_Matrix, csr_array):
    """A csr_array for which * is the matrix product."""


class csc_matrix(_Matrix, csc_array):
    """A csc_array for which * is the matrix product."""


class coo_matrix(_Matrix, coo_array):
    """A coo_array for which * is the matrix product."""
