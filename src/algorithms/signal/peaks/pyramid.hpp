#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {

/// The least and the greatest sample of every aligned block of 8, 64, 512 and so on, with which a walk along the
/// samples skips whole blocks. Both are NaN if a sample is.
class Pyramid {
 public:
  Pyramid(Stream& stream, const Buffer<>& samples);
  void add_to(KernelCall& call) const { call.with(samples_, extremes_); }

  /// Where a walk ended, and the least sample that it passed.
  struct Walk {
    Value<UIndex> stop;
    Value<> least;
  };
  /// It takes a block's least and greatest sample, and holds only if it would for each sample alone.
  using Passes = std::function<Value<bool>(const Value<>& least, const Value<>& greatest)>;

  /// In a kernel: goes from a sample towards `limit`, and passes the samples after it until one fails the test.
  /// `stop` is the last that was passed, or the start.
  Walk walk(const Value<UIndex>& start, const Value<UIndex>& limit, bool goes_left, const Passes& passes) const;

 private:
  Buffer<> samples_;
  Buffer<> extremes_;  ///< Pairs, level after level. Only whole blocks have one.
};

}  // namespace treadle::signal
