#pragma once

#include <random>
#include <vector>

#include "treadle/ir/scalar.hpp"

namespace random_kernels {

namespace td = treadle;

/// Choices that depend on the seed alone: the standard's distributions differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  unsigned below(std::size_t limit) { return static_cast<unsigned>(engine_() % limit); }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// Mostly a number at which some operation changes its behaviour: an end of a range, a power of two, a tie.
  td::Scalar awkward(td::DType type);

 private:
  std::uint64_t integer_bits(unsigned width);
  std::uint64_t float_bits(td::DType type);

  std::mt19937_64 engine_;
};

/// The bits of the least positive number that is not subnormal.
std::uint64_t least_normal(td::DType type);
std::uint64_t sign_bit(td::DType type);
bool is_nan(td::Scalar number);

}  // namespace random_kernels
