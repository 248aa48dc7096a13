// Polynomials as their coefficients along the first axis, highest power first.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// Its value at each x.
Array polyval(const Array& p, const Array& x);
/// The coefficients of a derivative, which are `order` fewer.
Array polyder(const Array& p, std::int64_t order = 1);
/// `constants` has one for each integration, or one for all.
Array polyint(const Array& p, std::int64_t order = 1, const Array& constants = 0);

Array polyadd(const Array& a, const Array& b);
Array polysub(const Array& a, const Array& b);
/// These two wait, to drop leading zeros. polydiv() gives the quotient and the remainder.
Array polymul(const Array& a, const Array& b);
std::pair<Array, Array> polydiv(const Array& a, const Array& b);

/// The monic polynomial with these roots, or a square matrix's characteristic polynomial.
Array poly(const Array& x);
/// They are real if all of them are. It finds them on the host, as linalg::eigvals() does.
Array roots(const Array& p);

/// The least-squares fit to y, or to each of its columns. A weight multiplies its point's residual. It solves on the
/// host, as linalg::lstsq() does.
Array polyfit(const Array& x, const Array& y, std::int64_t degree, std::optional<double> rcond = {},
              const std::optional<Array>& weights = {});

}  // namespace treadle
