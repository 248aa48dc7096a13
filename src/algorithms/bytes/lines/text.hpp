#pragma once

#include "algorithms/bytes/lines/alphabet.hpp"
#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes::lines {

/// Lines on a device, in pieces. A piece owns the lines that start in it, and so their marks.
class Text {
 public:
  Text(const Device& device, const Buffer<std::uint8_t>& bytes, const Buffer<std::uint32_t>& alphabet);

  std::uint64_t pieces() const;
  std::uint64_t mark_words() const;
  Workgroup workgroup() const { return {.threads = on_cpu_ ? 1U : 64U}; }
  void add_to(KernelCall& call) const { call.with(bytes_, alphabet_, piece_bytes_); }

  // The rest are for kernels.

  using Place = Value<UIndex>;

  struct Character {
    Word symbol_class;
    Place length;
  };

  Place size() const { return bytes_.view().size(); }
  Stretch piece(const Place& number) const;

  static void clear_marks(const Buffer<std::uint32_t>& marks, const Stretch& piece);
  static void mark(const Buffer<std::uint32_t>& marks, const Place& line);
  /// A line's end is the offset of its LF.
  void for_each_marked_line(const Buffer<std::uint32_t>& marks, const Stretch& piece,
                            const std::function<void(const Stretch& line)>& visit) const;

  Value<std::uint8_t> byte_at(const Place& at) const { return bytes_.view().unchecked()[at]; }
  /// It may be Alphabet::LineEnd or Alphabet::Multibyte.
  Word class_of_byte_at(const Place& at) const;
  /// For a first byte of the class Multibyte.
  Character character_from(const Place& at) const;
  /// It is LineEnd if `end` is the start of the line.
  Character character_before(const Place& end, const Place& line) const;

  /// The first offset from `begin` on that is one after an LF, or else any from `end` on.
  Place after_line_end(const Place& begin, const Place& end) const;

  using WordAt = std::function<Word(const Place&)>;

  /// The first offset from `begin` on that passes a test, or else any from `end` on. `first_in` gives the number of the
  /// first in a block, as first_in_block() does, and may read `reach` bytes beyond. Where it cannot, all pass. Blocks
  /// start at multiples of 4, so `begin` also passes if one just before it does.
  Place find(const Place& begin, const Place& end, unsigned reach, const WordAt& first_in) const;
  /// `misses` gives a byte for each of four offsets, which is 0 if that one passes. Gives `none` if none does.
  Word first_in_block(const Place& block, const WordAt& misses) const;
  /// `at` is a multiple of 4.
  Word word_at(const Place& at) const { return bytes_.view().unchecked().load_words(at, 1)[0]; }

  static constexpr std::uint32_t none = ~0U;

 private:
  unsigned block_bytes() const { return on_cpu_ ? 256 : 16; }
  Word class_of_symbol(const Word& symbol) const;
  Character multibyte_before(const Place& end) const;

  Buffer<std::uint8_t> bytes_;
  Buffer<std::uint32_t> alphabet_;
  bool on_cpu_;
  Param piece_bytes_;
};

}  // namespace treadle::bytes::lines
