"""Times the decompression of resident 64 KiB blocks of text, in bytes of output, and checks all of the output.

    decompression_race.py --devices cuda,webgpu,cpu --transfers --peers

A time is one call and its wait. The peers use one core.
"""

import collections
import functools
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import cramjam
import lz4.block
import lz4.frame
import numpy as np
from byte_contest import Race, main

import treadle as td

BLOCK = 1 << 16
Coder = Callable[[bytes], bytes]
FORMATS: dict[str, tuple[str, Coder, Coder]] = {
    "lz4-block": (
        "liblz4",
        functools.partial(lz4.block.compress, store_size=False),
        functools.partial(lz4.block.decompress, uncompressed_size=BLOCK),
    ),
    "lz4": ("liblz4", functools.partial(lz4.frame.compress, content_checksum=True), lz4.frame.decompress),
    "deflate": ("zlib", functools.partial(zlib.compress, wbits=-15), functools.partial(zlib.decompress, wbits=-15)),
    "gzip": ("zlib", functools.partial(zlib.compress, wbits=31), functools.partial(zlib.decompress, wbits=31)),
    "zstd": ("libzstd", lambda x: bytes(cramjam.zstd.compress(x, 3)), lambda x: bytes(cramjam.zstd.decompress(x))),
    "snappy": (
        "snap",
        lambda x: bytes(cramjam.snappy.compress_raw(x)),
        lambda x: bytes(cramjam.snappy.decompress_raw(x)),
    ),
}


def format_races(text: bytes, format: str) -> Iterator[Race]:
    peer, pack, unpack = FORMATS[format]
    with ThreadPoolExecutor() as pool:
        streams = list(pool.map(lambda at: pack(text[at : at + BLOCK]), range(0, len(text), BLOCK)))
    data = b"".join(streams)
    offsets = np.cumsum([0, *map(len, streams)])
    print(f"{format}: the text is {len(text) / len(data):.1f} times its compressed size")

    def race(name: str, sizes: int | None) -> Race:
        return Race(
            name,
            data,
            lambda x: td.bytes.decompress(x, format, offsets, sizes=sizes)[0],
            lambda found: np.array_equal(found.view(np.uint64), np.frombuffer(text, np.uint64)),
            counted_bytes=len(text),
        )

    yield race(format, None)
    stated = race(f"{format}, sizes given", BLOCK)
    yield stated._replace(peers=((peer, lambda: collections.deque(map(unpack, streams), 0)),))


def races(text: bytes) -> Iterator[Race]:
    for format in FORMATS:
        yield from format_races(text, format)


if __name__ == "__main__":
    main(races, __doc__)
