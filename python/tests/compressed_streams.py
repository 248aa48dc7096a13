"""Compressed streams of every kind, damage to them, and what the reference libraries make of the result."""

import itertools
import struct
import zlib

import cramjam
import lz4.block
import lz4.frame
import zstandard

FORMATS = ["gzip", "zlib", "deflate", "lz4", "lz4-block", "zstd", "snappy", "snappy-framed"]
WINDOW_BITS = {"gzip": 31, "zlib": 15, "deflate": -15}
STRATEGIES = [zlib.Z_DEFAULT_STRATEGY, zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE]


def sample(rng, size):
    """Literals of skewed frequencies, which get long codes, among runs and matches at all distances."""
    made = bytearray()
    while len(made) < size:
        length = int(rng.choice([1, 3, 5, 17, 40, 300]))
        if made and rng.random() < 0.6:
            distance = min(len(made), int(2 ** rng.uniform(0, 16)))
            made += (made[-distance:][:length] * length)[:length]
        else:
            made += bytes(rng.geometric(0.2, length).clip(0, 255).tolist()) if length < 300 else rng.bytes(20)
    return bytes(made[:size])


def deflated(plain, bits, rng):
    packer = zlib.compressobj(int(rng.choice([0, 1, 6, 9])), 8, bits, int(rng.integers(1, 10)), rng.choice(STRATEGIES))
    cut = int(rng.integers(len(plain) + 1))
    flush = rng.choice([zlib.Z_NO_FLUSH, zlib.Z_PARTIAL_FLUSH, zlib.Z_SYNC_FLUSH])
    return packer.compress(plain[:cut]) + packer.flush(flush) + packer.compress(plain[cut:]) + packer.flush()


def gzip_member(plain, rng):
    flags = int(rng.integers(32))
    header = b"\x1f\x8b\x08" + bytes([flags]) + rng.bytes(6)
    for flag, field in [(4, b"\x13\x00" + rng.bytes(19)), (8, b"name.txt\0"), (16, b"a comment\0")]:
        header += field if flags & flag else b""
    header += struct.pack("<H", zlib.crc32(header) & 0xFFFF) if flags & 2 else b""
    trailer = struct.pack("<II", zlib.crc32(plain), len(plain))
    return header + deflated(plain, -15, rng) + trailer + bytes(int(rng.choice([0, 0, 1, 6])))


def lz4_frame(plain, rng):
    names = ["content_checksum", "block_checksum", "block_linked", "store_size"]
    options = {name: bool(rng.integers(2)) for name in names}
    return among_skippable_frames(lz4.frame.compress(plain, compression_level=int(rng.choice([0, 9])), **options), rng)


def zstd_frame(plain, rng):
    """Its later blocks may repeat the codes of earlier ones."""
    options = {name: bool(rng.integers(2)) for name in ["write_checksum", "write_content_size"]}
    packer = zstandard.ZstdCompressor(int(rng.choice([-5, 1, 3, 9, 19])), **options).compressobj(len(plain))
    frame = b""
    for begin, end in stretches(len(plain), 4, rng):
        frame += packer.compress(plain[begin:end]) if begin < end else b""
        frame += packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) if end < len(plain) else b""
    return among_skippable_frames(frame + packer.flush(), rng)


def snappy_chunks(plain, rng):
    identifier = b"\xff\x06\0\0sNaPpY"
    padding = bytes([rng.choice([0xFE, 0x80]), 2, 0, 0, 0, 0]) * int(rng.integers(2))
    return (bytes(cramjam.snappy.compress(plain)) or identifier) + padding


def stretches(size, most, rng):
    return itertools.pairwise([0, *sorted(rng.integers(size + 1, size=rng.integers(most))), size])


def among_skippable_frames(frame, rng):
    skippable = struct.pack("<II", 0x184D2A50 + int(rng.integers(16)), 3) + b"abc"
    return skippable * int(rng.random() < 0.2) + frame + skippable * int(rng.random() < 0.2)


def compressed(plain, format, rng):
    """With options drawn at random."""
    if format == "lz4-block":
        return lz4.block.compress(plain, store_size=False)
    if format in ("zlib", "deflate"):
        return deflated(plain, WINDOW_BITS[format], rng)
    if format == "snappy":
        return bytes(cramjam.snappy.compress_raw(plain))
    part = {"gzip": gzip_member, "lz4": lz4_frame, "zstd": zstd_frame, "snappy-framed": snappy_chunks}[format]
    return b"".join(part(plain[begin:end], rng) for begin, end in stretches(len(plain), 3, rng))


def damaged(stream, rng):
    """Mostly near the front, where the headers and the codes are."""
    at = int(len(stream) * rng.random() ** 2)
    match rng.integers(6):
        case 0:
            return stream[: rng.integers(len(stream))]
        case 1:
            return stream[:at] + rng.bytes(int(rng.integers(1, 4))) + stream[at + int(rng.integers(4)) :]
        case 2:
            return stream + rng.bytes(int(rng.integers(1, 6)))
        case _:
            return stream[:at] + bytes([stream[at] ^ 1 << int(rng.integers(8))]) + stream[at + 1 :]


def unpacker_of(format):
    if format == "zstd":
        return zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
    return lz4.frame.LZ4FrameDecompressor() if format == "lz4" else zlib.decompressobj(WINDOW_BITS[format])


def reference(stream, format):
    """The output, or None for a stream that is refused or has other bytes after it."""
    try:
        if format == "lz4-block":
            return lz4.block.decompress(stream, 255 * len(stream) + 64)
        if format.startswith("snappy"):
            unpack = cramjam.snappy.decompress_raw if format == "snappy" else cramjam.snappy.decompress
            return bytes(unpack(stream)) if stream else None
        plain = b""
        while True:
            unpacker = unpacker_of(format)
            plain += unpacker.decompress(stream)
            stream = (unpacker.unused_data or b"").lstrip(b"\0" if format == "gzip" else b"")
            if not unpacker.eof or (stream and format in ("zlib", "deflate")):
                return None
            if not stream:
                return plain
    except (zlib.error, lz4.block.LZ4BlockError, RuntimeError, zstandard.ZstdError, cramjam.DecompressionError):
        return None
