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


@pytest.mark.parametrize(("window", "stride"), [(512, 512), (777, 1001), (20_003, 20_003)])
def test_long_windows_that_share_no_bytes_have_the_same_bits_as_on_the_cpu(device, window, stride):
    message = bytes(window) + (np.random.default_rng(1).geometric(0.05, 10 * stride) % 256).astype(np.uint8).tobytes()
    found = td.bytes.sliding_entropy(td.asarray(message, device=device), window, stride)
    assert_array_equal(found, td.bytes.sliding_entropy(td.asarray(message, device="cpu"), window, stride))
    assert_allclose(found, [entropy_of(message[k * stride :][:window]) for k in range(11)], atol=1e-5)


def test_the_variance_of_many_random_bytes_does_not_overflow():
    data = td.random.default_rng(1, device="cpu").integers(0, 256, 256 << 20, dtype=td.uint8)
    assert float(td.bytes.statistics(data).variance) == pytest.approx((256**2 - 1) / 12, abs=2)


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
