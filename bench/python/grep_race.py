"""Times whole runs of treadle grep beside ripgrep, on a source tree in the page cache, and checks their lines.

Each figure is the median of 9 runs, after one that fills the caches.
"""

import argparse
import random
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str]) -> tuple[list[bytes], float, float]:
    """The lines in order, and the milliseconds of the clock and of all cores."""
    lines = sorted(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    walls, cpus = [], []
    for _ in range(9):
        wall, cpu = time.perf_counter(), cpu_seconds()
        subprocess.run(command, stdout=subprocess.PIPE, check=True)
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
    return lines, 1e3 * statistics.median(walls), 1e3 * statistics.median(cpus)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", default="/usr/include")
    tree = parser.parse_args().tree
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder) / "short"
        short.write_text("one\ntwo\nthree\nfour\nfive\n")
        words = Path(folder) / "words"
        found = subprocess.run(["rg", "-uuuoIw", "[A-Za-z_]{8,}", tree], stdout=subprocess.PIPE, check=True).stdout
        words.write_bytes(b"\n".join(random.Random(1).sample(sorted(set(found.split())), 10_000)))
        races = [
            ["three", str(short)],
            ["mutex_lock", tree],
            ["-n", r"[a-z]+_alloc\(", tree],
            ["-i", "todo|fixme|hack", tree],
            [r"\w{30}", tree],
            ["-o", ".{0,40}mutex_lock.{0,40}", tree],
            ["-o", "0x[0-9a-f]+", tree],
            ["-f", str(words), tree],
        ]
        for arguments in races:
            ours = timed(["treadle", "grep", "-rE", *arguments])
            peer = timed(["rg", "-uuu", *arguments])
            if ours[0] != peer[0]:
                raise SystemExit(f"the lines for {arguments} differ")
            print(
                f"{' '.join(arguments[:-1]):24}{ours[1]:7.1f} ms, CPU {ours[2]:7.1f}; rg {peer[1]:7.1f}, CPU {peer[2]:7.1f}"
            )


if __name__ == "__main__":
    main()
