"""Algorithms on arrays of uint8 with one axis.

`offsets` cut the data into messages. They ascend from 0 to its length, so there is one more than there are messages,
and results gain a first axis with an entry for each message.
"""

import builtins
from typing import NamedTuple, TypeAlias, overload

from treadle._core import Array, call, call_many
from treadle._typing import Operand

__all__ = [
    "Decoded",
    "Statistics",
    "block_entropy",
    "byte_swap",
    "compare",
    "count",
    "decode",
    "encode",
    "entropy",
    "hash",
    "histogram",
    "hmac",
    "rolling_hash",
    "sliding_entropy",
    "statistics",
    "try_decode",
    "validate_utf8",
]

_Data: TypeAlias = Operand | builtins.bytes | bytearray | memoryview


class Statistics(NamedTuple):
    """What `ent` reports. The variance is the population's, and the serial correlation of constant data is NaN."""

    entropy: Array
    chi_square: Array
    mean: Array
    variance: Array
    standard_deviation: Array
    serial_correlation: Array


class Decoded(NamedTuple):
    """The messages, their offsets, and the offset in each input of its first bad byte, or -1."""

    data: Array
    offsets: Array
    first_bad: Array


def histogram(data: _Data, offsets: Operand | None = None) -> Array:
    """How often each of the 256 values occurs, as int64."""
    return call("bytes.histogram", data, offsets)


def statistics(data: _Data, offsets: Operand | None = None) -> Statistics:
    """All of Statistics from one pass, in the default float. For no bytes the entropy is 0 and the others are NaN."""
    return Statistics(*call_many("bytes.statistics", data, offsets))


def entropy(data: _Data, offsets: Operand | None = None) -> Array:
    """The Shannon entropy in bits a byte."""
    return statistics(data, offsets).entropy


def sliding_entropy(data: _Data, window: int, stride: int = 1) -> Array:
    """The Shannon entropy of each window that starts at a multiple of `stride`, in bits a byte, as float32.

    It is within 1e-5, has the same bits on every device, and takes no more work a byte for a longer window.
    """
    return call("bytes.sliding_entropy", data, window, stride)


def block_entropy(data: _Data, block: int) -> Array:
    """sliding_entropy() of consecutive blocks, the last of which may be short."""
    return call("bytes.block_entropy", data, block)


@overload
def encode(data: _Data, codec: str, offsets: None = None, *, wrap: int = 0, pad: bool = True) -> Array: ...
@overload
def encode(data: _Data, codec: str, offsets: Operand, *, wrap: int = 0, pad: bool = True) -> tuple[Array, Array]: ...
def encode(
    data: _Data, codec: str, offsets: Operand | None = None, *, wrap: int = 0, pad: bool = True
) -> Array | tuple[Array, Array]:
    """Encodes as "base64", "base64url", "base32", "hex", "percent" or "backslash-u". A batch gives (data, offsets).

    The first four write lines of `wrap` characters, if that is not 0. "backslash-u" takes only UTF-8.
    """
    text, places = call_many("bytes.encode", data, codec, offsets, wrap, pad)
    return text if offsets is None else (text, places)


@overload
def decode(data: _Data, codec: str, offsets: None = None) -> Array: ...
@overload
def decode(data: _Data, codec: str, offsets: Operand) -> tuple[Array, Array]: ...
def decode(data: _Data, codec: str, offsets: Operand | None = None) -> Array | tuple[Array, Array]:
    """Undoes encode(). It waits, and raises ValueError with the offset of the first bad byte.

    Base64, base32 and hex may have blanks and line ends anywhere, a UTF-8 byte-order mark, and no padding.
    """
    plain, places, _ = call_many("bytes.decode", data, codec, offsets, True)
    return plain if offsets is None else (plain, places)


def try_decode(data: _Data, codec: str, offsets: Operand | None = None) -> Decoded:
    """decode() that neither waits nor raises for bad input. A bad message's bytes are unspecified; it spoils no other."""
    return Decoded(*call_many("bytes.decode", data, codec, offsets, False))


def validate_utf8(data: _Data, offsets: Operand | None = None) -> Array:
    """The offset of the first sequence that is not well-formed, as UnicodeDecodeError.start has it, or -1."""
    return call("bytes.validate_utf8", data, offsets)


def byte_swap(data: _Data, width: int) -> Array:
    """Reverses each group of `width` bytes, which divides the length."""
    return call("bytes.byte_swap", data, width)


def compare(a: _Data, b: _Data) -> Array:
    """The first offset at which the two differ or only one has ended, or -1 if they are equal."""
    return call("bytes.compare", a, b)


def count(data: _Data, value: int, offsets: Operand | None = None) -> Array:
    """How many bytes equal `value`, as int64."""
    return call("bytes.count", data, value, offsets)


def hash(data: _Data, algorithm: str, offsets: Operand | None = None) -> Array:
    """A row of digest bytes for each message, and one row without offsets.

    The algorithm is "crc32", "fnv1a32", "fnv1a64", "xxh64", "md5", "sha1", "sha256", "sha384", "sha512" or "blake3".
    CRC-32 and BLAKE3 are parallel within a message; the others are fast only on many messages.
    """
    return call("bytes.hash", data, algorithm, offsets)


def hmac(data: _Data, key: _Data, algorithm: str, offsets: Operand | None = None) -> Array:
    """hash() with a key, as in RFC 2104, for MD5 and the SHAs."""
    return call("bytes.hmac", data, key, algorithm, offsets)


def rolling_hash(data: _Data, window: int, base: int = 16777619) -> Array:
    """Each window's bytes as the digits of a number in `base`, highest first, modulo 2**32."""
    return call("bytes.rolling_hash", data, window, base)
