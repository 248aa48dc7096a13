"""Distances against rapidfuzz, n-grams against a Counter, and sketches against their definitions."""

import collections
import itertools

import numpy as np
import pytest
import xxhash
from byte_batches import batch
from rapidfuzz import distance

import treadle as td

ORACLES = {
    "hamming": distance.Hamming.distance,
    "levenshtein": distance.Levenshtein.distance,
    "optimal_string_alignment": distance.OSA.distance,
    "damerau_levenshtein": distance.DamerauLevenshtein.distance,
}
LENGTHS = [0, 1, 2, 15, 16, 17, 63, 64, 65, 129, 256, 257, 530]


def word(rng, length):
    """Few letters make many exchanges."""
    return rng.choice(np.array([0, 97, 255], np.uint8), length).tobytes()


def mistyped(rng, text):
    letters = list(text)
    for _ in range(len(text) // 6):
        at = rng.integers(len(letters) - 1)
        first, second = letters[at : at + 2]
        letters[at : at + 2] = [[second, first], [second, 7, first], [first], [first, 9]][rng.integers(4)]
    return bytes(letters)


def assert_pairs_agree(name, pairs, device):
    (a, a_offsets), (b, b_offsets) = (batch(side, device) for side in zip(*pairs, strict=True))
    assert getattr(td.bytes, name)(a, b, a_offsets, b_offsets).tolist() == [ORACLES[name](*pair) for pair in pairs]


@pytest.mark.parametrize("name", ORACLES)
def test_pairs_of_every_length_agree_with_rapidfuzz(name, device):
    rng = np.random.default_rng(1)
    pairs = [(word(rng, m), word(rng, n)) for m, n in itertools.product(LENGTHS, LENGTHS)]
    pairs += [(text, mistyped(rng, text)) for text in map(rng.bytes, [*LENGTHS, 1100])]
    assert_pairs_agree(name, pairs, device)


@pytest.mark.parametrize("name", ORACLES)
def test_all_short_words_agree_with_rapidfuzz(name):
    words = [bytes(letters) for length in range(5) for letters in itertools.product(b"abc", repeat=length)]
    assert_pairs_agree(name, list(itertools.product(words, words)), "cpu")


@pytest.mark.parametrize("name", ORACLES)
def test_one_message_is_paired_with_many_from_either_side(name, device):
    rng = np.random.default_rng(2)
    one, many = word(rng, 300), [word(rng, length) for length in LENGTHS]
    data, offsets = batch(many, device)
    wanted = [ORACLES[name](one, other) for other in many]
    assert getattr(td.bytes, name)(one, data, b_offsets=offsets).tolist() == wanted
    assert getattr(td.bytes, name)(data, one, offsets).tolist() == wanted


@pytest.mark.parametrize("name", ORACLES)
def test_a_long_pair_agrees_with_rapidfuzz(name):
    rng = np.random.default_rng(3)
    text = rng.bytes(9000)
    assert_pairs_agree(name, [(text, mistyped(rng, text))], "cpu")


def test_single_messages_give_a_scalar():
    assert td.bytes.damerau_levenshtein(b"ca", b"abc").tolist() == 2
    assert td.bytes.optimal_string_alignment(b"ca", b"abc").tolist() == 3
    assert td.bytes.levenshtein(b"", b"").tolist() == 0
    assert td.bytes.levenshtein(td.bytes.try_decode(b"a2l0dGVu", "base64").data, b"sitting").tolist() == 3
    assert td.bytes.hamming(b"", b"abc", [0]).tolist() == []


def test_ngrams_are_counted_within_each_message(device):
    assert_ngrams_agree(2, device)


@pytest.mark.parametrize("n", [1, 4, 5, 8])
def test_ngrams_of_any_length_are_counted(n):
    assert_ngrams_agree(n, "interpreter")


def assert_ngrams_agree(n, device):
    rng = np.random.default_rng(4)
    messages = [word(rng, length) for length in [0, 1, 8, 8, 0, 3000, 7, 40]]
    data, offsets = batch(messages, device)
    grams, counts, cuts = (part.tolist() for part in td.bytes.ngram_counts(data, n, offsets))
    assert len(grams) == cuts[-1]
    for message, (begin, end) in zip(messages, itertools.pairwise(cuts), strict=True):
        wanted = collections.Counter(int.from_bytes(message[k : k + n], "big") for k in range(len(message) - n + 1))
        assert list(zip(grams[begin:end], counts[begin:end], strict=True)) == sorted(wanted.items())


@pytest.mark.parametrize("data", [b"", b"ab"])
def test_data_shorter_than_n_has_no_ngrams(data):
    assert [part.tolist() for part in td.bytes.ngram_counts(data, 3)] == [[], [], [0, 0]]


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="batches of 2 and 3 messages do not pair"):
        td.bytes.levenshtein(b"ab", b"abc", [0, 1, 2], [0, 1, 2, 3])
    with pytest.raises(td.ExecutionError, match="offsets must ascend"):
        td.bytes.levenshtein(b"ab", b"abc", [0, 3, 2]).tolist()
    with pytest.raises(ValueError, match="at most 16"):
        td.bytes.levenshtein(bytes(2**24 + 1), b"abc").tolist()
    with pytest.raises(ValueError, match="n is from 1 to 8, not 9"):
        td.bytes.ngram_counts(b"abc", 9)


def test_jaro_and_winkler_agree_with_rapidfuzz(device):
    rng = np.random.default_rng(5)
    texts = [rng.integers(97, 97 + letters, length, np.uint8).tobytes() for length in LENGTHS for letters in (2, 20)]
    pairs = [*itertools.product(texts, texts), *[(text, mistyped(rng, text)) for text in texts]]
    (a, a_offsets), (b, b_offsets) = (batch(side, device) for side in zip(*pairs, strict=True))
    found = np.asarray(td.bytes.jaro(a, b, a_offsets, b_offsets))
    np.testing.assert_allclose(found, list(itertools.starmap(distance.Jaro.similarity, pairs)), 1e-6)
    found = np.asarray(td.bytes.jaro_winkler(a, b, a_offsets, b_offsets))
    np.testing.assert_allclose(found, list(itertools.starmap(distance.JaroWinkler.similarity, pairs)), 1e-6)
    found = np.asarray(td.bytes.jaro_winkler(b"abba", b, b_offsets=b_offsets, prefix_weight=0.2))
    expected = [distance.JaroWinkler.similarity(b"abba", text, prefix_weight=0.2) for _, text in pairs]
    np.testing.assert_allclose(found, expected, 1e-6)


def shingle_hashes(text, n):
    starts = range(min(len(text), max(len(text) - n + 1, 1)))
    return np.array([xxhash.xxh64_intdigest(text[at : at + n]) for at in starts], np.uint64)


def split_mix(seed, count):
    x = seed + np.arange(1, count + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31


def check_sketches(device, n):
    rng = np.random.default_rng(6)
    texts = [rng.bytes(length) for length in [*LENGTHS, 4, 5, 130]]
    data, offsets = batch(texts, device)
    hashes = [shingle_hashes(text, n)[:, None] for text in texts]
    bits = np.arange(64, dtype=np.uint64)
    expected = [int(((2 * (own >> bits & 1).sum(0) > len(own)) * (1 << bits)).sum()) for own in hashes]
    assert td.bytes.simhash(data, n, offsets).tolist() == expected
    factors, terms = (split_mix(9, 2 * 130) >> 3).reshape(-1, 2).T
    permuted = [(((own & 0xFFFFFFFF) * (factors | 1) + terms) % (2**61 - 1)).astype(np.uint32) for own in hashes]
    expected = [own.min(0, initial=2**32 - 1).tolist() for own in permuted]
    assert td.bytes.minhash(data, n, offsets, permutations=130, seed=9).tolist() == expected


def test_sketches_follow_their_definitions(device):
    check_sketches(device, 5)


@pytest.mark.parametrize("n", [1, 16, 31])
def test_shingles_of_other_lengths(n):
    check_sketches("interpreter", n)


def test_minhash_estimates_the_jaccard_similarity():
    text = np.random.default_rng(7).bytes(600)
    data, offsets = batch([text[:400], text[200:]], "interpreter")
    a, b = np.asarray(td.bytes.minhash(data, 5, offsets, permutations=1024))
    assert (a == b).mean() == pytest.approx(196 / 596, abs=0.05)
