import gzip
import hashlib
import struct
import zlib

import lz4.block
import lz4.frame
import numpy as np
import pytest
import zstandard
from byte_batches import as_bytes, batch, messages_of
from compressed_streams import FORMATS, compressed, damaged, reference, sample

import treadle as td
from treadle.bytes import Fault

TEXT = b"The quick brown fox jumps over the lazy dog. " * 20


def attempt(streams, format, device, **options):
    """Each stream's output, fault and bytes read."""
    data, offsets = batch(streams, device)
    made = td.bytes.try_decompress(data, format, offsets, **options)
    faults = [Fault(fault) for fault in np.asarray(made.faults)]
    return messages_of(made.data, made.offsets), faults, np.asarray(made.consumed).tolist()


def flipped(stream, at):
    changed = bytearray(stream)
    changed[at] ^= 1
    return bytes(changed)


def check_whole_streams(format, device):
    rng = np.random.default_rng(1)
    plains = [sample(rng, size) for size in [*range(36), *rng.integers(3000, size=24), 0]] + [rng.bytes(500)]
    streams = [compressed(plain, format, rng) for plain in plains]
    assert attempt(streams, format, device) == (plains, [Fault.NONE] * len(plains), list(map(len, streams)))


def check_damaged_streams(format, device):
    rng = np.random.default_rng(2)
    whole = [compressed(sample(rng, rng.integers(400)), format, rng) for _ in range(24)]
    streams = [stream if k % 4 == 0 else damaged(stream, rng) for stream in whole for k in range(8)]
    plains, faults, _ = attempt(streams, format, device)
    found = [None if fault else plain for plain, fault in zip(plains, faults, strict=True)]
    assert found == [reference(stream, format) for stream in streams]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("check", [check_whole_streams, check_damaged_streams])
def test_every_format_agrees_with_its_reference(check, format):
    check(format, "interpreter")


@pytest.mark.parametrize("format", ["gzip", "lz4", "zstd", "snappy-framed"])
@pytest.mark.parametrize("check", [check_whole_streams, check_damaged_streams])
def test_every_device_agrees_with_the_reference(check, format, device):
    check(format, device)


@pytest.mark.parametrize("format", ["gzip", "lz4", "zstd"])
def test_one_stream_may_take_many_launches(format, device):
    rng = np.random.default_rng(3)
    plain = sample(rng, 100_000) + rng.bytes(70_000)
    plain += plain[-30_000:] * (2 if device == "interpreter" else 80) + sample(rng, 1000)
    stream = {
        "gzip": gzip.compress(plain),
        "lz4": lz4.frame.compress(plain, content_checksum=True),
        "zstd": zstandard.ZstdCompressor(write_checksum=True).compress(plain),
    }[format]
    assert as_bytes(td.bytes.decompress(batch([stream], device)[0], format)) == plain


def test_more_streams_than_run_at_once_share_words_of_the_output(device):
    plains = [TEXT[k % 40 :][: k % 7] for k in range(40_000 if device.startswith("cuda") else 4200)]
    data, offsets = batch([lz4.block.compress(plain, store_size=False) for plain in plains], device)
    assert messages_of(*td.bytes.decompress(data, "lz4-block", offsets)) == plains


def test_each_fault_of_deflate_is_told_apart(device):
    good = gzip.compress(TEXT)
    header = good[:10]
    cases = {
        good: Fault.NONE,
        b"": Fault.TRUNCATED,
        good[:-1]: Fault.TRUNCATED,
        good[:30]: Fault.TRUNCATED,
        TEXT: Fault.BAD_HEADER,
        header + b"\x07": Fault.BAD_BLOCK,
        header + b"\x01\x05\x00\x00\x00": Fault.BAD_BLOCK,
        header + b"\xfd\xff\xff": Fault.BAD_CODE,
        header + b"\x03\x02\x00": Fault.BAD_DISTANCE,
        flipped(good, -5): Fault.BAD_CHECKSUM,
        flipped(good, -1): Fault.WRONG_SIZE,
        good + b"more": Fault.TRAILING_BYTES,
    }
    plains, faults, consumed = attempt(list(cases), "gzip", device)
    assert faults == list(cases.values())
    assert plains[3] == zlib.decompressobj(31).decompress(good[:30])
    assert (plains[-1], consumed[-1]) == (TEXT, len(good))
    packer = zlib.compressobj(zdict=TEXT)
    assert attempt([packer.compress(TEXT) + packer.flush()], "zlib", "interpreter")[1] == [Fault.NEEDS_DICTIONARY]


def test_each_fault_of_lz4_is_told_apart(device):
    good = lz4.frame.compress(TEXT, block_checksum=True, content_checksum=True, store_size=False)
    header = lz4.frame.compress(b"", store_size=False)[:7]

    def frame(block):
        return header + struct.pack("<I", len(block)) + block + bytes(4)

    cases = {
        frame(b"\x10a\x01\x00\x50bcdef"): Fault.NONE,
        frame(b"\x10a\x00\x00\x50bcdef"): Fault.BAD_DISTANCE,
        frame(b"\x10a\x02\x00\x50bcdef"): Fault.BAD_DISTANCE,
        frame(b"\x10a\x01\x00\x60bcdef"): Fault.BAD_BLOCK,
        frame(lz4.block.compress(bytes(65537), store_size=False)): Fault.BAD_BLOCK,
        good[:-1]: Fault.TRUNCATED,
        flipped(good, 6): Fault.BAD_CHECKSUM,
        flipped(good, -9): Fault.BAD_CHECKSUM,
        flipped(good, -1): Fault.BAD_CHECKSUM,
        lz4.frame.compress(b"ab")[:15] + lz4.frame.compress(b"abc")[15:]: Fault.WRONG_SIZE,
    }
    assert attempt(list(cases), "lz4", device)[1] == list(cases.values())


def zstd_block(kind, content, size=None):
    """A frame of one block, with a window of 128 KiB and no size."""
    header = 1 | kind << 1 | (len(content) if size is None else size) << 3
    return b"\x28\xb5\x2f\xfd\0\x38" + header.to_bytes(3, "little") + content


def test_each_fault_of_zstd_is_told_apart(device):
    good = zstandard.ZstdCompressor(write_checksum=True).compress(TEXT)
    # Two raw literals, and one sequence whose three codes have one symbol each: 2 literals, an offset and 7 bytes.
    cases = {
        zstd_block(2, b"\x10ab\1\x54\2\2\4\5"): (Fault.NONE, b"ababababa"),
        zstd_block(2, b"\x29z\0"): (Fault.NONE, b"zzzzz"),
        zstd_block(1, b"r", 100_000): (Fault.NONE, b"r" * 100_000),
        zstd_block(2, b"\x10ab\1\x54\2\2\4\6"): (Fault.BAD_DISTANCE, b"ab"),
        zstd_block(2, b"\x10ab\1\x54\3\2\4\5"): (Fault.BAD_BLOCK, b""),
        zstd_block(2, b"\x10ab\1\xfc\5"): (Fault.BAD_CODE, b""),
        zstd_block(1, b"r", 131_073): (Fault.BAD_BLOCK, b""),
        zstd_block(3, b""): (Fault.BAD_BLOCK, b""),
        b"\x28\xb5\x2f\xfd\1\x38\7": (Fault.NEEDS_DICTIONARY, b""),
        b"\x28\xb5\x2f\xfd\x08\x38\7": (Fault.BAD_HEADER, b""),
        good[:-1]: (Fault.TRUNCATED, TEXT),
        flipped(good, -1): (Fault.BAD_CHECKSUM, TEXT),
        flipped(good, 5): (Fault.WRONG_SIZE, TEXT),
        good + b"more": (Fault.TRAILING_BYTES, TEXT),
    }
    plains, faults, _ = attempt(list(cases), "zstd", device)
    assert list(zip(faults, plains, strict=True)) == list(cases.values())
    assert [reference(stream, "zstd") for stream in list(cases)[:3]] == plains[:3]


def test_each_fault_of_snappy_is_told_apart():
    cases = {
        b"\7\4ab\x13\2\0\0\0": Fault.NONE,
        b"\7\4ab\5\3": Fault.BAD_DISTANCE,
        b"\6\4ab\5\2": Fault.WRONG_SIZE,
        b"\x08\4ab\5\2": Fault.TRUNCATED,
        b"\7\xfc\xff\xff\xff\xffab": Fault.TRUNCATED,
        b"\xff\xff\xff\xff\x10": Fault.BAD_HEADER,
        b"\2\4abc": Fault.TRAILING_BYTES,
    }
    plains, faults, _ = attempt(list(cases), "snappy", "interpreter")
    assert (plains[0], faults) == (b"abababa", list(cases.values()))


def test_a_bomb_fails_alone_and_takes_no_memory(device):
    streams = [gzip.compress(plain) for plain in (TEXT, bytes(1 << 22), TEXT + b"!")]
    plains, faults, _ = attempt(streams, "gzip", device, max_size=len(TEXT))
    assert (plains, faults) == ([TEXT, b"", b""], [Fault.NONE, Fault.TOO_LARGE, Fault.TOO_LARGE])
    with pytest.raises(ValueError, match="the output is 1800 bytes and max_total is 1799"):
        attempt(streams[:1] * 2, "gzip", device, max_total=1799)


def test_stated_sizes_must_be_right(device):
    sizes = [900, 899, 901, -1, 1 << 40, 900]
    plains, faults, _ = attempt([gzip.compress(TEXT)] * 6, "gzip", device, sizes=sizes)
    assert faults == [Fault.NONE, *[Fault.WRONG_SIZE] * 3, Fault.TOO_LARGE, Fault.NONE]
    assert plains[0] == plains[5] == TEXT
    assert attempt([gzip.compress(TEXT)] * 2, "gzip", device, sizes=900)[0] == [TEXT, TEXT]


def test_it_composes_with_decoding_and_hashing():
    plains = [TEXT, b"", TEXT[:50]]
    data, offsets = batch([zlib.compress(plain).hex().encode() for plain in plains], "interpreter")
    data, offsets = td.bytes.decode(data, "hex", offsets)
    data, offsets = td.bytes.decompress(data, "zlib", offsets)
    assert as_bytes(td.bytes.hash(data, "md5", offsets)) == b"".join(hashlib.md5(plain).digest() for plain in plains)
    assert attempt([], "zlib", "interpreter") == ([], [], [])


@pytest.mark.parametrize(
    ("stream", "options", "message"),
    [
        (gzip.compress(TEXT)[:30], {}, "the data is not valid gzip at offset 30: it ends too early"),
        (gzip.compress(b"") + TEXT, {"offsets": [0, 20, 920]}, "message 1 is not valid gzip at offset 4: a header"),
        (gzip.compress(TEXT), {"max_size": 10}, "more than max_size, which is 10 bytes"),
        (b"", {"sizes": [1, 2]}, r"one for each of the 1 messages, not the shape \(2,\)"),
        (b"", {"format": "zip"}, "'lz4' or 'lz4-block', not 'zip'"),
    ],
    ids=["truncated", "batch", "bomb", "sizes", "format"],
)
def test_an_error_says_what_is_wrong(stream, options, message):
    with pytest.raises(ValueError, match=message):
        td.bytes.decompress(stream, **{"format": "gzip", **options})
