"""NumPy's options and its other notation, around the row einsum."""

import operator
from collections.abc import Sequence
from typing import Any

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call
from treadle._dtypes import as_dtype
from treadle._memory import may_share_memory
from treadle._order import in_order
from treadle._output import dtype_of_out, require_cast, scalar_if_0d, stored
from treadle._promotion import result_type
from treadle._typing import Casting, DTypeLike, Out

__all__ = ["einsum"]

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _term(labels: Sequence[Any]) -> str:
    if not all(label is ... or 0 <= operator.index(label) < len(_LETTERS) for label in labels):
        raise ValueError(f"einsum: a label is an ellipsis or from 0 to {len(_LETTERS) - 1}, unlike some of {labels}")
    return "".join("..." if label is ... else _LETTERS[label] for label in labels)


def _in_letters(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts and the operands, from operands that are each followed by a list of labels."""
    if len(arguments) % 2 == 0:
        return ",".join(map(_term, arguments[1::2])), arguments[::2]
    inputs, operands = _in_letters(arguments[:-1])
    return f"{inputs}->{_term(arguments[-1])}", operands


def einsum(
    *arguments: Any,
    out: Out = None,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: Casting = "safe",
    optimize: object = None,
) -> Array:
    """Sums products over the axes that the output does not name, as in einsum("ij,jk->ik", a, b).

    That is also einsum(a, [0, 1], b, [1, 2], [0, 2]). Whatever `optimize` is, the pair with the smallest result is
    multiplied first. One operand with nothing to sum gives a view.
    """
    if len(arguments) < 2:
        raise ValueError("einsum: takes subscripts and at least one array")
    subscripts, operands = (arguments[0], arguments[1:]) if isinstance(arguments[0], str) else _in_letters(arguments)
    arrays = [unfixed(operand) for operand in operands]
    if dtype is not None or out is not None or casting != "safe":
        if dtype is None:
            dtype = result_type(*arrays, *([] if out is None else [dtype_of_out("einsum", out)]))
        for x in arrays:
            require_cast("einsum", "an operand", x.dtype, as_dtype(dtype), casting)
        arrays = [asarray(x, dtype) for x in arrays]
    result = call("einsum", subscripts, arrays)
    if order != "K" and not (len(arrays) == 1 and may_share_memory(result, arrays[0])):
        result = in_order("einsum", result, order)
    return stored("einsum", scalar_if_0d(result), out, casting)
