#include "algorithms/bytes/decompression/formats/zstd_sequences.hpp"

#include <utility>

#include "base/lists.hpp"

namespace treadle::bytes::decompression {
namespace {

enum CodeMode : std::uint8_t { Predefined, OneSymbol, Described, AsBefore };

/// Each code has a row of this size in the two tables below.
constexpr unsigned code_row = FseBuilder::scratch_words;

/// `least` is the first symbol's number, and each symbol's numbers follow those of the one before.
void append_meanings(std::vector<std::uint32_t>& row, std::uint32_t least, unsigned exact,
                     std::vector<std::uint32_t> extra_bits, std::uint32_t first_doubling, std::uint32_t last) {
  extra_bits.insert(extra_bits.begin(), exact, 0);
  std::uint32_t base = least;
  for (const std::uint32_t bits : extra_bits)
    row.push_back(FseEntry::meaning(std::exchange(base, base + (1U << bits)), bits, false));
  for (std::uint32_t bits = first_doubling; bits <= last; ++bits) row.push_back(FseEntry::meaning(least, bits, true));
  row.resize((row.size() / code_row + 1) * code_row);
}

std::vector<std::uint32_t> symbol_meanings() {
  std::vector<std::uint32_t> rows;
  append_meanings(rows, 0, 16, {1, 1, 1, 1, 2, 2, 3, 3, 4}, 6, 16);
  append_meanings(rows, 0, 0, {}, 0, 31);
  append_meanings(rows, 3, 32, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5}, 7, 16);
  return rows;
}

/// The RFC's default distributions, as FseBuilder counts them. '<' is "less than 1".
std::vector<std::uint32_t> predefined_counts() {
  std::vector<std::uint32_t> rows;
  for (const std::string_view row : {"43222222222221112222222223211111<<<<", "111111222111111111111111<<<<<",
                                     "1432222221111111111111111111111111111111111111<<<<<<<"}) {
    for (const char c : row) rows.push_back(c == '<' ? 0 : c - '0' + 1);
    rows.resize((rows.size() / code_row + 1) * code_row, 1);
  }
  return rows;
}

}  // namespace

ZstdSequences::ZstdSequences(Decoder& decoder, const ZstdBlock& block, ZstdLiterals& literals,
                             const FseBuilder& builder, const Scratch& tables)
    : decoder_(decoder),
      progress_(decoder.progress),
      input_(decoder.input),
      block_(block),
      literals_(literals),
      builder_(builder),
      tables_(tables),
      bits_(progress_, input_, block.begin),
      left_(progress_.word()),
      modes_(progress_.word()),
      logs_(progress_.word()),
      match_length_(progress_.word()),
      entries_(make_list(CodeCount, [&](unsigned /*k*/) { return &progress_.word(); })),
      offsets_(make_list(3, [&](unsigned /*k*/) { return &progress_.word(); })) {}

void ZstdSequences::begin_frame() {
  logs_ = 0;
  *offsets_[0] = 1;
  *offsets_[1] = 4;
  *offsets_[2] = 8;
}

void ZstdSequences::steps() {
  progress_.in(Phase::SequencesHeader, [&] { read_header(); });
  progress_.in(Phase::Codes, [&] {
    read_code();
    if_((modes_ >> 8) == +CodeCount, [&] { read_first_states(); });
  });
  progress_.repeat(Phase::Token, Phase::Match, [&] {
    progress_.in(Phase::Token, [&] { read_sequence(); });
    progress_.in(Phase::Literals, [&] {
      if_(decoder_.length != 0, [&] { literals_.copy_some(); });
      if_(decoder_.length == 0, [&] {
        decoder_.length = match_length_;
        decoder_.distance = *offsets_[0];
        progress_.require(match_length_ != 0 || (bits_.is_used_up() && literals_.is_used_up()), Fault::BadCode);
        progress_.go(match_length_ == 0, Phase::BlockEnd, Phase::Match);
      });
    });
    progress_.in(Phase::Match, [&] { decoder_.copy_match(Phase::Token); });
  });
}

void ZstdSequences::read_header() {
  const Word bytes = input_.peek();
  const Word first = bytes % 256;
  left_ = select(first < 128, first,
                 select(first < 255, (first - 128) << 8 | (bytes >> 8) % 256, (bytes >> 8) % 65536 + 0x7f00));
  input_.skip(select(first < 128, 1, select(first < 255, 2, Word(3))));
  if_(left_ == 0, [&] {
    progress_.require(block_.offset_of(input_) == block_.size, Fault::BadBlock);
    progress_.go(Phase::Token);
  }).else_([&] {
    modes_ = input_.take(1);
    progress_.require(modes_ % 4 == 0, Fault::BadBlock);
    progress_.go(Phase::Codes);
  });
}

void ZstdSequences::read_code() {
  progress_.spend(3000);
  const Word code = modes_ >> 8;
  const Word mode = (modes_ >> (6 - 2 * code)) % 4;
  const Word symbols = Table<std::uint32_t>({36, 32, 53})[code];
  const Word smaller = cast<std::uint32_t>(code == +Offset);
  const Scratch table = tables_.from(code * most_states);
  const auto meaning = [&](const Word& symbol) {
    return Table<std::uint32_t>(symbol_meanings())[code * code_row + symbol];
  };
  modes_ += 256;
  if_(mode == +AsBefore, [&] { progress_.require((logs_ >> (8 * code)) % 256 != 0, Fault::BadCode); }).else_([&] {
    Var<std::uint32_t> log(0);
    if_(mode == +OneSymbol, [&] {
      const Word symbol = input_.take(1);
      progress_.require(symbol < symbols, Fault::BadCode);
      table.store(0, meaning(symbol));
    }).else_([&] {
      if_(mode == +Described, [&] { log = builder_.read_counts(input_, symbols, 9 - smaller); }).else_([&] {
        log = 6 - smaller;
        for_({0, symbols, 1, Unroll::Never}, [&](const Word& symbol) {
          builder_.counts().store(symbol, Table<std::uint32_t>(predefined_counts())[code * code_row + symbol]);
        });
      });
      progress_.require(log != 0, Fault::BadCode);
      builder_.build(table, symbols, log.get(), meaning);
    });
    logs_ = (logs_ & ~(255U << (8 * code))) | (16 + log) << (8 * code);
  });
}

void ZstdSequences::read_first_states() {
  progress_.require(bits_.open(block_.offset_of(input_), block_.size.get()), Fault::BadBlock);
  BackwardBits::Window window = bits_.window();
  for (unsigned code = 0; code < CodeCount; ++code) enter(code, window.take(log_of(code)));
  bits_.skip(window.taken());
  input_.go_to(block_.begin + block_.size);
  progress_.go(Phase::Token);
}

void ZstdSequences::remember_offset(const Word& value, const Value<bool>& has_literals) {
  // Values up to 3 name a recent offset. Without literals the latest would be of no use, so they name the next ones.
  const Word choice = select(value > 3, 4, value - cast<std::uint32_t>(has_literals));
  const Word latest = offsets_[0]->get();
  const Word second = offsets_[1]->get();
  const Word recent = select(choice == 1, second, select(choice == 2, offsets_[2]->get(), latest - choice / 3));
  *offsets_[2] = select(choice >= 2, second, offsets_[2]->get());
  *offsets_[1] = select(choice >= 1, latest, second);
  *offsets_[0] = select(value > 3, value - 3, recent);
}

void ZstdSequences::read_sequence() {
  Var<std::uint32_t> literals(literals_.unclaimed().get());
  match_length_ = 0;
  if_(left_ != 0, [&] {
    const auto entries = make_list(CodeCount, [&](unsigned code) { return FseEntry(entries_[code]->get()); });
    BackwardBits::Window first = bits_.window();
    const Word offset = entries[Offset].take_number(first);
    match_length_ = entries[MatchLength].take_number(first);
    // The rest takes at most 42 bits, which the first window seldom lacks.
    Var<std::uint64_t> rest(first.bits());
    Var<std::uint32_t> taken(first.taken());
    if_(taken + entries[LiteralLength].extra_bits() + 26 > 57, [&] {
      bits_.skip(taken.get());
      taken = 0;
      rest = bits_.window().bits();
    });
    BackwardBits::Window second(rest.get());
    literals = entries[LiteralLength].take_number(second);
    const Word without_states = second.taken();
    for (const Code code : {LiteralLength, MatchLength, Offset}) enter(code, entries[code].take_next_state(second));
    left_ -= 1;
    bits_.skip(taken + select(left_ == 0, without_states, second.taken()));
    remember_offset(offset, literals != 0);
  });
  progress_.require({{!bits_.is_overrun(), Fault::BadCode},
                     {literals <= literals_.unclaimed(), Fault::BadBlock},
                     {literals <= decoder_.output.room(), Fault::TooLarge}});
  literals_.unclaimed() -= literals;
  decoder_.length = literals;
  progress_.go(Phase::Literals);
}

}  // namespace treadle::bytes::decompression
