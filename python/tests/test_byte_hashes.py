import functools
import hashlib
import hmac
import zlib

import blake3
import numpy as np
import pytest
import siphash24
import xxhash
from byte_batches import as_bytes, batch, random_messages

import treadle as td


def fnv1a(size, basis, prime, message):
    return functools.reduce(lambda h, byte: (h ^ byte) * prime % 256**size, message, basis).to_bytes(size, "big")


KEYED = ["md5", "sha1", "sha256", "sha384", "sha512", "sha3_256", "blake2b"]
# These differ from one of those only in their constants.
KIN = ["sha224", "sha3_224", "sha3_384", "sha3_512", "blake2s"]
ORACLES = {
    "crc32": lambda message: zlib.crc32(message).to_bytes(4, "big"),
    "fnv1a32": functools.partial(fnv1a, 4, 2166136261, 16777619),
    "fnv1a64": functools.partial(fnv1a, 8, 14695981039346656037, 1099511628211),
    "adler32": lambda message: zlib.adler32(message).to_bytes(4, "big"),
    "xxh3_64": xxhash.xxh3_64_digest,
    "xxh3_128": xxhash.xxh3_128_digest,
    "xxh64": xxhash.xxh64_digest,
    "blake3": lambda message: blake3.blake3(message).digest(),
    **{name: lambda message, name=name: hashlib.new(name, message).digest() for name in KEYED},
}


def rows(digests):
    return [row.tobytes() for row in np.asarray(digests)]


@pytest.mark.parametrize("algorithm", ORACLES)
def test_every_short_length_and_some_long_ones(device, algorithm):
    messages = random_messages([*range(260), 1023, 1024, 1025, 2048, 3073, 4096, 0, 9001])
    data, offsets = batch(messages, device)
    assert rows(td.bytes.hash(data, algorithm, offsets)) == list(map(ORACLES[algorithm], messages))


@pytest.mark.parametrize("algorithm", KIN)
def test_the_other_sizes_of_each_family(algorithm):
    messages = random_messages(range(300))
    data, offsets = batch(messages, "interpreter")
    assert rows(td.bytes.hash(data, algorithm, offsets)) == [hashlib.new(algorithm, one).digest() for one in messages]


def check_keyed(device, algorithm, oracle, key_length):
    key, *messages = random_messages([key_length, *range(40), 127, 128, 129, 256, 1000])
    data, offsets = batch(messages, device)
    assert rows(td.bytes.hash(data, algorithm, offsets, key=key)) == [oracle(one, key=key).digest() for one in messages]


def test_siphash_on_each_device(device):
    check_keyed(device, "siphash24", siphash24.siphash24, 16)


@pytest.mark.parametrize(
    ("algorithm", "oracle", "key_length"),
    [("siphash13", siphash24.siphash13, 16), ("blake2b", hashlib.blake2b, 64), ("blake2s", hashlib.blake2s, 5)],
)
def test_hashes_with_a_key_of_their_own(algorithm, oracle, key_length):
    check_keyed("interpreter", algorithm, oracle, key_length)


def test_blake3_takes_chunks_side_by_side_wherever_messages_start():
    messages = random_messages([16 << 10, (16 << 10) - 1, 5, 40_000, 0, (32 << 10) + 1, 70_000])
    data, offsets = batch(messages, "cpu")
    assert rows(td.bytes.hash(data, "blake3", offsets)) == list(map(ORACLES["blake3"], messages))


@pytest.mark.parametrize("algorithm", ["crc32", "blake3", "xxh64"])
def test_one_message(device, algorithm):
    # The last has more blocks than lavapipe allows loop turns.
    for message in random_messages([0, 100_001 if device == "interpreter" else 2_200_001]):
        assert rows(td.bytes.hash(td.asarray(message, device=device), algorithm)) == [ORACLES[algorithm](message)]


def check_hmac(device, algorithm, key_lengths):
    messages = random_messages([0, 55, 56, 111, 112, 300])
    data, offsets = batch(messages, device)
    for key in random_messages(key_lengths):
        expected = [hmac.digest(key, message, algorithm) for message in messages]
        assert rows(td.bytes.hmac(data, key, algorithm, offsets)) == expected


@pytest.mark.parametrize("algorithm", KEYED)
def test_hmac_with_keys_round_the_block_size(algorithm):
    check_hmac("interpreter", algorithm, [0, 3, 64, 65, 128, 129])


def test_hmac_on_each_device(device):
    check_hmac(device, "md5", [21])


def test_rolling_hash_is_each_windows_polynomial(device):
    (message,) = random_messages([9000])
    for window, base in [(1, 3), (48, 16777619), (9000, 256), (9001, 3)]:
        windows = (message[k : k + window] for k in range(len(message) - window + 1))
        expected = [functools.reduce(lambda h, byte, base=base: (h * base + byte) % 2**32, w, 0) for w in windows]
        assert np.asarray(td.bytes.rolling_hash(td.asarray(message, device=device), window, base)).tolist() == expected


def test_a_length_on_the_device_is_respected():
    x = td.asarray(b"a-b-c", device="interpreter")
    assert as_bytes(td.bytes.hash(x[x != ord("-")], "sha256")) == hashlib.sha256(b"abc").digest()


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no hash named 'sha3'"):
        td.bytes.hash(b"", "sha3")
    with pytest.raises(ValueError, match="a key of 16 bytes, not 0"):
        td.bytes.hash(b"", "siphash24")
    with pytest.raises(ValueError, match="sha256 takes no key"):
        td.bytes.hash(b"", "sha256", key=b"k")
    with pytest.raises(ValueError, match="not crc32"):
        td.bytes.hmac(b"", b"", "crc32")
