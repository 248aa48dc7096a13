#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/editing.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/linalg.hpp"
#include "treadle/ops/polynomials.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/signal.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

Array coefficients(std::string_view caller, const Array& p) {
  if (p.ndim() > 1)
    throw ArgumentError(concat(caller, ": coefficients have one axis, not the shape ", shape_text(p.shape())));
  return ravel(ops::as_strong(p, p.place()));
}

/// With zeros for the higher powers that `other` has.
Array lengthened(std::string_view caller, const Array& p, const Array& other) {
  return pad(coefficients(caller, p), {std::max<std::int64_t>(other.size() - p.size(), 0), 0});
}

/// Without leading zeros, but with at least one coefficient.
Array in_lowest_degree(std::string_view caller, const Array& p) {
  const Array trimmed = trim_zeros(ArrayRef(coefficients(caller, p)), "f");
  return trimmed.size() == 0 ? zeros({1}, trimmed.dtype(), p.place()) : trimmed;
}

}  // namespace

Array polyadd(const Array& a, const Array& b) { return lengthened("polyadd", a, b) + lengthened("polyadd", b, a); }
Array polysub(const Array& a, const Array& b) { return lengthened("polysub", a, b) - lengthened("polysub", b, a); }
Array polymul(const Array& a, const Array& b) {
  return convolve(in_lowest_degree("polymul", a), in_lowest_degree("polymul", b), "full");
}

std::pair<Array, Array> polydiv(const Array& a, const Array& b) {
  const Array dividend = coefficients("polydiv", a) + 0.0;
  const Array divisor = coefficients("polydiv", b) + 0.0;
  if (a.size() == 0 || b.size() == 0) throw IndexError("polydiv: a polynomial has no coefficients");
  Array rest = astype(dividend, result_type(dividend, divisor));
  const std::int64_t steps = a.size() - b.size() + 1;
  Array quotient = zeros({std::max<std::int64_t>(steps, 1)}, rest.dtype(), rest.place());
  for (std::int64_t k = 0; k < steps; ++k) {
    const Slice span = {k, k + b.size()};
    quotient.set({k}, rest[k] / divisor[0]);
    rest.set({span}, rest[span] - quotient[k] * divisor);
  }
  // NumPy drops the leading coefficients that are within 1e-8 of 0.
  const Array kept = flatnonzero(!isclose(rest, 0));
  return {quotient, rest[Slice{kept.size() == 0 ? -1 : kept[0].item<std::int64_t>()}]};
}

Array poly(const Array& x) {
  if (x.ndim() > 2 || (x.ndim() == 2 && (x.size() == 0 || x.shape()[0] != x.shape()[1]))) {
    throw ArgumentError(concat("poly: takes roots or a square matrix, not the shape ", shape_text(x.shape())));
  }
  const Array given = x.ndim() == 2 ? linalg::eigvals(x) : coefficients("poly", x);
  if (given.size() == 0) return ones({}, {}, x.place());
  const Array zeros_of =
      astype(given, given.dtype() == float16 ? x.place().default_float() : ops::averaged_type(given));
  Array product = ones({1}, zeros_of.dtype(), x.place());
  for (std::int64_t k = 0; k < zeros_of.size(); ++k)
    product = convolve(product, stack({product[0], -zeros_of[k]}), "full");
  if (!product.dtype().is_complex) return product;
  // Roots in conjugate pairs give real coefficients.
  return array_equal(sort(zeros_of), sort(conj(zeros_of))).item<bool>() ? real(product) : product;
}

Array roots(const Array& p) {
  const Array leading = trim_zeros(ArrayRef(coefficients("roots", p)), "f");
  const Array inner = trim_zeros(ArrayRef(leading), "b");
  const std::int64_t degree = std::max<std::int64_t>(inner.size() - 1, 0);
  const std::int64_t at_zero = leading.size() - inner.size();
  if (degree == 0) return zeros({at_zero}, {}, p.place());
  const Array monic = -astype(inner[Slice{1}], ops::averaged_type(p)) / inner[0];
  const Array companion = vstack({monic, eye(degree - 1, degree, 0, monic.dtype(), p.place())});
  const Array found = pad(linalg::eigvals(companion), {0, at_zero});
  return p.dtype().is_complex || any(imag(found)).item<bool>() ? found : real(found);
}

}  // namespace treadle
