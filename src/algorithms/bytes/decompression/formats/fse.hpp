// Zstandard's bit streams and its finite state entropy code (RFC 8878, section 4.1).
#pragma once

#include "algorithms/bytes/decompression/formats/huffman.hpp"
#include "algorithms/bytes/decompression/input.hpp"

namespace treadle::bytes::decompression {

/// Bits of a block that are read from the last to the first.
class BackwardBits {
 public:
  /// The next 57 bits or more, from the highest down.
  class Window {
   public:
    explicit Window(const Value<std::uint64_t>& bits) : bits_(bits) {}

    /// Under 32.
    Word take(const Word& count);
    Word next_word() const { return cast<std::uint32_t>(bits_ >> 32); }
    const Value<std::uint64_t>& bits() const { return bits_; }
    const Word& taken() const { return taken_; }

   private:
    Value<std::uint64_t> bits_;
    Word taken_ = 0;
  };

  /// `block` is where in the input the block's content starts.
  BackwardBits(Progress& progress, const Input& input, const Var<UIndex>& block);

  /// Starts at the last of some bytes, by their offsets in the block. Gives whether that has the bit which marks the
  /// end.
  Value<bool> open(const Word& begin, const Word& end);

  /// Bits from before the stream's first are arbitrary.
  Window window() const;
  void skip(const Word& count);

  Value<bool> is_used_up() const { return left_ == 0; }
  Value<bool> is_overrun() const { return cast<std::int32_t>(left_) < 0; }

 private:
  Word bits_left() const { return select(is_overrun(), 0, left_.get()); }
  Value<UIndex> window_start() const;
  void prefetch();

  const Input& input_;
  const Var<UIndex>& block_;
  Var<std::uint32_t>& begin_;
  Var<std::uint32_t>& left_;
  /// A GPU's thread waits for a load only where it uses the value, so it loads the next window as soon as it can.
  TupleVar prefetched_{Tuple(3, Word(0))};
};

/// What a state of a code stands for, and how the next state is found.
class FseEntry {
 public:
  explicit FseEntry(const Word& word) : word_(word) {}

  /// The bits of an entry whose number is `base`, plus 2^extra_bits if `adds_power`, plus so many further bits.
  static constexpr std::uint32_t meaning(std::uint32_t base, std::uint32_t extra_bits, bool adds_power) {
    return extra_bits << 4 | (adds_power ? 1U : 0U) << 9 | base << 10;
  }

  Word base() const { return (word_ >> 10) % 128; }
  Word extra_bits() const { return (word_ >> 4) % 32; }
  Word take_number(BackwardBits::Window& bits) const;
  Word take_next_state(BackwardBits::Window& bits) const { return (word_ >> 17) + bits.take(word_ % 16); }

 private:
  Word word_;
};

/// Builds decoding tables. A symbol's count is its probability plus 1, or 0 if it is "less than 1".
class FseBuilder {
 public:
  static constexpr unsigned scratch_words = 64;

  explicit FseBuilder(const Scratch& counts) : counts_(counts) {}

  const Scratch& counts() const { return counts_; }

  /// Reads the counts of up to so many symbols. Gives the logarithm of their total, or 0 if they are malformed.
  Word read_counts(Input& input, const Word& symbols, const Word& most_log) const;

  /// Uses the counts up. It takes under 3,000 loop turns.
  void build(const Scratch& table, const Word& symbols, const Word& log,
             const std::function<Word(const Word&)>& meaning) const;

 private:
  Scratch counts_;
};

}  // namespace treadle::bytes::decompression
