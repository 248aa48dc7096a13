"""Decompression of many streams at once."""

import enum
from typing import NamedTuple, overload

from treadle._core import Array, call_many
from treadle._typing import Bytes, Operand

__all__ = ["Decompressed", "Fault", "decompress", "try_decompress"]


class Fault(enum.IntEnum):
    """Why a message did not decompress."""

    NONE = 0
    TRUNCATED = 1
    BAD_HEADER = 2
    NEEDS_DICTIONARY = 3
    BAD_BLOCK = 4
    BAD_CODE = 5
    BAD_DISTANCE = 6
    BAD_CHECKSUM = 7
    WRONG_SIZE = 8
    TOO_LARGE = 9
    TRAILING_BYTES = 10


class Decompressed(NamedTuple):
    """The output and its offsets, and for each message its Fault and how many of its bytes were read."""

    data: Array
    offsets: Array
    faults: Array
    consumed: Array


@overload
def decompress(
    data: Bytes,
    format: str,
    offsets: None = None,
    *,
    sizes: Operand | None = None,
    max_size: int = ...,
    max_total: int | None = None,
) -> Array: ...
@overload
def decompress(
    data: Bytes,
    format: str,
    offsets: Operand,
    *,
    sizes: Operand | None = None,
    max_size: int = ...,
    max_total: int | None = None,
) -> tuple[Array, Array]: ...
def decompress(
    data: Bytes,
    format: str,
    offsets: Operand | None = None,
    *,
    sizes: Operand | None = None,
    max_size: int = 1 << 30,
    max_total: int | None = None,
) -> Array | tuple[Array, Array]:
    """Decompresses a stream, or a batch of them into (data, offsets).

    The format is "gzip", "zlib", "deflate", "zstd", "snappy", "snappy-framed", "lz4" or "lz4-block".

    It verifies checksums, and raises ValueError with the first bad message and its fault. `sizes` are those of the
    outputs, or one for all, and save decoding twice. A message may give `max_size` bytes, and all together `max_total`,
    which is by default 4 GiB or `max_size` if that is more.
    """
    plain, places, _, _ = call_many("bytes.decompress", data, format, offsets, sizes, max_size, max_total, True)
    return plain if offsets is None else (plain, places)


def try_decompress(
    data: Bytes,
    format: str,
    offsets: Operand | None = None,
    *,
    sizes: Operand | None = None,
    max_size: int = 1 << 30,
    max_total: int | None = None,
) -> Decompressed:
    """decompress() in which a bad message fails alone, and keeps what was decoded before its fault was noticed."""
    return Decompressed(*call_many("bytes.decompress", data, format, offsets, sizes, max_size, max_total, False))
