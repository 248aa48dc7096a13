"""How alike messages are.

A distance pairs message k of `a` with message k of `b`. A side that has one message is paired with all of the other's.
"""

from typing import NamedTuple

from treadle._core import Array, call, call_many
from treadle._typing import Bytes, Operand

__all__ = [
    "Ngrams",
    "damerau_levenshtein",
    "hamming",
    "jaro",
    "jaro_winkler",
    "levenshtein",
    "minhash",
    "ngram_counts",
    "optimal_string_alignment",
    "simhash",
]


class Ngrams(NamedTuple):
    """Distinct n-grams as uint64 with the first byte highest, their counts, and offsets that cut both into messages."""

    grams: Array
    counts: Array
    offsets: Array


def hamming(a: Bytes, b: Bytes, a_offsets: Operand | None = None, b_offsets: Operand | None = None) -> Array:
    """How many bytes differ in each pair. Each byte past the shorter message's end counts."""
    return call("bytes.hamming", a, b, a_offsets, b_offsets)


def levenshtein(a: Bytes, b: Bytes, a_offsets: Operand | None = None, b_offsets: Operand | None = None) -> Array:
    """The fewest bytes to change, add or remove to turn one message of each pair into the other."""
    return call("bytes.levenshtein", a, b, a_offsets, b_offsets)


def damerau_levenshtein(
    a: Bytes, b: Bytes, a_offsets: Operand | None = None, b_offsets: Operand | None = None
) -> Array:
    """levenshtein() where an exchange of two neighbours is also one edit."""
    return call("bytes.damerau_levenshtein", a, b, a_offsets, b_offsets)


def optimal_string_alignment(
    a: Bytes, b: Bytes, a_offsets: Operand | None = None, b_offsets: Operand | None = None
) -> Array:
    """damerau_levenshtein() where exchanged bytes are edited no more. It is faster, but no metric."""
    return call("bytes.optimal_string_alignment", a, b, a_offsets, b_offsets)


def jaro(a: Bytes, b: Bytes, a_offsets: Operand | None = None, b_offsets: Operand | None = None) -> Array:
    """Jaro's similarity of each pair, from 0 to 1."""
    return jaro_winkler(a, b, a_offsets, b_offsets, prefix_weight=0)


def jaro_winkler(
    a: Bytes,
    b: Bytes,
    a_offsets: Operand | None = None,
    b_offsets: Operand | None = None,
    *,
    prefix_weight: float = 0.1,
) -> Array:
    """jaro(), raised for a common prefix of up to 4 bytes where it is above 0.7."""
    return call("bytes.jaro_winkler", a, b, a_offsets, b_offsets, prefix_weight)


def simhash(data: Bytes, n: int = 4, offsets: Operand | None = None) -> Array:
    """A uint64 for each message, from its runs of `n` bytes. Those of similar messages differ in few bits."""
    return call("bytes.simhash", data, n, offsets)


def minhash(
    data: Bytes, n: int = 5, offsets: Operand | None = None, *, permutations: int = 128, seed: int = 1
) -> Array:
    """A row of uint32 for each message.

    The share of places in which two rows agree estimates the Jaccard similarity of their sets of runs of `n` bytes.
    """
    return call("bytes.minhash", data, n, offsets, permutations, seed)


def ngram_counts(data: Bytes, n: int, offsets: Operand | None = None) -> Ngrams:
    """Each message's distinct runs of `n` bytes, from 1 to 8, in ascending order, and how often each occurs."""
    return Ngrams(*call_many("bytes.ngram_counts", data, n, offsets))
