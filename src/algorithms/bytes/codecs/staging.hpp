#pragma once

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes {

/// A workgroup's stretch of an output, gathered in shared memory so that it is stored in whole lines.
class Staging {
 public:
  /// The stretch lies between two bits of the output, at most `most_bytes` apart. Its words start as 0.
  Staging(const Value<std::uint64_t>& first_bit, const Value<std::uint64_t>& end_bit, std::uint64_t most_bytes);

  InOut<std::uint32_t> words() const { return words_; }
  /// The bit of the output at which words() starts.
  Value<std::uint64_t> origin() const { return origin_; }

  /// The words that hold the two bounds are shared with other workgroups, and must have been zeroed.
  void store(const InOut<std::uint32_t>& output) const;

 private:
  void for_each_run(const std::function<void(const Word& first)>& visit) const;

  Shared<std::uint32_t> words_;
  Value<std::uint64_t> origin_;
  Word first_;  ///< The word of each bound, among its own.
  Word last_;
};

}  // namespace treadle::bytes
