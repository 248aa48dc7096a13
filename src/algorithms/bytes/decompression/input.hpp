#pragma once

#include "algorithms/bytes/decompression/progress.hpp"

namespace treadle::bytes::decompression {

/// The words that a copy or a checksum takes in one step.
inline constexpr unsigned step_words = 4;
inline constexpr unsigned step_bytes = 4 * step_words;

/// Bytes that can be read from any position.
class Readable {
 public:
  virtual ~Readable() = default;
  /// `count` words from the byte `at` on. Bytes past the end are 0.
  virtual Tuple words_at(const Value<UIndex>& at, unsigned count) const = 0;

  struct InMemory {
    In<std::uint8_t> bytes;
    Value<UIndex> end;
  };
  /// Where they lie, if all of them are in memory as bytes.
  virtual std::optional<InMemory> in_memory() const { return {}; }
};

/// The aligned words that hold `count` words from the byte `at` on, which are one more. They are loaded by number. Word
/// `edge` is not in memory but `last`, and later ones are 0.
Tuple covering_words(const std::function<Word(const Value<UIndex>&)>& load, const Value<UIndex>& edge, const Word& last,
                     const Value<UIndex>& at, unsigned count);
/// The words that those hold.
Tuple shifted_words(const Tuple& covering, const Value<UIndex>& at);

/// `count` words from single bytes, which the C compiler joins into loads at any alignment.
Tuple unaligned_words(const In<std::uint8_t>& data, const Value<UIndex>& at, unsigned count);

/// A compressed message. A decoder may read past its end, and asks afterwards whether it did.
class Input : public Readable {
 public:
  Input(Progress& progress, const In<std::uint8_t>& data, bool on_cpu);

  Tuple words_at(const Value<UIndex>& at, unsigned count) const override;
  std::optional<InMemory> in_memory() const override { return InMemory{data_, end_}; }
  /// The loads of words_at() on a GPU, for a decoder that starts them early.
  Tuple words_covering(const Value<UIndex>& at, unsigned count) const;
  bool is_on_cpu() const { return on_cpu_; }

  Value<UIndex> position() const { return at_.get(); }
  Value<UIndex> left() const { return maximum(end_, at_.get()) - at_; }
  Value<bool> overrun() const { return at_ + minimum(bit_.get(), 1) > end_; }

  /// The next 4 bytes, and two words that start with the next 57 bits.
  Word peek() const { return words_at(at_.get(), 1)[0]; }
  std::array<Word, 2> peek_bits() const;
  /// Up to 4 bytes and under 32 bits, lowest first.
  Word take(unsigned bytes);
  Word take_bits(const Word& count);
  void skip(const Value<UIndex>& bytes) { at_ += bytes; }
  void go_to(const Value<UIndex>& at) { at_ = at; }
  void skip_bits(const Word& count);
  void skip_to_byte() { skip_bits((8 - bit_) % 8); }

 private:
  In<std::uint8_t> data_;
  bool on_cpu_;
  Var<UIndex>& at_;
  Var<std::uint32_t>& bit_;
  Value<UIndex> end_;
  Word last_;  ///< The bytes after the last whole word.
};

/// The lowest `count` bits, which are under 32.
inline Word lowest_bits(const Word& bits, const Word& count) { return bits & ~(~0U << count); }

}  // namespace treadle::bytes::decompression
