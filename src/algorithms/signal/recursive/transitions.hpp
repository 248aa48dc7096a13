// What samples of silence do to a cascade's states, and how far that amplifies an error in them.
//
// One sample multiplies the states by a matrix A. Where poles lie close together its powers are huge, and their terms
// cancel: for a 60 Hz notch of order 4 at 48 kHz they reach 1e6, on states of about 1. A sum of such terms, rounded in
// the samples' precision, is wrong by a million roundings of a state, and later samples amplify that again. A serial
// filter makes one such rounding in each step. The amplification below is that ratio.
//
// Sections differ in scale, so sizes are taken by pairs of sections. With P[i][j] the most that a state of section j
// ever adds to one of section i, the amplification of a matrix M is the largest entry of (P |M|) / P. It does not
// depend on how the gain is spread over the sections, and for one section it is the largest entry of M.
#pragma once

#include <optional>

#include "algorithms/signal/numbers.hpp"
#include "algorithms/signal/recursive/expansion.hpp"
#include "treadle/algorithms/signal/recursive_filter.hpp"

namespace treadle::signal {

/// A power of A, as square row-major matrices on the states' parts.
struct Transition {
  std::size_t side = 0;
  std::vector<Expansion> entries{};
  /// What a state of +inf becomes in a serial filter: an infinity, NaN, or 0 where it has no effect. An entry cannot
  /// tell, since it may have underflowed, and a coefficient of 0 turns an infinity into NaN.
  std::vector<double> infinities{};

  Transition operator*(const Transition& other) const;
};

/// The transitions over 1, 2, 4, ... samples, as far as a row's length.
class Transitions {
 public:
  /// Nothing if one's amplification is over `limit`, or its entries do not suit the range of the samples' type.
  static std::optional<Transitions> find(const Cascade& cascade, const Numbers& numbers, std::uint64_t length,
                                         double limit);

  /// `samples` is a power of two, and at most the length.
  const Transition& over(std::uint64_t samples) const;
  /// The largest amplification of any of them.
  double amplification() const { return amplification(peaks_); }
  /// The least power of two of samples from which on the filter has mostly forgotten its states. If it never does
  /// within a row, more than the row's length.
  std::uint64_t memory() const;

 private:
  /// An entry for each pair of sections.
  using Sizes = std::vector<double>;

  explicit Transitions(std::size_t sections) : sections_(sections), peaks_(sections * sections) {}

  void append(Transition power);
  double amplification(const Sizes& sizes) const;

  std::size_t sections_;
  std::vector<Transition> powers_;
  std::vector<Sizes> sizes_;
  Sizes peaks_;
};

}  // namespace treadle::signal
