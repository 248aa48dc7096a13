"""Times whole runs of treadle search, hash and stats on a file in the page cache, beside rg, b3sum and sha256sum.

Each row is the median of three runs, after one that fills the kernel cache; a peer that takes 10 s runs once. The
last line of output must be the same on every device, and a digest or a literal's count the same as the peer's.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from byte_contest import header_text

BLOCK = 64 << 20
SERIAL_BYTES = 512 << 20


def rare_words(text: bytes) -> list[bytes]:
    """A thousand words that together occur about once in 10 KB."""
    counts = Counter(re.findall(rb"\b[A-Za-z_]{6,20}\b", text))
    ranked = sorted(counts, key=lambda word: (abs(counts[word] - len(text) / 1e7), word))
    return random.Random(1).sample([word for word in ranked if len(word) >= 12][:2000], 1000)


def timed(command: list[str], path: Path, output: Path) -> tuple[float, float]:
    """Seconds and peak MiB. GNU time starts the command, since a child of this process would inherit its peak."""
    with output.open("wb") as out:
        start = time.perf_counter()
        run = subprocess.run(["time", "-f%M", *command, path], stdout=out, stderr=subprocess.PIPE, check=False)
        seconds = time.perf_counter() - start
    if run.returncode > 1:
        raise SystemExit(run.stderr.decode())
    return seconds, int(run.stderr.split()[-1]) / 1024


def race(title: str, commands: dict[str, list[str]], path: Path, peer_agrees: bool) -> None:
    output = path.with_name("output")
    answers = set()
    for name, command in commands.items():
        runs = [timed(command, path, output)]
        if command[0] == "treadle" or runs[0][0] < 10:
            runs = [timed(command, path, output) for _ in range(3)]
        seconds, peak = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
        last = output.read_text().splitlines()[-1].replace(str(path), "").strip(": ")
        if peer_agrees or command[0] == "treadle":
            answers.add(last)
        speed = path.stat().st_size / seconds / 1e9
        print(f"{title:22}{name:10}{seconds:7.2f} s{speed:7.2f} GB/s{peak:7.0f} MiB  {last[:40]}", flush=True)
    if len(answers) != 1:
        raise SystemExit(f"{title}: the answers differ: {answers}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=8192, help="the file's size, a multiple of 64")
    parser.add_argument("--devices", default="auto,cpu")
    parser.add_argument("--only", default="", help="an expression that the titles to run contain")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), header_text(Path("/usr/include"), BLOCK)
        (folder / "words").write_bytes(b"\n".join(rare_words(text)) + b"\n")
        for file, size in {"serial": SERIAL_BYTES, "long": options.mib << 20}.items():
            with (folder / file).open("wb") as out:
                out.writelines([text] * (min(size, options.mib << 20) // BLOCK))
        words = str(folder / "words")
        rows = [
            ("one literal", "search -c -e pthread_mutex_lock", "rg -aF --count-matches pthread_mutex_lock", True),
            ("1,000 literals", f"search -f {words}", f"rg -aFob -f {words}", False),
            ("signatures", "search -c --pack signatures", "", False),
            ("tokens", "search -c --pack tokens", "", False),
            ("stats", "stats", "", False),
            ("blake3", "hash -a blake3", "b3sum", True),
            ("sha256", "hash", "sha256sum", True),
        ]
        for title, ours, peer, peer_agrees in rows:
            devices = ["auto"] if title == "sha256" else options.devices.split(",")
            commands = {device: ["treadle", *ours.split(), "--device", device] for device in devices}
            if peer and not options.no_peers:
                commands[peer.split()[0]] = peer.split()
            if re.search(options.only, title):
                race(title, commands, folder / ("serial" if title == "sha256" else "long"), peer_agrees)


if __name__ == "__main__":
    main()
