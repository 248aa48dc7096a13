"""The script's sparse matrices stay SciPy's, with all their methods. Solvers and products run on a copy on the device.

A solver uploads its matrix for each call. A product keeps the copy, which is sound only while nothing can have written
to the matrix. So its arrays become properties, any use of which drops the copy, and a matrix whose arrays something
else still refers to is left to SciPy.
"""

import functools
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy

from treadle import sparse
from treadle._core import Array, Device
from treadle._script import state
from treadle._script.functions import REFUSED, Function, attempt, is_foreign
from treadle._script.host import root_of, run_in_library
from treadle._script.kept import anchor_of

# With fewer entries SciPy is done before they would be uploaded.
LEAST_ENTRIES = 1 << 15
_ARRAYS = {"csr": ("data", "indices", "indptr"), "csc": ("data", "indices", "indptr"), "dia": ("data", "offsets")}

# By the id of a matrix that nothing has touched since its last product: a weak reference to it, and its copy. That is
# None after one product, since a single one does not repay the upload, and REFUSED if there can be none.
_copies: dict[int, tuple[weakref.ref[Any], Any]] = {}


def _is_scipys(x: object) -> bool:
    return type(x).__module__.startswith("scipy.sparse.") and hasattr(x, "tocoo")


def _uploaded(matrix: Any, device: Device | None) -> Any:
    made = sparse.csr_array(matrix, device=device)
    if state.report:
        state.report.note_upload(made.data.nbytes + made.indices.nbytes + made.indptr.nbytes)
    return made


class Solver(Function):
    """cg, gmres or eigsh."""

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        result = attempt(self._solve, args, options) if args and self._suits(args[0], args[1:], options) else REFUSED
        return run_in_library(self._name, self.__wrapped__, args, options) if result is REFUSED else result

    def _suits(self, matrix: Any, others: tuple[Any, ...], options: dict[str, Any]) -> bool:
        if not _is_scipys(matrix) or matrix.nnz < LEAST_ENTRIES or state.library_depth or state.traps_errors():
            return False
        # SciPy preconditions GMRES from the left, and so stops at another solution.
        if self._name.endswith("gmres") and options.get("M") is not None:
            return False
        return not any(is_foreign(x) and not _is_scipys(x) for x in (*others, *options.values()))

    def _solve(self, matrix: Any, /, *others: Any, **options: Any) -> Any:
        assert self._ours is not None
        device = next((x.device for x in (*others, *options.values()) if type(x) is Array), None)
        return self._ours(_uploaded(matrix, device), *others, **options)


def _make_private(members: dict[str, Any], name: str) -> bool:
    """Replaces an array by a copy. If its memory outlives that, something else can write to it, and it is put back."""
    items = members[name]
    root = root_of(items)
    anchor = anchor_of(root)
    if not ((root.flags.owndata or anchor is not None) and root.flags.c_contiguous and items.flags.c_contiguous):
        return False
    view, owner, start = weakref.ref(items), weakref.ref(root), items.ctypes.data - root.ctypes.data
    # Later writes to what the script lent must still reach its array, so that gets a new root over the same memory.
    copy = items.copy() if anchor is None else numpy.ndarray(items.shape, items.dtype, anchor.alias(), start)
    members[name] = copy
    copy.flags.writeable = items.flags.writeable
    del items, root
    if (survivor := owner()) is None:
        return True
    members[name] = numpy.ndarray(copy.shape, copy.dtype, survivor, start) if view() is None else view()
    return False


def _copy_of(matrix: Any, device: Device) -> Any:
    """Or REFUSED."""
    if matrix.nnz < LEAST_ENTRIES or not all(_make_private(vars(matrix), name) for name in _ARRAYS[matrix.format]):
        return REFUSED
    return attempt(_uploaded, (matrix, device), {})


def _multiplying(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def multiply(matrix: Any, other: Any) -> Any:
        if type(other) is not Array:
            return method(matrix, other)
        key, result = id(matrix), REFUSED
        reference, copy = _copies.get(key) or (weakref.ref(matrix, lambda _: _copies.pop(key, None)), None)
        if copy is None and key in _copies:
            copy = _copy_of(matrix, other.device)
        if isinstance(copy, sparse.csr_array) and other.ndim in (1, 2) and not state.traps_errors():
            result = attempt(copy.__matmul__, (other,), {})
        if result is REFUSED:
            result = run_in_library(
                f"scipy.sparse.{method.__name__}", method, (matrix, other), {}, lends_writable=False
            )
        _copies[key] = reference, copy
        return result

    # A function of SciPy's would be given a copy of the array on the host.
    multiply.__module__ = __name__
    return multiply


def _members(matrix: Any) -> dict[str, Any]:
    """Whoever asks for these may write to the arrays."""
    _copies.pop(id(matrix), None)
    members: dict[str, Any] = vars(matrix)
    return members


def _watched(name: str) -> property:
    def get(matrix: Any) -> Any:
        if name not in (members := _members(matrix)):
            raise AttributeError(name)
        return members[name]

    def put(matrix: Any, items: Any) -> None:
        _members(matrix)[name] = items

    return property(get, put)


@functools.cache
def adapt_sparse(module: ModuleType) -> None:
    for format, names in _ARRAYS.items():
        for suffix, products in ("array", ("__matmul__", "dot")), ("matrix", ("__matmul__", "dot", "__mul__")):
            kind = getattr(module, f"{format}_{suffix}")
            for name in names:
                setattr(kind, name, _watched(name))
            for name in products:
                setattr(kind, name, _multiplying(getattr(kind, name)))
            kind.__getstate__ = _members
