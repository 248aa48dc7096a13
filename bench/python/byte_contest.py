"""What the byte library's races share: their text, their options, and how one is timed and checked."""

import argparse
import statistics
import timeit
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from contenders import median_seconds, treadle

import treadle as td


class Race(NamedTuple):
    name: str
    data: bytes
    program: Callable[[td.Array], td.Array]
    is_right: Callable[[Any], Any]
    peers: tuple[tuple[str, Callable[[], Any]], ...] = ()
    counted_bytes: int | None = None  # If not those of the data.


def header_text(folder: Path, size: int) -> bytes:
    text = "".join(path.read_text(errors="replace") for path in sorted(folder.rglob("*.h*")) if path.is_file()).encode()
    return (text * (size // len(text) + 1))[: size - 4].decode(errors="ignore").encode().ljust(size)


def report(race: Race, device: str, transfers: bool) -> None:
    size = (race.counted_bytes or len(race.data)) / 1e9
    host = np.frombuffer(race.data, np.uint8)
    run = treadle(lambda _, x: race.program(x), host, device).run
    if not race.is_right(np.asarray(run())):
        raise SystemExit(f"{race.name} is wrong on {device}")
    line = f"{race.name:32}{device:10}{size / median_seconds(run, least_runs=3, seconds=0.05):8.1f} GB/s"
    if transfers:
        times = timeit.repeat(lambda: np.asarray(race.program(td.asarray(host, device=device))), number=1, repeat=3)
        line += f"{size / statistics.median(times):8.1f} with transfers"
    print(line, flush=True)


def main(races: Callable[[bytes], Iterable[Race]], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", default="cuda,webgpu")
    parser.add_argument("--mebibytes", type=int, default=1024)
    parser.add_argument("--headers", type=Path, default=Path("/usr/include"), help="the text is these, repeated")
    parser.add_argument("--transfers", action="store_true", help="also time from host memory to host memory")
    parser.add_argument("--peers", action="store_true", help="also time other libraries on the CPU")
    options = parser.parse_args()
    for race in races(header_text(options.headers, options.mebibytes << 20)):
        for device in options.devices.split(","):
            report(race, device, options.transfers)
        for name, run in race.peers if options.peers else ():
            speed = (race.counted_bytes or len(race.data)) / 1e9 / timeit.timeit(run, number=1)
            print(f"{race.name:32}{name:10}{speed:8.1f} GB/s", flush=True)
