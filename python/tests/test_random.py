import math
import pickle

import numpy as np
import pytest

import treadle as td


def rng(device="cpu", seed=7):
    return td.random.default_rng(seed, device=device)


def largest_gap(samples, distribution):
    """Kolmogorov and Smirnov's statistic, scaled so that 1.95 is passed once in a thousand times."""
    ordered = np.sort(np.asarray(samples).astype(float))
    return np.max(np.abs(np.vectorize(distribution)(ordered) - np.arange(ordered.size) / ordered.size)) * math.sqrt(
        ordered.size
    )


def test_a_seed_gives_the_same_stream_on_every_device(device):
    def draws(generator):
        exact = [generator.random(99, td.float32), generator.uniform(-3, 7, 99, td.float32), generator.random(9)]
        exact += [generator.integers(-5, 2**62, 99), generator.integers(6, size=99), generator.permutation(99)]
        return exact, generator.standard_normal(999, td.float32)

    (exact, normal), (wanted, wanted_normal) = draws(rng(device)), draws(rng("interpreter"))
    for ours, theirs in zip(exact, wanted, strict=True):
        np.testing.assert_array_equal(np.asarray(ours), np.asarray(theirs))
    np.testing.assert_allclose(np.asarray(normal), np.asarray(wanted_normal), rtol=1e-6)


def test_the_stream_is_the_same_however_it_is_cut_or_fused():
    whole = np.asarray(rng().random(100))
    parts = rng()
    np.testing.assert_array_equal(np.concatenate([np.asarray(parts.random(n)) for n in (1, 60, 39)]), whole)
    x = rng().random((10, 10))
    np.testing.assert_array_equal(np.asarray(x.T[x.T > 0.5]), whole.reshape(10, 10).T[whole.reshape(10, 10).T > 0.5])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_draws_follow_their_distributions(dtype):
    count = 50_000
    assert largest_gap(rng().uniform(2, 4, count, dtype), lambda x: (x - 2) / 2) < 1.95
    assert largest_gap(rng().normal(1, 2, count, dtype), lambda x: (1 + math.erf((x - 1) / 8**0.5)) / 2) < 1.95
    assert largest_gap(rng().exponential(3, count, dtype), lambda x: -math.expm1(-x / 3)) < 1.95


def test_integers_are_even_over_any_range():
    assert largest_gap(rng().integers(0, 3 * 2**62, 50_000, td.uint64), lambda x: x / (3 * 2**62)) < 1.95
    assert td.unique(rng().integers(-2, 2, 200, td.int8, endpoint=True)).tolist() == [-2, -1, 0, 1, 2]
    assert int(td.max(rng().integers(0, 2**64, 100, td.uint64))) > 2**63


def test_choices_follow_their_probabilities():
    p = [0.5, 0, 0.125, 0.375]
    counts = np.bincount(np.asarray(rng().choice(4, 40_000, p=p)))
    np.testing.assert_allclose(counts / 40_000, p, atol=0.01)
    assert counts[1] == 0
    assert sorted(rng().choice(4, 3, replace=False, p=p).tolist()) == [0, 2, 3]
    assert sorted(rng().choice([5, 6, 7], 3, replace=False).tolist()) == [5, 6, 7]


def test_a_small_sample_without_replacement_needs_no_memory_for_the_population(device):
    drawn = np.asarray(rng(device).choice(2**40, (30, 10), replace=False))
    assert np.array_equal(drawn, np.asarray(rng("interpreter").choice(2**40, (30, 10), replace=False)))
    assert np.unique(drawn).size == 300
    assert 0.4 < drawn.mean() / 2**40 < 0.6


def test_a_sample_without_replacement_has_no_repeats_and_no_favorites():
    generator = rng()
    drawn = np.array([generator.choice(12, 3, replace=False).tolist() for _ in range(1200)])
    assert np.diff(np.sort(drawn)).all()
    for column in drawn.T:
        assert np.abs(np.bincount(column, minlength=12) - 100).max() < 40


def test_a_shuffle_moves_whole_rows():
    x = td.reshape(td.arange(40, device="cpu"), (20, 2))
    rng().shuffle(x)
    assert x.tolist() != sorted(x.tolist()) == np.arange(40).reshape(20, 2).tolist()


def test_a_pickled_generator_goes_on_where_it_was():
    generator = rng()
    generator.random(5)
    assert pickle.loads(pickle.dumps(generator)).random(5).tolist() == generator.random(5).tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: g.normal(0, -1), "scale is negative"),
        (lambda g: g.integers(3, 3), "none from 3"),
        (lambda g: g.integers(0, 300, dtype=td.uint8), "out of bounds for uint8"),
        (lambda g: g.choice(3, 4, replace=False), "cannot take 4 of 3"),
        (lambda g: g.choice(2, p=[0.5, 0.6]), "sum to 1"),
        (lambda g: g.uniform([0, 1], 2, 3), "cannot be broadcast"),
    ],
)
def test_bad_parameters_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(rng("interpreter"))
