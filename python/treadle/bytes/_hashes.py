"""Checksums and digests."""

from treadle._core import Array, call
from treadle._typing import Bytes, Operand

__all__ = ["hash", "hmac", "rolling_hash"]


def hash(data: Bytes, algorithm: str, offsets: Operand | None = None, *, key: Bytes | None = None) -> Array:
    """A row of digest bytes for each message, and one row without offsets.

    The algorithm is "adler32", "crc32", "fnv1a32", "fnv1a64", "xxh64", "xxh3_64", "xxh3_128", "md5", "sha1", "sha224",
    "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s" or "blake3".
    BLAKE2 may have a `key`, and "siphash24" and "siphash13" need one of 16 bytes. CRC-32 and BLAKE3 are parallel within
    a message; the others are fast only on many messages.
    """
    if key is not None:
        return call("bytes.keyed_hash", data, key, algorithm, offsets)
    return call("bytes.hash", data, algorithm, offsets)


def hmac(data: Bytes, key: Bytes, algorithm: str, offsets: Operand | None = None) -> Array:
    """hash() with a key, as in RFC 2104, for MD5, the SHAs and BLAKE2."""
    return call("bytes.hmac", data, key, algorithm, offsets)


def rolling_hash(data: Bytes, window: int, base: int = 16777619) -> Array:
    """Each window's bytes as the digits of a number in `base`, highest first, modulo 2**32."""
    return call("bytes.rolling_hash", data, window, base)
