// The rows of special functions, and of the distributions that are made from them.
#include "ops/elementwise/kinds.hpp"
#include "ops/table/drawing.hpp"
#include "ops/table/row.hpp"
#include "treadle/ops/special.hpp"

namespace treadle::table {
namespace {

const Rows special_rows = {
    {"special.erf", special::erf, "x, /", "The error function."},
    {"special.erfc", special::erfc, "x, /", "1 - erf(x), with no loss of digits."},
    {"special.erfinv", special::erfinv, "y, /", "The inverse of erf()."},
    {"special.gamma", special::gamma, "x, /", "The gamma function."},
    {"special.gammaln", special::gammaln, "x, /", "The logarithm of abs(gamma(x))."},
    {"special.factorial", special::factorial, "n", "gamma(n + 1) as a float, and 0 for a negative n."},
    {"special.erfcinv", special::erfcinv, "y, /", "The inverse of erfc()."},
    {"special.ndtr", special::ndtr, "x, /", "The cumulative distribution of the standard normal."},
    {"special.ndtri", special::ndtri, "p, /", "The inverse of ndtr()."},
    {"special.expit", special::expit, "x, /", "The logistic function, 1 / (1 + exp(-x))."},
    {"special.logit", special::logit, "p, /", "The inverse of expit(), log(p / (1 - p))."},
    {"special.digamma", special::digamma, "x, /", "The derivative of gammaln()."},
    {"special.j0", special::j0, "x, /", "The Bessel function of the first kind and order 0."},
    {"special.j1", special::j1, "x, /", "The Bessel function of the first kind and order 1."},
    {"special.y0", special::y0, "x, /", "The Bessel function of the second kind and order 0."},
    {"special.y1", special::y1, "x, /", "The Bessel function of the second kind and order 1."},
    {"special.i0", special::i0, "x, /", "The modified Bessel function of the first kind and order 0."},
    {"special.i1", special::i1, "x, /", "The modified Bessel function of the first kind and order 1."},
    {"special.i0e", special::i0e, "x, /", "exp(-abs(x)) * i0(x), which never overflows."},
    {"special.i1e", special::i1e, "x, /", "exp(-abs(x)) * i1(x), which never overflows."},
    {"special.k0", special::k0, "x, /", "The modified Bessel function of the second kind and order 0."},
    {"special.k1", special::k1, "x, /", "The modified Bessel function of the second kind and order 1."},
    {"special.xlogy", special::xlogy, "x, y, /", "x * log(y), and 0 where x is 0."},
    {"special.xlog1py", special::xlog1py, "x, y, /", "x * log1p(y), and 0 where x is 0."},
    {"special.beta", special::beta, "a, b, /", "gamma(a) * gamma(b) / gamma(a + b)."},
    {"special.betaln", special::betaln, "a, b, /", "The logarithm of abs(beta(a, b))."},
    {"special.gammainc", special::gammainc, "a, x, /", "The regularized lower incomplete gamma function."},
    {"special.gammaincc", special::gammaincc, "a, x, /",
     "1 - gammainc(a, x), with its digits kept where that is small."},
    {"special.logsumexp", special::logsumexp, "a, axis=None, b=None, keepdims=False",
     "log(sum(b * exp(a))), without overflow on the way."},
    {"special.softmax", special::softmax, "x, axis=None",
     "exp(x) over its sum along the axes, without overflow on the way."},
    {"special.log_softmax", special::log_softmax, "x, axis=None",
     "The logarithm of softmax(), without underflow on the way."},
    {"i0", [](const Array& x) { return astype(special::i0(x), ops::averaged_type(x)); }, "x",
     "special.i0(), in the dtype of x if that is a float."},
};

const Rows distribution_rows = {
    {"random.beta", Drawing<&Generator::beta>::call, "key, counter, a, b, shape, type -> draws, counter"},
    {"random.chisquare", Drawing<&Generator::chisquare>::call, "key, counter, df, shape, type -> draws, counter"},
    {"random.f", Drawing<&Generator::f>::call, "key, counter, dfnum, dfden, shape, type -> draws, counter"},
    {"random.gamma", Drawing<&Generator::gamma>::call, "key, counter, k, scale, shape, type -> draws, counter"},
    {"random.laplace", Drawing<&Generator::laplace>::call, "key, counter, loc, scale, shape, type -> draws, counter"},
    {"random.lognormal", Drawing<&Generator::lognormal>::call,
     "key, counter, mean, sigma, shape, type -> draws, counter"},
    {"random.pareto", Drawing<&Generator::pareto>::call, "key, counter, a, shape, type -> draws, counter"},
    {"random.standard_t", Drawing<&Generator::standard_t>::call, "key, counter, df, shape, type -> draws, counter"},
    {"random.weibull", Drawing<&Generator::weibull>::call, "key, counter, a, shape, type -> draws, counter"},
    {"random.binomial", Drawing<&Generator::binomial>::call, "key, counter, n, p, shape -> draws, counter"},
    {"random.geometric", Drawing<&Generator::geometric>::call, "key, counter, p, shape -> draws, counter"},
    {"random.negative_binomial", Drawing<&Generator::negative_binomial>::call,
     "key, counter, n, p, shape -> draws, counter"},
    {"random.poisson", Drawing<&Generator::poisson>::call, "key, counter, lam, shape -> draws, counter"},
    {"random.dirichlet", Drawing<&Generator::dirichlet>::call, "key, counter, alpha, shape, type -> draws, counter"},
    {"random.multinomial", Drawing<&Generator::multinomial>::call, "key, counter, n, pvals, shape -> draws, counter"},
    {"random.multivariate_normal", Drawing<&Generator::multivariate_normal>::call,
     "key, counter, mean, cov, shape, type -> draws, counter"},
};

}  // namespace
}  // namespace treadle::table
