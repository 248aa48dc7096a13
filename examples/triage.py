"""Sorts files by rules over their hits, sizes and entropies. All files are one batch, and each rule is an expression.

triage.py FILE...
"""

import sys
from pathlib import Path

import numpy as np

import treadle as td


def triage(files: list[bytes], device: str | None = None) -> dict[str, td.Array]:
    """For each rule, whether each file meets it."""
    data = td.asarray(b"".join(files), device=device)
    offsets = td.asarray(np.cumsum([0, *map(len, files)]), device=device)
    patterns = [*td.bytes.pack("signatures"), *td.bytes.pack("tokens")]
    hits = td.bytes.search(data, patterns, offsets=offsets)
    counts = td.bincount(hits.message * len(patterns) + hits.pattern, minlength=len(files) * len(patterns))
    columns = td.reshape(counts, (len(files), len(patterns)))
    count = {pattern.name: columns[:, k] for k, pattern in enumerate(patterns)}
    size = td.diff(offsets)
    entropy = td.bytes.entropy(data, offsets)
    return {
        "credentials": count["pem"] + count["jwt"] > 0,
        "address list": (count["email"] >= 3) & (size < 200 * count["email"]),
        "packed program": (count["elf"] + count["pe"] > 0) & (size > 4096) & (entropy > 7.2),
    }


def main() -> None:
    paths = sys.argv[1:]
    try:
        files = [Path(path).read_bytes() for path in paths]
    except OSError as error:
        sys.exit(str(error))
    for rule, met in triage(files).items():
        for number in np.flatnonzero(np.asarray(met)):
            print(f"{paths[number]!r}: {rule}")


if __name__ == "__main__":
    main()
