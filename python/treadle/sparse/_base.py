"""What sparse arrays of all formats do."""

from __future__ import annotations

import operator
from typing import Any, ClassVar

from treadle._conversion import asarray, on_host
from treadle._core import Array, Device, call, call_any
from treadle._typing import DeviceLike, DType, DTypeLike, Operand
from treadle.sparse._pattern import Members, Pattern

# By format, and by whether it is a matrix in SciPy's old sense.
CLASSES: dict[tuple[str, bool], type[SparseArray]] = {}


def _is_sparse(x: object) -> bool:
    return hasattr(x, "tocoo")


def _is_number(x: Any) -> bool:
    return isinstance(x, int | float | complex) or getattr(x, "ndim", None) == 0


def _checked_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    if len(shape) != 2:
        raise ValueError(f"a sparse array has two axes, not the shape {shape}")
    return operator.index(shape[0]), operator.index(shape[1])


def in_format(format: str, is_matrix: bool) -> type[SparseArray]:
    if (format, is_matrix) not in CLASSES:
        raise ValueError(f"the format is 'csr', 'csc' or 'coo', not {format!r}")
    return CLASSES[format, is_matrix]


class SparseArray:
    """A matrix of which only some items are stored. `data` may be written to, and the indices may not."""

    format: ClassVar[str]
    _is_matrix: ClassVar[bool] = False
    _data: Array
    _pattern: Pattern
    _is_transposed: bool

    ndim = 2
    # NumPy's arrays leave their operators to this one's.
    __array_ufunc__ = None

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "format"):
            CLASSES.setdefault((cls.format, cls._is_matrix), cls)

    def __init__(
        self,
        arg1: Any,
        shape: tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        device: DeviceLike | None = None,
    ) -> None:
        """From a sparse array of Treadle's or SciPy's, a dense one, a shape, or (data, (row, col)).

        The compressed formats also take (data, indices, indptr). The arrays are always copied.
        """
        if shape is not None:
            shape = _checked_shape(shape)
        if isinstance(arg1, SparseArray):
            made = (arg1 if device is None else arg1.to_device(device)).asformat(self.format, copy=True)
        elif _is_sparse(arg1):
            is_alike = arg1.format == self.format != "coo"
            given = arg1 if is_alike else arg1.tocoo()
            arrays = (given.data, given.indices, given.indptr) if is_alike else (given.data, (given.row, given.col))
            made = self._from_arrays(arrays, _checked_shape(given.shape), dtype, device)
        elif not isinstance(arg1, tuple):
            made = self._from_coo(call_any("sparse.from_dense", asarray(arg1, dtype, device=device)))
        elif all(map(_is_number, arg1[1:2])):
            made = self._from_arrays(([], ([], [])), _checked_shape(arg1), dtype, device)
        else:
            made = self._from_arrays(arg1, shape, dtype, device)
        if shape not in (None, made.shape):
            raise ValueError(f"the matrix has the shape {made.shape}, not {shape}")
        vars(self).update(vars(made if dtype is None else made.astype(dtype, copy=False)))

    @classmethod
    def _from_arrays(
        cls, arrays: tuple[Any, ...], shape: tuple[int, int] | None, dtype: DTypeLike | None, device: DeviceLike | None
    ) -> Any:
        if len(arrays) != 2 and (len(arrays) != 3 or cls.format == "coo"):
            raise TypeError(f"{cls.__name__} takes (data, (row, col)), or if it is compressed (data, indices, indptr)")
        data = asarray(arrays[0], dtype, device=device)
        first, second = (asarray(x, device=data.device) for x in (arrays[1] if len(arrays) == 2 else arrays[1:]))
        if shape is None and first.size == 0:
            raise ValueError(f"{cls.__name__} needs a shape if it has no entries")
        if len(arrays) == 2:
            shape = shape or (int(first.max()) + 1, int(second.max()) + 1)
            return cls._from_coo(call_any("sparse.coo", data, first, second, *shape))
        length = int(first.max()) + 1 if shape is None else shape[cls.format == "csr"]
        members = call_any("sparse.csr", data, first, second, length)
        return cls._of(members[0], Pattern(members, True), cls.format == "csc")

    @classmethod
    def _of(cls, data: Array, pattern: Pattern, is_transposed: bool) -> Any:
        made = object.__new__(cls)
        made._data, made._pattern, made._is_transposed = data, pattern, is_transposed
        return made

    @classmethod
    def _from_coo(cls, members: Members) -> Any:
        """As in SciPy, the compressed formats sum entries that share a place."""
        if cls.format == "coo":
            return cls._of(members[0], Pattern(members, False), False)
        data, row, column, rows, columns = members
        by_columns = cls.format == "csc"
        members = call_any("sparse.to_csr", (data, column, row, columns, rows) if by_columns else members)
        return cls._of(members[0], Pattern(members, True), by_columns)

    def _from_csr(self, members: Members) -> Any:
        return CLASSES["csr", self._is_matrix]._of(members[0], Pattern(members, True), False)

    def _with_data(self, data: Array) -> Any:
        return self._of(data, self._pattern, self._is_transposed)

    def _coo(self) -> Members:
        return self._pattern.coo(self._data, self._is_transposed)

    def _csr(self) -> Members:
        return self._pattern.csr(self._data, self._is_transposed)

    def _stored(self) -> tuple[Any, ...]:
        """The arrays of its own format, as its constructor takes them."""
        if self.format == "coo":
            return self._data, self._coo()[1:3]
        return self._pattern.csr(self._data, False)[:3]

    def _beside(self, other: Any) -> SparseArray:
        return other if isinstance(other, SparseArray) else CLASSES["csr", False](other, device=self.device)

    @property
    def data(self) -> Array:
        """The stored entries' numbers."""
        return self._data

    @data.setter
    def data(self, numbers: Operand) -> None:
        numbers = asarray(numbers, device=self.device)
        if numbers.shape != (self.nnz,):
            raise ValueError(f"data has the shape ({self.nnz},), not {numbers.shape}")
        self._data = numbers

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        rows, columns = self._pattern.shape
        return (columns, rows) if self._is_transposed else (rows, columns)

    @property
    def nnz(self) -> int:
        """How many entries are stored, zeros included."""
        return self._pattern.size

    size = nnz

    @property
    def dtype(self) -> DType:
        """That of data."""
        return self._data.dtype

    @property
    def device(self) -> Device:
        """That of data."""
        return self._data.device

    def transpose(self) -> Any:
        """It shares `data`. That of a CSR array is CSC, and the reverse."""
        format = {"csr": "csc", "csc": "csr", "coo": "coo"}[self.format]
        return CLASSES[format, self._is_matrix]._of(self._data, self._pattern, not self._is_transposed)

    T = property(transpose)

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """The same matrix as "csr", "csc" or "coo"."""
        if format in (None, self.format):
            return self.copy() if copy else self
        if format == "coo":
            return CLASSES["coo", self._is_matrix]._of(self._data.copy(), self._pattern, self._is_transposed)
        return in_format(str(format), self._is_matrix)._from_coo(self._coo())

    def tocsr(self, copy: bool = False) -> Any:
        """In compressed rows."""
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Any:
        """In compressed columns."""
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool = False) -> Any:
        """As coordinates."""
        return self.asformat("coo", copy)

    def toarray(self) -> Array:
        """As a dense array."""
        return call("sparse.to_dense", self._coo())

    todense = toarray

    def to_scipy(self) -> Any:
        """A copy on the host, of SciPy's class of the same name."""
        import scipy.sparse

        kind = getattr(scipy.sparse, f"{self.format}_{'matrix' if self._is_matrix else 'array'}")
        return kind(on_host(self._stored()), shape=self.shape, copy=True)

    def to_device(self, device: DeviceLike, /) -> Any:
        """The same matrix on another device."""
        return type(self)(self._stored(), self.shape, device=device)

    def copy(self) -> Any:
        """One that has its own `data`."""
        return self._with_data(self._data.copy())

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Any:
        """With entries of another dtype."""
        return self._with_data(self._data.astype(dtype, copy=copy))

    def sum_duplicates(self) -> None:
        """Sums the entries that share a place, and sorts the others."""
        summed = CLASSES["csc" if self.format == "csc" else "csr", False]._from_coo(self._coo())
        vars(self).update(vars(summed))

    def eliminate_zeros(self) -> None:
        """Removes the stored zeros."""
        vars(self).update(vars(self._from_coo(call_any("sparse.without_zeros", self._coo()))))

    def _summed(self) -> SparseArray:
        """For a function of each item, which must not see its entries apart."""
        made: SparseArray = self._with_data(self._data)
        made.sum_duplicates()
        return made

    def count_nonzero(self) -> Array:
        """How many items are not 0."""
        return call("count_nonzero", self._summed()._data, None, False)

    def sum(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """The sum of all items, or a dense array of the sums along an axis."""
        if axis is None:
            return self._data.sum(dtype=dtype)
        if operator.index(axis) not in (-2, -1, 0, 1):
            raise ValueError(f"sum: a sparse array has no axis {axis}")
        lines = self if axis % 2 else self.transpose()
        sums = call("sparse.row_sums", (lines if dtype is None else lines.astype(dtype))._csr())
        sums = sums if dtype is None else sums.astype(dtype, copy=False)
        return sums.reshape((-1, 1) if axis % 2 else (1, -1)) if self._is_matrix else sums

    def mean(self, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """The same for means, in which the items that are not stored count."""
        sums = self.sum(axis, dtype)
        return sums / (self.shape[0] * self.shape[1] if axis is None else self.shape[axis])

    def diagonal(self, k: int = 0) -> Array:
        """A diagonal as a dense vector. A positive k is above the main one."""
        if self.format == "csc":
            return call("sparse.diagonal", self._pattern.csr(self._data, False), -k)
        return call("sparse.diagonal", self._csr(), k)

    def trace(self, offset: int = 0) -> Array:
        """The sum of a diagonal."""
        return self.diagonal(offset).sum()

    def conj(self) -> Any:
        """The complex conjugate."""
        return self._with_data(call("conj", self._data))

    conjugate = conj

    def power(self, n: Operand) -> Any:
        """Each item to a positive power."""
        if not _is_number(n) or not asarray(n).item().real > 0:
            raise NotImplementedError("power: a sparse array takes one positive exponent")
        summed = self._summed()
        return summed._with_data(summed._data**n)

    def _combine(self, operation: str, other: Any) -> Any:
        if not _is_sparse(other):
            raise NotImplementedError(f"{operation}: both arrays must be sparse; use toarray()")
        return self._from_csr(call_any("sparse.combine", operation, self._coo(), self._beside(other)._coo()))

    def multiply(self, other: Any) -> Any:
        """The product item by item, with a sparse array of the same shape, or a dense one that broadcasts to it."""
        if _is_sparse(other):
            return self._combine("multiply", other)
        if _is_number(other):
            return self._with_data(self._data * other)
        return self._with_data(call_any("sparse.multiply", self._coo(), other)[0])

    def maximum(self, other: Any) -> Any:
        """The greater of each pair of items of two sparse arrays."""
        return self._combine("maximum", other)

    def minimum(self, other: Any) -> Any:
        """The lesser of each."""
        return self._combine("minimum", other)

    def dot(self, other: Any) -> Any:
        """The matrix product, or the product with a number."""
        return self.multiply(other) if _is_number(other) else self @ other

    def _add(self, operation: str, other: Any) -> Any:
        if _is_sparse(other):
            return self._combine(operation, other)
        if not _is_number(other):
            return call(operation, self.toarray(), other)
        if other != 0:
            raise NotImplementedError(f"{operation}: a sparse array takes no number but 0; use toarray()")
        return self.copy()

    def __add__(self, other: Any) -> Any:
        return self._add("add", other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._add("subtract", other)

    def __rsub__(self, other: Any) -> Any:
        if _is_sparse(other):
            return self._beside(other) - self
        return -self + other if _is_number(other) else call("subtract", other, self.toarray())

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        if _is_sparse(other):
            raise NotImplementedError("divide: the divisor must be dense; use toarray()")
        return self._with_data(self._data / other) if _is_number(other) else self.multiply(call("divide", 1, other))

    def __pow__(self, n: Any) -> Any:
        return self.power(n)

    def __neg__(self) -> Any:
        return self._with_data(-self._data)

    def __abs__(self) -> Any:
        summed = self._summed()
        return summed._with_data(abs(summed._data))

    def __matmul__(self, other: Any) -> Any:
        if _is_sparse(other):
            return self._from_csr(call_any("sparse.matmul", self._csr(), self._beside(other)._csr()))
        return call("sparse.matmul_dense", self._csr(), other)

    def __rmatmul__(self, other: Any) -> Any:
        if _is_sparse(other):
            return self._beside(other) @ self
        return (self.transpose() @ (other if isinstance(other, Array) else asarray(other, device=self.device)).T).T

    def __getitem__(self, key: object) -> Any:
        raise NotImplementedError("a sparse array has no indexing; use to_scipy() or toarray()")

    def __eq__(self, other: object) -> Any:
        raise NotImplementedError("a sparse array has no comparisons; subtract, or use to_scipy() or toarray()")

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._stored(), self.shape)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.dtype}, with {self.nnz} entries in the shape {self.shape}>"
