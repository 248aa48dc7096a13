"""Checksums and digests."""

from treadle._core import Array, call
from treadle._typing import Bytes, Operand

__all__ = ["hash", "hmac", "rolling_hash"]


def hash(data: Bytes, algorithm: str, offsets: Operand | None = None) -> Array:
    """A row of digest bytes for each message, and one row without offsets.

    The algorithm is "crc32", "fnv1a32", "fnv1a64", "xxh64", "md5", "sha1", "sha256", "sha384", "sha512" or "blake3".
    CRC-32 and BLAKE3 are parallel within a message; the others are fast only on many messages.
    """
    return call("bytes.hash", data, algorithm, offsets)


def hmac(data: Bytes, key: Bytes, algorithm: str, offsets: Operand | None = None) -> Array:
    """hash() with a key, as in RFC 2104, for MD5 and the SHAs."""
    return call("bytes.hmac", data, key, algorithm, offsets)


def rolling_hash(data: Bytes, window: int, base: int = 16777619) -> Array:
    """Each window's bytes as the digits of a number in `base`, highest first, modulo 2**32."""
    return call("bytes.rolling_hash", data, window, base)
