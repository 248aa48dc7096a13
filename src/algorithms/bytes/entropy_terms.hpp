#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::bytes {

/// The share of a window's entropy that comes from a value which occurs c times: (c / w) log2(w / c).
///
/// Terms are integers, in units of 2^-27 bits. A running sum of them therefore never drifts, and is the same on every
/// device. Each is within 2^-26 + 30 * 2^-32 of the truth, so a sum of 256 is within 6e-6.
class EntropyTerms {
 public:
  static constexpr std::uint32_t longest_tabled_window = 1 << 22;

  EntropyTerms(Stream& stream, std::uint32_t window);

  /// The term for each count from 0 to `window`.
  static Buffer<std::uint32_t> table(Stream& stream, std::uint32_t window);

  void add_to(KernelCall& call) const { call.with(window_, reciprocal_, steps_); }

  /// In a kernel: the term for a count.
  Value<std::uint32_t> term(const Value<std::uint32_t>& count) const;
  /// term(count + 1) - term(count), modulo 2^32.
  Value<std::uint32_t> step(const Value<std::uint32_t>& count) const;
  /// Has the workgroup copy every step() to shared memory. The window is at most `room`.
  In<std::uint32_t> share_steps(std::uint32_t room) const;

  static Value<float> in_bits(const Value<std::uint32_t>& sum);

 private:
  explicit EntropyTerms(std::uint32_t window);

  Param window_;
  Param reciprocal_;                            ///< 2^63 / window, rounded up.
  std::optional<Buffer<std::uint32_t>> steps_;  ///< A table, unless the window is very long.
};

}  // namespace treadle::bytes
