#pragma once

#include "algorithms/bytes/decompression/checksums.hpp"
#include "algorithms/bytes/decompression/output.hpp"

namespace treadle::bytes::decompression {

/// What all formats share: they copy bytes from the input, repeat earlier output, and compare checksums.
class Decoder {
 public:
  /// One that does not write passes over a copy in one step, and takes every checksum to be right.
  /// `checksum_words` is the largest state of the format's checksums.
  Decoder(Progress& progress, Input& input, Output& output, bool writes, unsigned checksum_words);

  /// Runs a format's steps, and those of Phase::End, at which no input may be left.
  void run(const Body& steps);

  /// How many of `count` bytes one step copies.
  Value<UIndex> one_step_of(const Value<UIndex>& count) const;
  bool writes() const { return writes_; }
  /// Copies so many, for which there is room.
  void append(const Readable& from, const Value<UIndex>& at, const Value<UIndex>& count);
  /// Each takes a step of a copy of `length` bytes, and goes to `next` after the last.
  void copy_input(Phase next);
  void copy_match(Phase next);
  /// The step of Phase::Stored, which is copy_input() and then Phase::BlockEnd.
  void copy_stored();

  /// Compares a checksum of some bytes with the stored one, of which `agrees` knows. If the turns run out it leaves
  /// the loop of run(), so its step must change nothing before it.
  void verify(const Checksum& checksum, const Readable& bytes, const Value<UIndex>& begin, const Value<UIndex>& end,
              const std::function<Value<bool>(const Word&)>& agrees);

  /// The same for one of 4 bytes, lowest first, that comes next in the input.
  void take_checksum(const Checksum& checksum, const Readable& bytes, const Value<UIndex>& begin,
                     const Value<UIndex>& end);

  Progress& progress;
  Input& input;
  Output& output;
  Var<UIndex>& length;           ///< What is left of the copy.
  Var<std::uint32_t>& distance;  ///< How far back a match starts.
  Var<UIndex>& window_start;     ///< The earliest output that a match may repeat.

 private:
  /// Takes `count` bytes off `length`, and goes to `next` if they are its last.
  void count_off(const Value<UIndex>& count, Phase next);

  bool writes_;
  Var<UIndex>& summed_;
  std::vector<Var<std::uint32_t>*> sums_;
};

}  // namespace treadle::bytes::decompression
