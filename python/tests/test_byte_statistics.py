import numpy as np
import pytest
import scipy.stats
from byte_batches import as_bytes, batch, random_messages
from numpy.testing import assert_allclose, assert_array_equal

import treadle as td


def counts_of(message):
    return np.bincount(np.frombuffer(message, np.uint8), minlength=256)


def entropy_of(message):
    return scipy.stats.entropy(counts_of(message), base=2)


def test_statistics_match_their_definitions(device):
    messages = [*random_messages([2, 15, 16, 17, 65_536, 140_001]), b"\xff" * 70_000 + b"\0", b"some text " * 99]
    data, offsets = batch(messages, device)
    assert_array_equal(td.bytes.histogram(data, offsets), [counts_of(message) for message in messages])
    for row, message in zip(np.array(td.bytes.statistics(data, offsets)).T, messages, strict=True):
        x = np.frombuffer(message, np.uint8).astype(float)
        chi_square = scipy.stats.chisquare(counts_of(message)).statistic
        expected = [entropy_of(message), chi_square, x.mean(), x.var(), x.std(), np.corrcoef(x, np.roll(x, 1))[0, 1]]
        assert_allclose(row, expected, rtol=1e-9, atol=1e-12)


def test_empty_constant_and_even_data_are_exact(device):
    found = td.bytes.statistics(*batch([b"", b"a" * 777, bytes(range(256)) * 7], device))
    assert_array_equal(found.entropy, [0, 0, 8])
    assert_array_equal(found.variance, [np.nan, 0, 5461.25])
    assert_array_equal(np.isnan(np.asarray(found.serial_correlation)), [True, True, False])


def test_the_last_block_may_be_short(device):
    (message,) = random_messages([1000])
    x = td.asarray(message, device=device)
    expected = [entropy_of(message[k : k + 256]) for k in range(0, 1000, 256)]
    assert_allclose(td.bytes.block_entropy(x, 256), expected, atol=1e-5)
    assert_allclose(td.bytes.block_entropy(x[:232], 256), [entropy_of(message[:232])], atol=1e-5)
    assert td.bytes.block_entropy(x[:0], 256).shape == (0,)


def test_swap_compare_and_count(device):
    x = td.asarray(b"abcdabcd", device=device)
    assert as_bytes(td.bytes.byte_swap(x, 4)) == b"dcbadcba"
    assert [int(td.bytes.compare(x, y)) for y in (b"abcdabcd", b"abXdaXcd", b"abc", b"")] == [-1, 2, 3, 0]
    assert int(td.bytes.count(x, ord("b"))) == 2
    assert_array_equal(td.bytes.count(x, ord("b"), [0, 1, 1, 8]), [0, 0, 2])
    with pytest.raises(ValueError, match="groups of 3"):
        td.bytes.byte_swap(x, 3)


@pytest.mark.parametrize("offsets", [[1, 4], [0, 3], [0, 5], [0, 3, 2, 4], [0, -1, 4]])
def test_wrong_offsets_are_an_error(device, offsets):
    with pytest.raises(td.ExecutionError, match="offsets must ascend"):
        np.asarray(td.bytes.histogram(td.asarray(b"abcd", device=device), offsets))
