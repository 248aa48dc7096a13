#include "algorithms/bytes/decompression/formats/zstd_literals.hpp"

#include "treadle/lang/bits.hpp"

namespace treadle::bytes::decompression {
namespace {

constexpr unsigned literal_count = 256;
constexpr unsigned longest_literal_code = 11;
constexpr unsigned most_weight_log = 6;

HuffmanCode::Shape literal_code_shape(bool on_cpu) {
  return {literal_count, on_cpu ? longest_literal_code : 8, longest_literal_code};
}

}  // namespace

unsigned ZstdLiterals::code_words(bool on_cpu) { return literal_code_shape(on_cpu).words(); }

unsigned ZstdLiterals::scratch_words() { return literal_count + (1U << most_weight_log); }

ZstdLiterals::ZstdLiterals(Decoder& decoder, const ZstdBlock& block, const FseBuilder& builder, const Scratch& code,
                           const Scratch& scratch)
    : decoder_(decoder),
      progress_(decoder.progress),
      input_(decoder.input),
      block_(block),
      builder_(builder),
      code_(code, literal_code_shape(input_.is_on_cpu())),
      lengths_(scratch),
      weight_table_(lengths_.from(literal_count)),
      bits_(progress_, input_, block.begin),
      type_(progress_.word()),
      has_code_(progress_.word()),
      unclaimed_(progress_.word()),
      next_(progress_.word()),
      jump_(progress_.word()),
      end_(progress_.word()),
      streams_(progress_.word()),
      each_stream_(progress_.word()),
      in_stream_(progress_.word()) {}

void ZstdLiterals::header_steps(Phase next) {
  progress_.in(Phase::CodeLengthCode, [&] { read_header(); });
  progress_.in(Phase::CodeLengths, [&] {
    // Measuring needs only the number of literals.
    if (decoder_.writes()) {
      if_(type_ == +Coded, [&] { read_code(); });
      if_(type_ >= +Coded, [&] { read_jump_table(); });
    }
    input_.go_to(block_.begin + end_);
    progress_.go(next);
  });
}

void ZstdLiterals::read_header() {
  const Tuple words = input_.words_at(input_.position(), 2);
  const Word form = words[0] / 4 % 4;
  type_ = words[0] % 4;
  if_(type_ < +Coded, [&] {
    next_ = select(form % 2 == 0, 1, form / 2 + 2);
    unclaimed_ = first_bytes(words[0], next_.get()) >> (3 + form % 2);
    end_ = next_ + select(type_ == +Raw, unclaimed_.get(), 1);
  }).else_([&] {
    const Word bits = 4 * maximum(form, 1) + 6;
    next_ = maximum(form, 1) + 2;
    unclaimed_ = lowest_bits(words[0] >> 4, bits);
    end_ = next_ + lowest_bits(bits_from(words[0], words[1], 4 + bits), bits);
    streams_ = select(form == 0, 1, Word(4));
  });
  progress_.require(end_ < block_.size, Fault::BadBlock);
  input_.skip(next_.get());
  progress_.go(Phase::CodeLengths);
}

Word ZstdLiterals::read_plain_weights(const Word& header) const {
  const Word count = header - 127;
  for_({0, count, 1, Unroll::Never}, [&](const Word& symbol) {
    lengths_.store(255 - symbol, (input_.words_at(input_.position() + symbol / 2, 1)[0] >> (4 - symbol % 2 * 4)) % 16);
  });
  input_.skip((count + 1) / 2);
  return count;
}

Word ZstdLiterals::read_coded_weights(const Word& size) {
  const Word end = block_.offset_of(input_) + size;
  const Word log = builder_.read_counts(input_, longest_literal_code + 1, most_weight_log);
  Var<std::uint32_t> count(0);
  if_(and_(log != 0, [&] { return bits_.open(block_.offset_of(input_), end); }), [&] {
    builder_.build(weight_table_, longest_literal_code + 1, log,
                   [](const Word& weight) { return weight * FseEntry::meaning(1, 0, false); });
    BackwardBits::Window first = bits_.window();
    // Two states take turns, until one needs more bits than are left. The other then has the last weight.
    Var<std::uint32_t> state(first.take(log));
    Var<std::uint32_t> other(first.take(log));
    bits_.skip(first.taken());
    for_({0, select(bits_.is_overrun(), 0, Word(255)), 1, Unroll::Never}, [&](const Word& symbol) {
      const FseEntry entry(weight_table_[state.get()]);
      lengths_.store(255 - symbol, entry.base());
      if_(bits_.is_overrun(), [&] {
        count = symbol + 1;
        break_();
      });
      BackwardBits::Window window = bits_.window();
      state = other;
      other = entry.take_next_state(window);
      bits_.skip(window.taken());
    });
  });
  input_.go_to(block_.begin + end);
  return count.get();
}

// Zstandard gives the longest codes the lowest numbers. With each bit inverted and the symbols in reverse, that is
// Deflate's canonical code.
void ZstdLiterals::read_code() {
  progress_.spend(6000);
  const Word header = input_.take(1);
  Var<std::uint32_t> count(0);
  if_(header >= 128, [&] { count = read_plain_weights(header); }).else_([&] { count = read_coded_weights(header); });
  Var<std::uint32_t> total(0);
  for_({0, count.get(), 1, Unroll::Never}, [&](const Word& symbol) { total += (1U << lengths_[255 - symbol]) / 2; });
  // The last weight is what makes the total a power of two.
  const Word longest = 32 - leading_zeros(total.get());
  const Word rest = (1U << longest) - total;
  progress_.require(total != 0 && longest <= longest_literal_code && popcount(rest) == 1, Fault::BadCode);
  lengths_.store(255 - count, trailing_zeros(rest) + 1);
  Var<bool> has_longest(false);
  for_({0, literal_count, 1, Unroll::Never}, [&](const Word& symbol) {
    Var<std::uint32_t> weight(0);
    if_(symbol <= count, [&] { weight = lengths_[255 - symbol]; });
    has_longest = has_longest || weight == 1;
    lengths_.store(255 - symbol, select(weight == 0, 0, longest + 1 - weight));
  });
  const auto meaning = [](const Word& entry) { return (255 - entry) << 8; };
  progress_.require(code_.build(lengths_, literal_count, meaning) && has_longest, Fault::BadCode);
  has_code_ = 1;
}

void ZstdLiterals::read_jump_table() {
  jump_ = block_.offset_of(input_);
  next_ = jump_ + 2 * (streams_ - 1);
  each_stream_ = (unclaimed_ + streams_ - 1) / streams_;
  progress_.require({{has_code_ != 0, Fault::BadCode}, {streams_ == 1 || unclaimed_ >= 6, Fault::BadBlock}});
  open_next_stream();
}

void ZstdLiterals::open_next_stream() {
  streams_ -= 1;
  const Word end = select(streams_ == 0, end_.get(), next_ + input_.words_at(block_.begin + jump_, 1)[0] % 65536);
  progress_.require(bits_.open(next_.get(), end) && end <= end_, Fault::BadBlock);
  next_ = end;
  jump_ += 2;
  in_stream_ = each_stream_;
}

Word ZstdLiterals::decode(const Word& count) {
  Var<std::uint64_t> bits(reverse_bits(~bits_.window().bits()));
  Var<std::uint32_t> literals(0);
  Var<std::uint32_t> taken(0);
  for (unsigned k = 0; k < 4; ++k) {
    if_(k < count, [&] {
      const Word entry = code_.entry(cast<std::uint32_t>(bits));
      literals |= entry >> 8 << (8 * k);
      bits >>= cast<std::uint64_t>(entry & HuffmanCode::length_mask);
      taken += entry & HuffmanCode::length_mask;
    });
  }
  bits_.skip(taken.get());
  return literals.get();
}

void ZstdLiterals::copy_some() {
  Output& output = decoder_.output;
  Var<UIndex>& length = decoder_.length;
  if (!decoder_.writes()) {
    output.pass(length.get());
    length = 0;
    return;
  }
  if_(type_ == +Raw, [&] {
    const Value<UIndex> count = decoder_.one_step_of(length.get());
    decoder_.append(input_, block_.begin + next_, count);
    next_ += cast<std::uint32_t>(count);
    length -= count;
  }).else_([&] {
    Var<std::uint32_t> count(cast<std::uint32_t>(minimum(length.get(), 4)));
    Var<std::uint32_t> literals(0);
    if_(type_ == +Repeated, [&] {
      literals = input_.words_at(block_.begin + next_, 1)[0] % 256 * 0x01010101U;
    }).else_([&] {
      if_(in_stream_ == 0, [&] {
        progress_.require(bits_.is_used_up(), Fault::BadCode);
        open_next_stream();
      });
      count = minimum(count.get(), in_stream_.get());
      in_stream_ -= count;
      literals = decode(count.get());
      progress_.require(!bits_.is_overrun(), Fault::BadCode);
    });
    output.put({literals.get()}, count.get());
    length -= count;
  });
}

}  // namespace treadle::bytes::decompression
