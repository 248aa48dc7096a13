// One definition of a cascade's step, for the host's numbers and a kernel's, in any precision.
#pragma once

#include <functional>

#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "treadle/algorithms/signal/recursive_filter.hpp"

namespace treadle::signal {

/// A real number, or a real and an imaginary part.
template <class Real>
using Parts = std::vector<Real>;

/// Rounds each product and each sum. Real has the operators + and *, and a unary -.
template <class Real>
struct Unfused {
  static Parts<Real> plus(const Parts<Real>& a, const Parts<Real>& b) {
    return make_list(a.size(), [&](unsigned k) -> Real { return a[k] + b[k]; });
  }
  static Parts<Real> times(const Parts<Real>& a, const Parts<Real>& b) {
    if (a.size() == 1) return {a[0] * b[0]};
    return {a[0] * b[0] + -a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
  }
  static Parts<Real> plus_product(const Parts<Real>& sum, const Parts<Real>& a, const Parts<Real>& b) {
    return plus(sum, times(a, b));
  }
  /// Prepares a section's result to be fed back.
  static Parts<Real> fed_back(const Parts<Real>& result) { return result; }
};

/// A cascade whose coefficients are numbers of the type Real.
template <class Real, class Arithmetic = Unfused<Real>>
class CascadeStep {
 public:
  /// `convert` is given each part of each coefficient, rounded to the samples' type.
  CascadeStep(const Cascade& cascade, const Numbers& numbers, const std::function<Real(double)>& convert)
      : order_(cascade.order), sum_(cascade.sum), parts_(numbers.parts()) {
    for (const auto& [real, imag] : cascade.coefficients) {
      // Each a[k] is negated, so that a step only adds.
      const double sign = factors_.size() % (2 * order_ + 1) > order_ ? -1 : 1;
      Parts<Real>& factor = factors_.emplace_back();
      for (const double part : sublist<double>({real, imag}, 0, parts_))
        factor.push_back(convert(sign * (numbers.type == DType::F32 ? static_cast<float>(part) : part)));
    }
  }

  /// Takes a sample's parts and then the states'. Gives the result's and then the new states'.
  std::vector<Real> operator()(const std::vector<Real>& inputs) const {
    const auto state = [&](std::size_t k) { return sublist(inputs, (k + 1) * parts_, parts_); };
    Parts<Real> x = sublist(inputs, 0, parts_);
    std::vector<Real> states;
    for (std::size_t first = 0, b = 0; b < factors_.size(); first += order_, b += 2 * order_ + 1) {
      const Parts<Real> y = Arithmetic::fed_back(Arithmetic::plus_product(state(first), factors_[b], x));
      for (std::size_t k = 1; k <= order_; ++k) {
        const bool adds_first = k < order_ && sum_ == Cascade::Sum::StateFirst;
        Parts<Real> next = adds_first ? Arithmetic::plus_product(state(first + k), factors_[b + k], x)
                                      : Arithmetic::times(factors_[b + k], x);
        next = Arithmetic::plus_product(next, factors_[b + order_ + k], y);
        if (k < order_ && !adds_first) next = Arithmetic::plus(next, state(first + k));
        states = joined(std::move(states), next);
      }
      x = y;
    }
    return joined(std::move(x), states);
  }

 private:
  std::size_t order_;
  Cascade::Sum sum_;
  std::size_t parts_;
  std::vector<Parts<Real>> factors_;
};

}  // namespace treadle::signal
