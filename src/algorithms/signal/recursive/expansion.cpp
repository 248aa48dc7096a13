#include "algorithms/signal/recursive/expansion.hpp"

#include <cmath>

#include "lang/math/two_sum.hpp"

namespace treadle::signal {
namespace {

/// `a` becomes the rounded sum, and `b` its error.
void add_exactly(double& a, double& b) {
  const auto [sum, error] = lang::two_sum(a, b);
  a = sum;
  b = error;
}

}  // namespace

void Expansion::add(double number, unsigned term) {
  for (; term + 1 < size_; ++term) add_exactly(terms_[term], number);
  terms_[size_ - 1] += number;
}

void Expansion::add_product(const Expansion& a, const Expansion& b) {
  for (unsigned i = 0; i < size_ && a[i] != 0; ++i) {
    for (unsigned j = 0; i + j < size_ && b[j] != 0; ++j) {
      const double product = a[i] * b[j];
      add(product, i + j);
      if (i + j + 1 < size_) add(std::fma(a[i], b[j], -product), i + j + 1);
    }
  }
}

// Cancellation may have emptied any of the terms, and each pass fills at least one more from below.
void Expansion::normalize() {
  for (unsigned pass = 0; pass < size_; ++pass) {
    for (unsigned term = size_ - 1; term > 0; --term) add_exactly(terms_[term - 1], terms_[term]);
  }
}

Expansion Expansion::operator-() const {
  Expansion negated = *this;
  for (double& term : negated.terms_) term = -term;
  return negated;
}

Expansion Expansion::operator+(const Expansion& other) const {
  Expansion sum = *this;
  for (unsigned term = 0; term < size_; ++term) sum.add(other[term], term);
  sum.normalize();
  return sum;
}

Expansion Expansion::operator*(const Expansion& other) const {
  Expansion product(0, size_);
  product.add_product(*this, other);
  product.normalize();
  return product;
}

}  // namespace treadle::signal
