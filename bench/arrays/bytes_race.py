"""Times the byte library on resident data, and checks each result against the standard library's.

    bytes_race.py --devices cuda,webgpu

A time is one call and its wait. Text is the C and C++ headers under --headers, repeated.
"""

import argparse
import base64
import hashlib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from contenders import median_seconds, treadle

import treadle as td

BLOCK = 4096


class Race(NamedTuple):
    name: str
    data: bytes
    program: Callable[[td.Array], td.Array]
    is_right: Callable[[Any], Any]


def header_text(folder: Path, size: int) -> bytes:
    text = "".join(path.read_text(errors="replace") for path in sorted(folder.rglob("*.h*")) if path.is_file()).encode()
    return (
        (text * (size // len(text))).ljust(size)
        if len(text) <= size
        else text[:size].decode(errors="ignore").encode().ljust(size)
    )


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


def races(text: bytes) -> Iterator[Race]:
    size = len(text)
    plain = text[: size // 4 * 3]
    lines = base64.encodebytes(text[: 57 << 10])
    repeats = size // len(lines)
    crc = zlib.crc32(text).to_bytes(4, "big")
    last = hashlib.sha256(text[-BLOCK:]).digest()
    # The standard library has no BLAKE3. The interpreter's and the CPU's are tested against the reference.
    tree = np.asarray(td.bytes.hash(td.asarray(text, device="cpu"), "blake3"))

    def sha256(x: td.Array) -> td.Array:
        return td.bytes.hash(x, "sha256", td.arange(0, size + 1, BLOCK, device=x.device))

    def decode(x: td.Array) -> td.Array:
        return td.bytes.try_decode(x, "base64").data

    yield entropy_race("text", text)
    yield entropy_race("random", np.random.default_rng(1).bytes(size >> 4) * 16)
    yield entropy_race("one value", bytes(size))
    yield Race("histogram", text, td.bytes.histogram, lambda found: found[32] == text.count(32) and found.sum() == size)
    yield Race("UTF-8 validation", text, td.bytes.validate_utf8, lambda found: found == -1)
    yield Race("base64 decoding", base64.b64encode(plain), decode, lambda found: found.tobytes() == plain)
    yield Race(
        "base64 decoding, in lines",
        lines * repeats,
        decode,
        lambda found: found.tobytes() == text[: 57 << 10] * repeats,
    )
    yield Race("SHA-256 of 4 KiB messages", text, sha256, lambda found: found[-1].tobytes() == last)
    yield Race("BLAKE3", text, lambda x: td.bytes.hash(x, "blake3"), lambda found: (found == tree).all())
    yield Race("CRC-32", text, lambda x: td.bytes.hash(x, "crc32"), lambda found: found.tobytes() == crc)


def report(race: Race, device: str) -> None:
    run = treadle(lambda _, x: race.program(x), np.frombuffer(race.data, np.uint8), device).run
    if not race.is_right(np.asarray(run())):
        raise SystemExit(f"{race.name} is wrong on {device}")
    print(f"{race.name:28}{device:8}{len(race.data) / median_seconds(run, seconds=0.05) / 1e9:8.1f} GB/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cuda,webgpu")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--headers", type=Path, default=Path("/usr/include"))
    options = parser.parse_args()
    for race in races(header_text(options.headers, options.mebibytes << 20)):
        for device in options.devices.split(","):
            report(race, device)


if __name__ == "__main__":
    main()
