"""Literals, globs and regular expressions, many at once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import treadle
from treadle._core import Array, call_any, call_many
from treadle._typing import Bytes, Operand

__all__ = ["Hits", "Pattern", "grep", "pack", "search"]


@dataclass(frozen=True)
class Pattern:
    """A pattern with a syntax of its own. "hex" is pairs of digits, any of which may be `?`. A str is taken as UTF-8."""

    text: str | bytes
    syntax: Literal["literal", "hex", "glob", "regex"] | None = None
    """None follows the search's `regex` and `glob`."""
    ignore_case: bool = False
    name: str = ""


Patterns = str | bytes | Pattern | Iterable[str | bytes | Pattern]


class Hits(tuple[Array, Array, Array]):
    """(pattern, start, end), in ascending order of the three. A match is data[start:end]."""

    total: Array
    """How many hits there are, listed or not."""
    _offsets: Operand | None

    def __bool__(self) -> bool:
        """Whether there is any. It waits."""
        return bool(self.total)

    @property
    def pattern(self) -> Array:
        """Each hit's place in the list of patterns."""
        return self[0]

    @property
    def start(self) -> Array:
        """The leftmost start of a match with that end."""
        return self[1]

    @property
    def end(self) -> Array:
        """The offset after the match."""
        return self[2]

    @property
    def message(self) -> Array:
        """The number of each hit's message."""
        offsets = treadle.asarray(
            [0] if self._offsets is None else self._offsets, treadle.int64, device=self.start.device
        )
        return treadle.searchsorted(offsets, self.start, side="right") - 1

    @property
    def is_cut(self) -> bool:
        """Whether there are more hits than max_hits let it list. It waits."""
        return int(self.total) > len(self.start)


def search(
    data: Bytes,
    patterns: Patterns,
    regex: bool = False,
    *,
    glob: bool = False,
    ignore_case: bool = False,
    offsets: Operand | None = None,
    max_hits: int | None = None,
) -> Hits:
    """Finds, for each pattern, every offset at which a match ends, with the leftmost start of a match that ends there.

    A str or bytes is a literal, unless `regex` or `glob` is set. No match leaves its message, and offsets count from
    the start of the data. It waits for the number of hits; with `max_hits` it does not, and lists at most so many.
    Raises ValueError, which names the pattern, if one is malformed, unsupported or too large.
    """
    columns = pattern_columns(patterns, regex, glob, ignore_case)
    return hits_of(call_many("bytes.search", data, *columns, offsets, max_hits), offsets)


def pattern_columns(patterns: Patterns, regex: bool, glob: bool, ignore_case: bool) -> list[object]:
    """Texts, syntaxes, cases and names, as the table of operations takes them."""
    if regex and glob:
        raise ValueError("search: takes `regex` or `glob`, not both; a Pattern has a syntax of its own")
    listed = [patterns] if isinstance(patterns, str | bytes | Pattern | re.Pattern) else list(patterns)
    if any(issubclass(kind, re.Pattern) for kind in set(map(type, listed))):
        raise TypeError("search: takes no compiled expression; pass its `pattern`, with regex=True")
    usual = "regex" if regex else "glob" if glob else "literal"
    if not any(isinstance(one, Pattern) for one in listed):
        return [listed, usual, ignore_case, ""]
    rows = [
        (one.text, one.syntax or usual, one.ignore_case or ignore_case, one.name)
        if isinstance(one, Pattern)
        else (one, usual, ignore_case, "")
        for one in listed
    ]
    return list(zip(*rows, strict=True))


def hits_of(found: Sequence[Array], offsets: Operand | None = None) -> Hits:
    """Hits of the three lists and their total."""
    *lists, total = found
    hits = Hits(lists)
    hits.total, hits._offsets = total, offsets
    return hits


def grep(
    text: Bytes,
    patterns: str | bytes | Iterable[str | bytes],
    syntax: Literal["basic", "extended", "fixed"] = "basic",
    *,
    ignore_case: bool = False,
    whole_words: bool = False,
    whole_lines: bool = False,
) -> tuple[Array, Array]:
    """Where each line starts and ends, without its LF, in which any of the patterns matches as it does for grep.

    The text is UTF-8. Raises ValueError if a pattern is malformed, or has a back reference.
    """
    listed = [patterns] if isinstance(patterns, str | bytes) else list(patterns)
    start, end = call_many("bytes.grep", text, listed, syntax, ignore_case, whole_words, whole_lines)
    return start, end


def pack(name: str) -> list[Pattern]:
    """The named patterns of "signatures", which start files, or "tokens", such as URLs, JWTs and PEM blocks."""
    return [Pattern(text, syntax, name=own) for text, syntax, own in call_any("bytes.pack", name)]
