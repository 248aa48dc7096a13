#pragma once

#include <memory>

#include "algorithms/bytes/decompression/input.hpp"

namespace treadle::bytes::decompression {

/// Where a decoder's bytes go, and where it reads them back.
class Output : public Readable {
 public:
  explicit Output(Progress& progress) : at_(progress.position(OutputAt)), end_(progress.position(OutputEnd).get()) {}

  Value<UIndex> position() const { return at_.get(); }
  Value<UIndex> room() const { return end_ - at_; }
  /// Appends the first `count` bytes of some words. There is room for them.
  virtual void put(const Tuple& words, const Word& count) = 0;
  /// The most that one step copies.
  virtual std::uint32_t longest_copy() const { return step_bytes; }
  /// Appends up to so many, from `at` on.
  virtual void copy(const Readable& from, const Value<UIndex>& at, const Word& count) {
    put(from.words_at(at, step_words), count);
  }
  /// Appends a match of up to so many, or its first part, and gives how many bytes that was. It may change `distance`
  /// to another that serves for the rest.
  virtual Word repeat(Var<std::uint32_t>& distance, const Word& wanted);

  /// Ends a launch.
  virtual void flush() {}
  /// Whether all that was appended can be read back. If not, it can in the next launch.
  virtual Value<bool> is_readable() const { return true; }

  /// For measuring: counts bytes without writing them.
  void pass(const Value<UIndex>& count) { at_ += count; }

 protected:
  Var<UIndex>& at_;
  Value<UIndex> end_;
};

/// Only counts.
std::unique_ptr<Output> measured_output(Progress& progress);
/// For WebGPU, where a store of a byte costs more than one of a word. A thread stores the words that it
/// completes. The bytes after those stay in its record's HeldBytes, to be merged into a word that may be another's.
std::unique_ptr<Output> word_output(Progress& progress, const InOut<std::uint32_t>& words);
/// For the CPU, which moves a whole step's bytes at any alignment faster than it chooses among them.
std::unique_ptr<Output> byte_output(Progress& progress, const InOut<std::uint8_t>& bytes);

}  // namespace treadle::bytes::decompression
