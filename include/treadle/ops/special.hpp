// SciPy's special functions of real numbers. They give f32 for f32 and bf16, and else the default float.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle::special {

/// The error function.
Array erf(const Array& x);
/// 1 - erf(x), with its digits kept where that is small.
Array erfc(const Array& x);
/// The inverse of erf, on [-1, 1].
Array erfinv(const Array& x);
/// (x - 1)! at whole numbers.
Array gamma(const Array& x);
/// ln |gamma(x)|
Array gammaln(const Array& x);
/// gamma(x + 1), and 0 below 0, always in the default float.
Array factorial(const Array& x);
/// The derivative of gammaln().
Array digamma(const Array& x);
/// gamma(a) gamma(b) / gamma(a + b), and the logarithm of its size.
Array beta(const Array& a, const Array& b);
Array betaln(const Array& a, const Array& b);
/// The regularized lower and upper incomplete gamma functions of the shape `a` at `b`, which add up to 1.
Array gammainc(const Array& a, const Array& b);
Array gammaincc(const Array& a, const Array& b);

/// The inverse of erfc, on [0, 2].
Array erfcinv(const Array& x);
/// The cumulative distribution of the standard normal, and its inverse.
Array ndtr(const Array& x);
Array ndtri(const Array& x);
/// 1 / (1 + exp(-x)), and its inverse.
Array expit(const Array& x);
Array logit(const Array& x);
/// a log(b) and a log1p(b), which are 0 where `a` is.
Array xlogy(const Array& a, const Array& b);
Array xlog1py(const Array& a, const Array& b);

/// These three do not overflow on the way. logsumexp() is log(sum(weights * exp(x))).
Array logsumexp(const Array& x, const Axes& axes = {}, const std::optional<Array>& weights = {}, bool keepdims = false);
Array softmax(const Array& x, const Axes& axes = {});
Array log_softmax(const Array& x, const Axes& axes = {});

/// Bessel functions of the orders 0 and 1. i0e() and i1e() are exp(-|x|) times i0() and i1().
Array j0(const Array& x);
Array j1(const Array& x);
Array y0(const Array& x);
Array y1(const Array& x);
Array i0(const Array& x);
Array i1(const Array& x);
Array i0e(const Array& x);
Array i1e(const Array& x);
Array k0(const Array& x);
Array k1(const Array& x);

}  // namespace treadle::special
