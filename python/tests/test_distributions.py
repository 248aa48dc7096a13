"""Goodness of fit. Each draw has its own parameters, and its place in its distribution must be uniform."""

import numpy as np
import pytest
from scipy import stats

import treadle as td

COUNT = 24000
# Below this, a seeded test's p-value is a fault and not chance.
LEAST_P = 1e-4
FITS = {
    "beta": (stats.beta, [0.3, 1, 7, 500], [0.5, 3, 0.8, 200]),
    "binomial": (stats.binom, [1, 20, 25, 1000, 10**10, 10**10], [0.3, 0.9, 0.45, 0.7, 1e-9, 0.5]),
    "chisquare": (stats.chi2, [0.5, 2, 90]),
    "f": (stats.f, [1, 9, 40], [3, 2, 50]),
    "gamma": (lambda k, scale: stats.gamma(k, scale=scale), [0.05, 0.9, 1, 2.5, 1e9], [1, 2, 3, 4, 5]),
    "geometric": (stats.geom, [1e-6, 0.3, 0.95]),
    "laplace": (stats.laplace, [0, -4], [1, 9]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, scale=np.exp(mean)), [0, 3], [1, 0.2]),
    "negative_binomial": (stats.nbinom, [0.5, 30], [0.1, 0.6]),
    "pareto": (stats.lomax, [0.5, 4]),
    "poisson": (stats.poisson, [0.02, 3, 9.99, 10, 47.5, 1e12]),
    "standard_gamma": (stats.gamma, [0.5, 6]),
    "standard_t": (stats.t, [1, 2.5, 100]),
    "weibull": (stats.weibull_min, [0.5, 3]),
}


def assert_fits(draws, distribution):
    """Column by column."""
    x = np.asarray(draws)
    places = distribution.cdf(x)
    if x.dtype.kind == "i":
        places -= np.random.default_rng(0).random(x.shape) * (places - distribution.cdf(x - 1))
    assert stats.kstest(places, "uniform", axis=0).pvalue.min() > LEAST_P


def assert_draws_fit(device, name):
    distribution, *parameters = FITS[name]
    count = COUNT // 8 if device == "interpreter" else COUNT
    draws = getattr(td.random.default_rng(1, device=device), name)(*parameters, (count, len(parameters[0])))
    assert draws.device == device
    assert_fits(draws, distribution(*map(np.array, parameters)))


@pytest.mark.parametrize("name", FITS)
def test_draws_fit_their_distribution(name):
    assert_draws_fit("interpreter", name)


@pytest.mark.parametrize("name", ["binomial", "gamma", "poisson"])
def test_each_rejection_method_fits_on_every_device(device, name):
    assert_draws_fit(device, name)


def test_float32_draws_fit_too():
    shapes = np.array([0.2, 1, 30, 1e5])
    draws = td.random.default_rng(2, device="interpreter").standard_gamma(shapes, (COUNT // 8, 4), td.float32)
    assert draws.dtype == td.float32
    assert_fits(draws, stats.gamma(shapes))


def test_vectors_have_the_right_marginals_and_sums():
    rng, p, size = td.random.default_rng(3, device="interpreter"), np.array([0.1, 0, 0.55, 0.05, 0.3]), COUNT // 8
    counts = np.asarray(rng.multinomial(200, p, size))
    assert (counts.sum(1) == 200).all() and not counts[:, 1].any()
    assert_fits(counts, stats.binom(200, p))
    alpha = np.array([0.4, 2, 9])
    shares = np.asarray(rng.dirichlet(alpha, size))
    np.testing.assert_allclose(shares.sum(1), 1)
    assert_fits(shares, stats.beta(alpha, alpha.sum() - alpha))
    covariance, directions = np.array([[4, -1.9], [-1.9, 1]]), np.array([[1, 0, 1], [0, 1, 2]])
    points = np.asarray(rng.multivariate_normal([1, -2], covariance, size)) - [1, -2]
    assert_fits(points @ directions, stats.norm(0, np.sqrt(np.diag(directions.T @ covariance @ directions))))


def test_a_singular_covariance_keeps_the_draws_on_its_line():
    x, y = np.asarray(td.random.default_rng(4, device="cpu").multivariate_normal([0, 0], [[1, 2], [2, 4]], 500)).T
    np.testing.assert_allclose(y, 2 * x, atol=1e-6)
    assert_fits(x, stats.norm())


def test_the_ends_of_a_parameters_range_give_exact_draws():
    rng = td.random.default_rng(5, device="interpreter")
    assert rng.binomial([0, 7, 7, 2**62 + 513], [0.5, 0, 1, 1]).tolist() == [0, 0, 7, 2**62 + 513]
    assert (rng.poisson(0).item(), rng.geometric(1).item(), rng.gamma(0).item()) == (0, 1, 0)
    assert np.isnan(rng.gamma(np.nan).item()) and set(rng.beta(1e-9, 1e-9, 99).tolist()) == {0, 1}


def test_the_stream_is_the_same_however_it_is_cut():
    whole, parts = td.random.default_rng(6), td.random.default_rng(6)
    assert whole.poisson(30, 50).tolist() == parts.poisson(30, 20).tolist() + parts.poisson(30, 30).tolist()


def test_the_modules_functions_share_one_stream_that_seed_starts_again():
    def draws():
        td.random.seed(7)
        return [td.random.rand(2, 3), td.random.randn(), td.random.randint(5, size=4), td.random.poisson(3, 2)]

    rng = td.random.default_rng(7)
    expected = [rng.random((2, 3)), rng.standard_normal(), rng.integers(5, size=4), rng.poisson(3, 2)]
    assert [x.tolist() for x in draws()] == [x.tolist() for x in draws()] == [x.tolist() for x in expected]
