#include "algorithms/bytes/decompression/formats/deflate.hpp"

namespace treadle::bytes::decompression {
namespace {

constexpr unsigned fixed_literals = 288;
constexpr unsigned fixed_distances = 32;
constexpr unsigned most_literals = 286;
constexpr unsigned most_distances = 30;
constexpr unsigned end_of_block = 256;
constexpr unsigned code_length_symbols = 19;

// A symbol's meaning is how many extra bits follow it, its kind, and the number to which those bits add. One that may
// not occur has no kind.
constexpr std::uint32_t literal_kind = 1 << 8;
constexpr std::uint32_t number_kind = 1 << 9;
constexpr std::uint32_t end_kind = 1 << 10;
constexpr std::uint32_t zeros_kind = 1 << 11;

Word meaning_of(const Word& kind, const Word& base, const Word& extra_bits) {
  return (extra_bits << 4) | kind | (base << 16);
}

/// A code and its extra bits.
struct Symbol {
  Word entry;
  Word number;  ///< That they stand for.
  Word bits;

  Value<bool> is(std::uint32_t kind) const { return (entry & kind) != 0; }
};

Symbol symbol_at(const Word& bits, const HuffmanCode& code) {
  const Word entry = code.entry(bits);
  const Word length = entry & HuffmanCode::length_mask;
  const Word extra_bits = (entry >> 4) % 16;
  return {entry, (entry >> 16) + lowest_bits(bits >> length, extra_bits), length + extra_bits};
}

/// Lengths and distances are written like floats, with `fraction_bits` in the symbol and the rest in extra bits.
Word number_meaning(const Word& symbol, unsigned fraction_bits, unsigned least) {
  const Word extra_bits = maximum(symbol >> fraction_bits, 1) - 1;
  return meaning_of(number_kind, ((symbol - (extra_bits << fraction_bits)) << extra_bits) + least, extra_bits);
}

Word literal_meaning(const Word& symbol) {
  Word meaning = select(symbol == most_literals - 1, meaning_of(number_kind, 258, 0), 0);
  meaning = select(symbol < most_literals - 1, number_meaning(symbol - (end_of_block + 1), 2, 3), meaning);
  meaning = select(symbol == end_of_block, end_kind, meaning);
  return select(symbol < end_of_block, meaning_of(literal_kind, symbol, 0), meaning);
}

Word distance_meaning(const Word& symbol) { return select(symbol < most_distances, number_meaning(symbol, 1, 1), 0); }

/// A length itself, or how often the last length or 0 is repeated.
Word code_length_meaning(const Word& symbol) {
  const Word zeros = select(symbol == 17, meaning_of(zeros_kind, 3, 3), meaning_of(zeros_kind, 11, 7));
  return select(symbol < 16, meaning_of(literal_kind, symbol, 0),
                select(symbol == 16, meaning_of(number_kind, 3, 2), zeros));
}

/// The header gives their lengths in the order 16, 17, 18, 0, 8, 7, 9, 6, 10 and so on.
Word code_length_symbol(const Word& place) {
  return select(place < 4, (place + 16) % code_length_symbols, select(place % 2 == 0, 6 + place / 2, 9 - place / 2));
}

// A GPU's cache holds the tables of thousands of threads.
HuffmanCode::Shape literal_shape(bool on_cpu) { return {fixed_literals, on_cpu ? 11U : 8U}; }
HuffmanCode::Shape distance_shape(bool on_cpu) { return {fixed_distances, on_cpu ? 8U : 6U}; }

}  // namespace

unsigned DeflateBlocks::scratch_words(bool on_cpu) {
  return literal_shape(on_cpu).words() + distance_shape(on_cpu).words() + fixed_literals + fixed_distances;
}

DeflateBlocks::DeflateBlocks(Decoder& decoder, const Scratch& scratch, bool on_cpu)
    : decoder_(decoder),
      progress_(decoder.progress),
      input_(decoder.input),
      literals_(scratch, literal_shape(on_cpu)),
      distances_(scratch.from(literal_shape(on_cpu).words()), distance_shape(on_cpu)),
      lengths_(scratch.from(literal_shape(on_cpu).words() + distance_shape(on_cpu).words())),
      header_(progress_.word()),
      literal_count_(progress_.word()),
      distance_count_(progress_.word()) {}

void DeflateBlocks::begin() {
  decoder_.window_start = decoder_.output.position();
  progress_.go(Phase::BlockHeader);
}

void DeflateBlocks::steps(Phase next) {
  progress_.in(Phase::BlockHeader, [&] { read_block_header(); });
  progress_.in(Phase::CodeLengthCode, [&] { read_code_length_code(); });
  progress_.in(Phase::CodeLengths, [&] { read_code_lengths(); });
  progress_.in(Phase::Codes, [&] { build_codes(); });
  decoder_.copy_stored();
  progress_.repeat(Phase::Token, Phase::Match, [&] {
    progress_.in(Phase::Token, [&] { read_token(); });
    progress_.in(Phase::Match, [&] { decoder_.copy_match(Phase::Token); });
  });
  progress_.in(Phase::BlockEnd, [&] {
    if_(header_ % 2 == 1, [&] { input_.skip_to_byte(); });
    progress_.go(header_ % 2 == 1, next, Phase::BlockHeader);
  });
}

void DeflateBlocks::read_block_header() {
  header_ = input_.take_bits(3);
  const Word type = header_ / 2;
  progress_.require(type != 3, Fault::BadBlock);
  if_(type == 0, [&] {
    input_.skip_to_byte();
    const Word sizes = input_.take(4);
    progress_.require(((sizes ^ (sizes >> 16)) & 0xffff) == 0xffff, Fault::BadBlock);
    decoder_.length = sizes & 0xffff;
    progress_.go(Phase::Stored);
  });
  if_(type == 1, [&] { use_fixed_codes(); });
  if_(type == 2, [&] { progress_.go(Phase::CodeLengthCode); });
}

void DeflateBlocks::use_fixed_codes() {
  // Only the fixed code has so many symbols, and a stream that is flushed often uses it again and again.
  progress_.go(literal_count_ == fixed_literals, Phase::Token, Phase::Codes);
  if_(literal_count_ != fixed_literals, [&] {
    literal_count_ = fixed_literals;
    distance_count_ = fixed_distances;
    for_({0, fixed_literals + fixed_distances, 1, Unroll::Never}, [&](const Word& k) {
      const Word literal = select(k < 144 || k >= 280, 8, select(k < end_of_block, Word(9), 7));
      lengths_.store(k, select(k < fixed_literals, literal, 5));
    });
  });
}

void DeflateBlocks::read_code_length_code() {
  const Word counts = input_.take_bits(14);
  literal_count_ = counts % 32 + 257;
  distance_count_ = counts / 32 % 32 + 1;
  progress_.require(literal_count_ <= most_literals && distance_count_ <= most_distances, Fault::BadCode);
  for_({0, code_length_symbols, 1, Unroll::Never}, [&](const Word& place) {
    lengths_.store(code_length_symbol(place), input_.take_bits(select(place < counts / 1024 + 4, Word(3), 0)));
  });
  progress_.require(distances_.build(lengths_, code_length_symbols, code_length_meaning), Fault::BadCode);
  progress_.go(Phase::CodeLengths);
}

void DeflateBlocks::read_code_lengths() {
  progress_.go(Phase::Codes);
  Var<std::uint32_t> length(0);
  Var<std::uint32_t> repeats(0);
  const Word count = literal_count_ + distance_count_;
  for_(0, count, [&](const Word& k) {
    if_(repeats == 0, [&] {
      const Symbol symbol = symbol_at(input_.peek_bits()[0], distances_);
      input_.skip_bits(symbol.bits);
      const Value<bool> is_length = symbol.is(literal_kind);
      const Value<bool> repeats_last = symbol.is(number_kind) && k != 0;
      repeats = select(is_length, 1, symbol.number);
      length = select(is_length, symbol.number, select(repeats_last, length.get(), 0));
      progress_.require((is_length || repeats_last || symbol.is(zeros_kind)) && repeats <= count - k, Fault::BadCode);
    });
    lengths_.store(k, length.get());
    repeats -= 1;
  });
}

void DeflateBlocks::build_codes() {
  // This covers the loops since the block's header.
  progress_.spend(4096);
  progress_.require(lengths_[end_of_block] != 0, Fault::BadCode);
  progress_.require(literals_.build(lengths_, literal_count_.get(), literal_meaning), Fault::BadCode);
  progress_.require(distances_.build(lengths_.from(literal_count_.get()), distance_count_.get(), distance_meaning),
                    Fault::BadCode);
  progress_.go(Phase::Token);
}

void DeflateBlocks::read_token() {
  // A length and a distance take 48 bits at most.
  const std::array<Word, 2> bits = input_.peek_bits();
  const Symbol token = symbol_at(bits[0], literals_);
  input_.skip_bits(token.bits);
  if_(token.is(literal_kind), [&] {
    progress_.require({{!input_.overrun(), Fault::Truncated}, {decoder_.output.room() != 0, Fault::TooLarge}});
    decoder_.output.put({token.number}, 1);
  }).else_([&] {
    if_(token.is(end_kind), [&] {
      progress_.go(Phase::BlockEnd);
      break_();
    });
    const Symbol distance = symbol_at(bits_from(bits[0], bits[1], token.bits), distances_);
    input_.skip_bits(distance.bits);
    progress_.require(
        {{!input_.overrun(), Fault::Truncated}, {token.is(number_kind) && distance.is(number_kind), Fault::BadCode}});
    decoder_.length = token.number;
    decoder_.distance = distance.number;
    progress_.go(Phase::Match);
  });
}

}  // namespace treadle::bytes::decompression
