"""Einstein's summation, as a series of batched matrix products."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

from treadle._conversion import asarray, unfixed
from treadle._core import Array, call, call_many
from treadle._dtypes import as_dtype, bfloat16, float16, float32
from treadle._manipulation import diagonal, permute_dims, squeeze
from treadle._order import in_order
from treadle._output import dtype_of_out, require_cast, scalar_if_0d, stored
from treadle._promotion import result_type
from treadle._typing import Casting, DTypeLike, Operand, Out

__all__ = ["einsum"]

_TERM = r"[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?"


class _Factor(NamedTuple):
    items: Array
    labels: list[str]
    """One for each axis: a letter, or for an axis of the ellipsis its negative place."""

    def arranged(self, *groups: Sequence[str]) -> Array:
        """With each group of labels as one axis."""
        places = [[self.labels.index(label) for label in group] for group in groups]
        moved = permute_dims(self.items, [place for group in places for place in group])
        return moved.reshape([math.prod(self.items.shape[place] for place in group) for group in places])

    def summed_to(self, kept: Collection[str]) -> "_Factor":
        axes = [place for place, label in enumerate(self.labels) if label not in kept]
        if not axes:
            return self
        dtype = self.items.dtype
        totals = self.items.any(axes) if dtype.kind == "b" else self.items.sum(axes, dtype=dtype)
        return _Factor(totals, [label for label in self.labels if label in kept])


def _labels(term: str, axes: int) -> list[str]:
    head, dots, tail = term.partition("...")
    unnamed = axes - len(head + tail)
    if unnamed < 0 or (unnamed > 0 and not dots):
        raise ValueError(f"einsum: {term!r} does not suit an array of {axes} axes")
    return [*head, *map(str, range(-unnamed, 0)), *tail]


def _output_labels(term: str | None, given: list[str]) -> list[str]:
    counts = Counter(label for label in given if label.isalpha())
    unnamed = len(set(given)) - len(counts)
    if term is None:
        term = "..." + "".join(sorted(label for label, count in counts.items() if count == 1))
    letters = term.replace("...", "")
    if len(set(letters)) != len(letters) or not counts.keys() >= set(letters):
        raise ValueError(f"einsum: each letter of the output {term!r} must be an input's, and appear once")
    return _labels(term, len(letters) + unnamed)


def _lengths(factors: list[_Factor]) -> dict[str, int]:
    lengths: dict[str, int] = {}
    for items, labels in factors:
        if len(set(zip(labels, items.shape, strict=True))) != len(set(labels)):
            raise ValueError(f"einsum: the axes of a diagonal have one length, unlike those of the shape {items.shape}")
        for label, length in zip(labels, items.shape, strict=True):
            if lengths.setdefault(label, length) == 1:
                lengths[label] = length
            elif length not in (1, lengths[label]):
                name = label if label.isalpha() else "..."
                raise ValueError(f"einsum: {name!r} has the lengths {lengths[label]} and {length}")
    return lengths


def _simplified(factor: _Factor, lengths: dict[str, int]) -> _Factor:
    """Without the axes that broadcast, and with a diagonal for each label that repeats."""
    ones = [place for place, label in enumerate(factor.labels) if factor.items.shape[place] != lengths[label]]
    items, labels = squeeze(factor.items, ones), [label for k, label in enumerate(factor.labels) if k not in ones]
    for label in dict.fromkeys(labels):
        while labels.count(label) > 1:
            first = labels.index(label)
            second = labels.index(label, first + 1)
            items = diagonal(items, 0, first, second)
            labels = [*labels[:first], *labels[first + 1 : second], *labels[second + 1 :], label]
    return _Factor(items, labels)


def _product(a: _Factor, b: _Factor, kept: set[str], lengths: dict[str, int]) -> _Factor:
    a, b = a.summed_to(kept | set(b.labels)), b.summed_to(kept | set(a.labels))
    batch = [label for label in a.labels if label in b.labels and label in kept]
    summed = [label for label in a.labels if label not in kept]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    items = call(
        "matmul" if summed else "multiply", a.arranged(batch, rows, summed), b.arranged(batch, summed, columns)
    )
    labels = [*batch, *rows, *columns]
    return _Factor(items.reshape([lengths[label] for label in labels]), labels)


def _has_partial_results(factors: list[_Factor], output: list[str]) -> bool:
    """Whether it takes more than one product or one sum."""
    if len(factors) != 2:
        return len(factors) > 2
    return not set(output) >= set(factors[0].labels) ^ set(factors[1].labels)


def _contracted(factors: list[_Factor], output: list[str], lengths: dict[str, int]) -> Array:
    def kept_by(pair: tuple[int, int]) -> set[str]:
        others = set(output).union(*(factor.labels for k, factor in enumerate(factors) if k not in pair))
        return others & {label for k in pair for label in factors[k].labels}

    while len(factors) > 1:
        pair = min(combinations(range(len(factors)), 2), key=lambda two: math.prod(lengths[k] for k in kept_by(two)))
        factors[pair[0]] = _product(factors[pair[0]], factors[pair[1]], kept_by(pair), lengths)
        del factors[pair[1]]
    return factors[0].summed_to(output).arranged(*([label] for label in output))


def _contracted_in_range(factors: list[_Factor], output: list[str], lengths: dict[str, int]) -> Array:
    """For floats, whose partial results may leave their range although the final one does not."""
    dtype = factors[0].items.dtype
    arrays = [asarray(items, float32) if dtype in (float16, bfloat16) else items for items, _ in factors]
    exponent, *balanced = call_many("balance_factors", arrays)
    scaled = [_Factor(items, factor.labels) for items, factor in zip(balanced, factors, strict=True)]
    return asarray(call("unbalance_product", _contracted(scaled, output, lengths), exponent), dtype)


def _view(factor: _Factor, output: list[str]) -> Array:
    """A transpose or a diagonal. Unlike diagonal()'s, it can be written."""
    items, labels = factor
    if len(labels) == len(output):
        return permute_dims(items, [labels.index(label) for label in output])
    strides = [
        sum(stride for own, stride in zip(labels, items.strides, strict=True) if own == label) for label in output
    ]
    return call("as_strided", items, [items.shape[labels.index(label)] for label in output], strides)


def einsum(
    subscripts: str,
    /,
    *operands: Operand,
    out: Out = None,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: Casting = "safe",
    optimize: object = None,
) -> Array:
    """Sums products over the axes that the output does not name, as in "bij,bjk->bik".

    Whatever `optimize` is, the pair with the smallest result is multiplied first. One operand with nothing to sum gives
    a view.
    """
    if not isinstance(subscripts, str):
        raise TypeError("einsum: takes the subscripts first, as a string")
    parts = re.fullmatch(f"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?", subscripts.replace(" ", ""))
    if parts is None or len(terms := parts[1].split(",")) != len(operands):
        raise ValueError(f"einsum: {subscripts!r} is not a list of letters for each of {len(operands)} arrays")
    arrays = [unfixed(operand) for operand in operands]
    if dtype is None:
        dtype = result_type(*arrays, *([] if out is None else [dtype_of_out("einsum", out)]))
    for x in arrays:
        require_cast("einsum", "an operand", x.dtype, as_dtype(dtype), casting)
    factors = [_Factor(asarray(x, dtype), _labels(term, x.ndim)) for term, x in zip(terms, arrays, strict=True)]
    output = _output_labels(parts[2], [label for factor in factors for label in factor.labels])
    lengths = _lengths(factors)
    if len(factors) == 1 and len(output) == len(lengths):
        result = _view(factors[0], output)
    else:
        factors = [_simplified(factor, lengths) for factor in factors]
        may_overflow = _has_partial_results(factors, output) and as_dtype(dtype).kind in "fc"
        contract = _contracted_in_range if may_overflow else _contracted
        result = in_order("einsum", contract(factors, output, lengths), order)
    return stored("einsum", scalar_if_0d(result), out, casting)
