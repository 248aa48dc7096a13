"""Functions that build sparse arrays. With no format, they give CSR."""

from collections.abc import Sequence
from typing import Any

from treadle._conversion import asarray
from treadle._core import Array, call_any
from treadle._typing import DeviceLike, DTypeLike, Operand
from treadle.sparse._base import SparseArray, in_format

__all__ = ["diags", "diags_array", "eye", "eye_array", "identity", "kron"]


def _as_matrix(array: SparseArray) -> Any:
    return in_format(array.format, True)(array)


def diags_array(
    diagonals: Sequence[Operand] | Array,
    /,
    *,
    offsets: Any = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Any:
    """A matrix with these diagonals, each a vector or one number. A positive offset is above the main one."""
    if not hasattr(offsets, "__len__"):
        is_nested = len(diagonals) == 1 and hasattr(diagonals[0], "__len__") and asarray(diagonals[0]).ndim == 1
        diagonals, offsets = diagonals if is_nested else [diagonals], [offsets]
    vectors = [asarray(diagonal, dtype, device=device) for diagonal in diagonals]
    if shape is None:
        if not vectors or vectors[0].ndim != 1 or not len(offsets):
            raise ValueError("diags: without a shape, the first diagonal must be a vector")
        shape = (vectors[0].size + abs(int(offsets[0])),) * 2
    return in_format(format or "csr", False)._from_coo(call_any("sparse.diags", vectors, offsets, *shape))


def diags(
    diagonals: Sequence[Operand] | Array,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """diags_array() as a sparse matrix."""
    return _as_matrix(diags_array(diagonals, offsets=offsets, shape=shape, format=format, dtype=dtype, device=device))


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike = float,
    format: str | None = None,
    device: DeviceLike | None = None,
) -> Any:
    """Ones on diagonal k."""
    shape = m, m if n is None else n
    return diags_array([1], offsets=[k], shape=shape, format=format, dtype=dtype, device=device)


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: DTypeLike = float,
    format: str | None = None,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """eye_array() as a sparse matrix."""
    return _as_matrix(eye_array(m, n, k=k, dtype=dtype, format=format, device=device))


def identity(n: int, dtype: DTypeLike = float, format: str | None = None, *, device: DeviceLike | None = None) -> Any:
    """A square eye()."""
    return eye(n, dtype=dtype, format=format, device=device)


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """The Kronecker product. It is a sparse matrix if either operand is one and neither is a sparse array."""
    kinds = {x._is_matrix for x in (A, B) if isinstance(x, SparseArray)}
    device = next((x.device for x in (A, B) if isinstance(x, SparseArray | Array)), None)
    a, b = (x if isinstance(x, SparseArray) else in_format("coo", False)(x, device=device) for x in (A, B))
    return in_format(format or "csr", kinds == {True})._from_coo(call_any("sparse.kron", a._coo(), b._coo()))
