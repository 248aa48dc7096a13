#include "algorithms/bytes/lines/text.hpp"

#include "primitives/common/bisection.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::bytes::lines {
namespace {

/// Up to this size, a text takes one core less time than waking the others does.
constexpr std::uint64_t most_for_one_core = 1 << 20;

std::uint64_t piece_for(bool on_cpu, std::uint64_t size) {
  if (!on_cpu) return 512;
  return size <= most_for_one_core ? most_for_one_core : most_for_one_core / 8;
}

}  // namespace

Text::Text(const Device& device, const Buffer<std::uint8_t>& bytes, const Buffer<std::uint32_t>& alphabet)
    : bytes_(bytes),
      alphabet_(alphabet),
      on_cpu_(primitives::is_sequential(device)),
      piece_bytes_(Param::uindex(piece_for(on_cpu_, bytes.size()))) {}

std::uint64_t Text::pieces() const { return ceil_div(bytes_.size(), piece_for(on_cpu_, bytes_.size())); }

std::uint64_t Text::mark_words() const { return ceil_div(bytes_.size(), 32); }

Stretch Text::piece(const Place& number) const {
  const Place begin = number * piece_bytes_.get();
  return {begin, minimum(begin + piece_bytes_.get(), size())};
}

void Text::clear_marks(const Buffer<std::uint32_t>& marks, const Stretch& piece) {
  for_(piece.begin / 32, (piece.end + 31) / 32, [&](const Place& k) { marks.view().unchecked().store(k, 0); });
}

void Text::mark(const Buffer<std::uint32_t>& marks, const Place& line) {
  marks.store(line / 32, marks[line / 32] | (1U << cast<std::uint32_t>(line)));
}

void Text::for_each_marked_line(const Buffer<std::uint32_t>& marks, const Stretch& piece,
                                const std::function<void(const Stretch& line)>& visit) const {
  for_(piece.begin / 32, (piece.end + 31) / 32, [&](const Place& word) {
    Var<std::uint32_t> left(marks[word]);
    while_([&] { return left != 0; },
           [&] {
             const Place begin = minimum(32 * word + trailing_zeros(left.get()), size() - 1);
             left &= left - 1;
             visit({begin, minimum(after_line_end(begin, size()) - 1, size())});
           });
  });
}

Word Text::class_of_byte_at(const Place& at) const { return alphabet_.view().unchecked()[cast<UIndex>(byte_at(at))]; }

Word Text::class_of_symbol(const Word& symbol) const {
  const In<std::uint32_t> table = alphabet_.view().unchecked();
  Var<UIndex> entry(symbol + Alphabet::direct);
  if_(symbol >= Alphabet::direct_count, [&] {
    const auto starts_earlier = [&](const Value<>& run) { return table[Alphabet::runs + 2 * run] <= symbol; };
    entry = Alphabet::runs +
            2 * primitives::bisect(Place(1), (table.size<UIndex>() - Alphabet::runs) / 2, starts_earlier) - 1;
  });
  return table[entry.get()];
}

Text::Character Text::character_from(const Place& at) const {
  const Word lead = cast<std::uint32_t>(byte_at(at));
  const Word length = leading_zeros(~(lead << 24));
  Word code = lead & (0x7fU >> length);
  Value<bool> is_whole = length >= 2 && length <= 4;
  for (unsigned k = 1; k < 4; ++k) {
    const Word next = cast<std::uint32_t>(bytes_.view().clipped()[at + k]);
    is_whole = is_whole && (k >= length || (next >> 6) == 2);
    code = select(k < length, code << 6 | (next & 0x3f), code);
  }
  const Word least = select(length == 2, 0x80, 1U << (5 * length - 4));
  const Value<bool> is_valid = is_whole && code >= least && code < +unicode::code_point_count && (code >> 11) != 0x1b;
  return {class_of_symbol(select(is_valid, code, lead + +stray_byte)), select(is_valid, length, 1)};
}

Text::Character Text::multibyte_before(const Place& end) const {
  Var<UIndex> begin(end - 1);
  while_([&] { return end - begin < 4 && begin != 0 && (byte_at(begin.get()) >> 6) == 2; }, [&] { begin -= 1; });
  const Character found = character_from(begin.get());
  Var<std::uint32_t> symbol_class(found.symbol_class);
  const Value<bool> is_stray = begin + found.length != end;
  if_(is_stray, [&] { symbol_class = class_of_symbol(cast<std::uint32_t>(byte_at(end - 1)) + +stray_byte); });
  return {symbol_class.get(), select(is_stray, 1, found.length)};
}

Text::Character Text::character_before(const Place& end, const Place& line) const {
  Var<std::uint32_t> symbol_class(+Alphabet::LineEnd);
  Var<UIndex> length(1);
  if_(end != line, [&] { symbol_class = class_of_byte_at(end - 1); });
  if_(symbol_class == +Alphabet::Multibyte, [&] {
    const Character character = multibyte_before(end);
    symbol_class = character.symbol_class;
    length = character.length;
  });
  return {symbol_class.get(), length.get()};
}

Word Text::first_in_block(const Place& block, const WordAt& misses) const {
  // The lowest bit that this sets is in the first byte that is 0.
  const auto zeros_in = [&](const Place& word) {
    const Word bytes = misses(block + 4 * word);
    return (bytes - 0x01010101U) & ~bytes & 0x80808080U;
  };
  Var<std::uint32_t> first(none);
  // C compilers vectorise this loop.
  for_({Place(0), block_bytes() / 4, 1, Unroll::Never}, [&](const Place& k) {
    first = minimum(first.get(), cast<std::uint32_t>(k) | (0 - cast<std::uint32_t>(zeros_in(k) == 0)));
  });
  if_(first != none, [&] { first = 4 * first + trailing_zeros(zeros_in(first.get())) / 8; });
  return first.get();
}

Text::Place Text::find(const Place& begin, const Place& end, unsigned reach, const WordAt& first_in) const {
  Var<UIndex> at(begin / 4 * 4);
  while_([&] { return at < end && at + (block_bytes() + reach) <= size(); },
         [&] {
           const Word first = first_in(at.get());
           if_(first != none, [&] {
             at += cast<UIndex>(first);
             break_();
           });
           at += block_bytes();
         });
  return maximum(at.get(), begin);
}

Text::Place Text::after_line_end(const Place& begin, const Place& end) const {
  const auto is_line_end = [&](const Place& at) { return byte_at(at) == '\n' + 0; };
  const auto misses = [&](const Place& at) { return word_at(at) ^ 0x0a0a0a0aU; };
  Var<UIndex> at(begin);
  while_([&] { return and_(at < end, [&] { return !is_line_end(at.get()); }); },
         [&] {
           at += 1;
           if_(at % 4 == 0,
               [&] { at = find(at.get(), end, 0, [&](const Place& block) { return first_in_block(block, misses); }); });
         });
  return at + 1;
}

}  // namespace treadle::bytes::lines
