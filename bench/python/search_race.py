"""Times search on resident data and with its upload, beside Hyperscan on one core, and checks the hits against those.

    search_race.py --devices cuda,webgpu

A time is one call and its wait. Text is 64 MiB of the C and C++ headers under --headers, repeated.
"""

import argparse
import collections
import random
import re
import string
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import hyperscan
import numpy as np
from byte_contest import header_text
from contenders import median_seconds

import treadle as td

ALPHANUMERIC = string.ascii_letters + string.digits


class Race(NamedTuple):
    name: str
    tile: bytes  # The data repeats it.
    patterns: list[bytes]
    regex: bool = False


def rare_words(text: bytes, count: int) -> list[bytes]:
    """Together they hit about once in 10 KB."""
    uses = collections.Counter(re.findall(rb"\b\w{6,20}\b", text))
    most = max(len(text) // 10_000 // count, 1)
    return random.Random(1).sample(sorted(word for word, seen in uses.items() if most // 3 <= seen <= most), count)


def token_kinds(rng: random.Random) -> dict[str, Callable[[], str]]:
    """Fifty expressions, each with a maker of matches."""

    def run(letters: str, length: int) -> str:
        return "".join(rng.choices(letters, k=length))

    def token(prefix: str, letters: str, least: int, most: int) -> Callable[[], str]:
        return lambda: prefix + run(letters, rng.randint(least, most))

    digits, hexadecimal = string.digits, "0123456789abcdef"
    classes = {"A-Za-z0-9": ALPHANUMERIC, "0-9a-f": hexadecimal, "A-Z0-9": string.ascii_uppercase + digits}
    kinds: dict[str, Callable[[], str]] = {}
    while len(kinds) < 40:
        prefix = run(string.ascii_lowercase, rng.randint(2, 4)) + rng.choice("_-")
        name, least = rng.choice(list(classes)), rng.choice([16, 20, 32])
        most = least + rng.choice([0, 8, 20])
        kinds[f"{prefix}[{name}]{{{least},{most}}}"] = token(prefix, classes[name], least, most)
    return kinds | {
        r"\b\d{1,3}(\.\d{1,3}){3}\b": lambda: ".".join(str(rng.randrange(256)) for _ in range(4)),
        r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": lambda: str(uuid.UUID(int=rng.getrandbits(128))),
        r"[\w.+-]+@[a-z0-9-]+\.[a-z]{2,}": lambda: f"{run(ALPHANUMERIC, 9)}@example.org",
        r"\b[0-9a-f]{40}\b": lambda: run(hexadecimal, 40),
        r"([0-9A-F]{2}:){5}[0-9A-F]{2}": lambda: ":".join(run("0123456789ABCDEF", 2) for _ in range(6)),
        r"\b\d{4}( \d{4}){3}\b": lambda: " ".join(run(digits, 4) for _ in range(4)),
        r"\b\d{3}-\d{2}-\d{4}\b": lambda: "-".join(run(digits, length) for length in (3, 2, 4)),
        r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": lambda: f"{run(digits, 4)}-01-02T03:04:{run(digits, 2)}",
        r"[A-Za-z0-9+/]{40,}==": lambda: run(ALPHANUMERIC, 86) + "==",
        r"\b[A-Z]{2}\d{2}[A-Z]{4}\d{14}\b": lambda: f"GB{run(digits, 2)}BANK{run(digits, 14)}",
    }


def token_race(text: bytes) -> Race:
    rng = random.Random(2)
    kinds = token_kinds(rng)
    planted = bytearray(text)
    # A thousand of each in 1 GiB.
    makers = list(kinds.values()) * max(round(1000 * len(text) / 2**30), 1)
    for make, place in zip(makers, rng.sample(range(1, len(text) // 128 - 1), len(makers)), strict=True):
        token = f" {make()} ".encode()
        planted[128 * place : 128 * place + len(token)] = token
    return Race("50 expressions", bytes(planted), [kind.encode() for kind in kinds], regex=True)


def races(text: bytes) -> Iterator[Race]:
    yield Race("one literal", text, [b"Free Software Foundation"])
    yield Race("1,000 literals", text, rare_words(text, 1000))
    yield token_race(text)
    yield Race("a hit every 8 bytes", b"needle, " * (len(text) // 8), [b"needle"])
    letters = np.random.default_rng(3).choice(np.frombuffer(b"ab", np.uint8), len(text) - 2).tobytes()
    # Without a c, a filter would see at once that nothing matches.
    yield Race(
        "never resynchronising", letters + (b"bc" if letters.count(b"b") % 2 else b"ac"), [b"^(a|ba*b)*c"], regex=True
    )


def by_hyperscan(race: Race) -> tuple[Any, float]:
    """The hits in one tile, and its speed there. A dense case would time Python's calls, so it takes 1 MiB."""
    database = hyperscan.Database()
    patterns = race.patterns if race.regex else [re.escape(literal) for literal in race.patterns]
    flags = [hyperscan.HS_FLAG_SOM_LEFTMOST] * len(patterns)
    database.compile(expressions=patterns, ids=list(range(len(patterns))), flags=flags)
    data = race.tile[: 1 << 20] if race.patterns == [b"needle"] else race.tile
    found: list[tuple[int, ...]] = []
    begin = time.perf_counter()
    database.scan(data, match_event_handler=lambda *hit: found.append(hit[:3]))
    seconds = time.perf_counter() - begin
    return np.array(sorted(found), np.int64).reshape(-1, 3), len(data) / seconds


def report(race: Race, expected: Any, device: str, size: int) -> None:
    data = td.tile(td.asarray(race.tile, device=device), size // len(race.tile)) + 0
    td.eval(data)  # A tile alone is a view, which each search would copy.
    begin = time.perf_counter()
    total = int(td.bytes.search(data, race.patterns, race.regex, max_hits=0).total)

    def run(source: td.Array) -> td.bytes.Hits:
        hits = td.bytes.search(source, race.patterns, race.regex, max_hits=total)
        td.eval(*hits)
        td.synchronize()
        return hits

    hits = run(data)
    first = time.perf_counter() - begin
    within = hits.end <= expected[:, 2].max(initial=0)
    if not np.array_equal(np.stack([np.asarray(column[within]) for column in hits], 1), expected) or hits.is_cut:
        raise SystemExit(f"{race.name} is wrong on {device}")
    resident = median_seconds(lambda: run(data), least_runs=3, seconds=0.05)
    uploaded = median_seconds(lambda: run(td.asarray(race.tile, device=device)), least_runs=2, seconds=0)
    print(
        f"  {device:8}{size / resident / 1e9:8.1f} GB/s, {len(race.tile) / uploaded / 1e9:5.1f} with the upload;"
        f" {total:,} hits; the first call took {first:.1f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cuda,webgpu")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--headers", type=Path, default=Path("/usr/include"))
    parser.add_argument("--only", default="", help="a part of the workloads' names")
    options = parser.parse_args()
    for race in races(header_text(options.headers, min(options.mebibytes, 64) << 20)):
        if options.only in race.name:
            expected, speed = by_hyperscan(race)
            print(f"{race.name}: Hyperscan {speed / 1e9:.2f} GB/s")
            for device in options.devices.split(","):
                report(race, expected, device, options.mebibytes << 20)


if __name__ == "__main__":
    main()
