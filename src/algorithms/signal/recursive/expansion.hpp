#pragma once

#include <array>

namespace treadle::signal {

/// A floating-point expansion on the host: the unevaluated sum of some doubles, each of which adds about 52 bits.
class Expansion {
 public:
  static constexpr unsigned most_terms = 5;

  Expansion(double number, unsigned terms) : terms_{number}, size_(terms) {}

  /// The terms fall in size, and the first is the nearest double.
  double operator[](unsigned term) const { return terms_[term]; }
  unsigned size() const { return size_; }

  /// All three have one size. The terms are out of order until normalize() is called.
  void add_product(const Expansion& a, const Expansion& b);
  void normalize();

  Expansion operator-() const;
  Expansion operator+(const Expansion& other) const;
  Expansion operator*(const Expansion& other) const;

 private:
  /// For a number that is about as large as that term. Only the last term rounds.
  void add(double number, unsigned term);

  std::array<double, most_terms> terms_;
  unsigned size_;
};

}  // namespace treadle::signal
