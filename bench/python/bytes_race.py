"""Times the byte library on resident data, and checks each result against another library's.

    bytes_race.py --devices cuda,webgpu,cpu --transfers --peers

A time is one call and its wait. --peers needs the b3sum command, which uses all cores; the other peers use one.
"""

import base64
import hashlib
import subprocess
import tempfile
import zlib
from collections.abc import Iterator

import blake3
import numpy as np
from byte_contest import Race, main

import treadle as td

BLOCK = 4096


def entropy_of(block: bytes) -> float:
    shares = np.unique(np.frombuffer(block, np.uint8), return_counts=True)[1] / len(block)
    return float(-(shares * np.log2(shares)).sum())


def entropy_race(kind: str, data: bytes) -> Race:
    return Race(
        f"block entropy, {kind}",
        data,
        lambda x: td.bytes.block_entropy(x, BLOCK),
        lambda found: abs(found[-1] - entropy_of(data[-BLOCK:])) < 1e-5,
    )


def statistics_races(text: bytes) -> Iterator[Race]:
    size = len(text)
    yield entropy_race("text", text)
    yield entropy_race("random", np.random.default_rng(1).bytes(size >> 4) * 16)
    yield entropy_race("one value", bytes(size))
    spaces = text.count(32)
    yield Race("histogram", text, td.bytes.histogram, lambda found: found[32] == spaces and found.sum() == size)


def base64_race(name: str, plain: bytes, encoded: bytes, size: int) -> Race:
    repeats = size // len(encoded)
    return Race(
        name,
        encoded * repeats,
        lambda x: td.bytes.try_decode(x, "base64").data,
        lambda found: found.tobytes() == plain * repeats,
    )


def codec_races(text: bytes) -> Iterator[Race]:
    size = len(text)
    # Latin, Cyrillic, Chinese and emoji, which take 1 to 4 bytes.
    codes = np.random.default_rng(1).choice([0x41, 0x410, 0x4E00, 0x1F600], 1 << 16) + np.arange(1 << 16) % 26
    mixed = "".join(map(chr, codes)).encode()
    for name, data in [("UTF-8 validation", text), ("UTF-8 validation, four scripts", mixed * (size // len(mixed)))]:
        yield Race(name, data, td.bytes.validate_utf8, lambda found: found == -1)
    plain = text[: 57 * (size >> 12)]
    yield base64_race("base64 decoding", plain, base64.b64encode(plain), size)
    yield base64_race("base64 decoding, in lines", plain, base64.encodebytes(plain), size)


def hash_races(text: bytes) -> Iterator[Race]:
    size = len(text)
    view = memoryview(text)
    last = hashlib.sha256(text[-BLOCK:]).digest()
    yield Race(
        "SHA-256 of 4 KiB messages",
        text,
        lambda x: td.bytes.hash(x, "sha256", td.arange(0, size + 1, BLOCK, device=x.device)),
        lambda found: found[-1].tobytes() == last,
        (("hashlib", lambda: [hashlib.sha256(view[at : at + BLOCK]).digest() for at in range(0, size, BLOCK)]),),
    )
    tree = blake3.blake3(text).digest()
    with tempfile.NamedTemporaryFile() as file:
        file.write(text)
        file.flush()
        yield Race(
            "BLAKE3",
            text,
            lambda x: td.bytes.hash(x, "blake3"),
            lambda found: found.tobytes() == tree,
            (("b3sum", lambda: subprocess.run(["b3sum", file.name], check=True, capture_output=True)),),
        )
    crc = zlib.crc32(text).to_bytes(4, "big")
    yield Race(
        "CRC-32",
        text,
        lambda x: td.bytes.hash(x, "crc32"),
        lambda found: found.tobytes() == crc,
        (("zlib", lambda: zlib.crc32(text)),),
    )


def races(text: bytes) -> Iterator[Race]:
    for family in (statistics_races, codec_races, hash_races):
        yield from family(text)


if __name__ == "__main__":
    main(races, __doc__)
