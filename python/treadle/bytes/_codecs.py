"""Bytes as text, and back."""

from typing import NamedTuple, overload

from treadle._core import Array, call, call_many
from treadle._typing import Bytes, Operand

__all__ = ["Decoded", "decode", "encode", "try_decode", "validate_utf8"]


class Decoded(NamedTuple):
    """The messages, their offsets, and the offset in each input of its first bad byte, or -1."""

    data: Array
    offsets: Array
    first_bad: Array


@overload
def encode(data: Bytes, codec: str, offsets: None = None, *, wrap: int = 0, pad: bool = True) -> Array: ...
@overload
def encode(data: Bytes, codec: str, offsets: Operand, *, wrap: int = 0, pad: bool = True) -> tuple[Array, Array]: ...
def encode(
    data: Bytes, codec: str, offsets: Operand | None = None, *, wrap: int = 0, pad: bool = True
) -> Array | tuple[Array, Array]:
    """Encodes as "base64", "base64url", "base32", "hex", "percent" or "backslash-u". A batch gives (data, offsets).

    The first four write lines of `wrap` characters, if that is not 0. "backslash-u" takes only UTF-8.
    """
    text, places = call_many("bytes.encode", data, codec, offsets, wrap, pad)
    return text if offsets is None else (text, places)


@overload
def decode(data: Bytes, codec: str, offsets: None = None) -> Array: ...
@overload
def decode(data: Bytes, codec: str, offsets: Operand) -> tuple[Array, Array]: ...
def decode(data: Bytes, codec: str, offsets: Operand | None = None) -> Array | tuple[Array, Array]:
    """Undoes encode(). It waits, and raises ValueError with the offset of the first bad byte.

    Base64, base32 and hex may have blanks and line ends anywhere, a UTF-8 byte-order mark, and no padding.
    """
    plain, places, _ = call_many("bytes.decode", data, codec, offsets, True)
    return plain if offsets is None else (plain, places)


def try_decode(data: Bytes, codec: str, offsets: Operand | None = None) -> Decoded:
    r"""decode() that neither waits nor raises for bad input. A bad message spoils no other.

    A `%` or `\u` without its digits stays as it is. After any other fault, a message's bytes are unspecified.
    """
    return Decoded(*call_many("bytes.decode", data, codec, offsets, False))


def validate_utf8(data: Bytes, offsets: Operand | None = None) -> Array:
    """The offset of the first sequence that is not well-formed, as UnicodeDecodeError.start has it, or -1."""
    return call("bytes.validate_utf8", data, offsets)
