#include "algorithms/bytes/decompression/formats/fse.hpp"

namespace treadle::bytes::decompression {

Word BackwardBits::Window::take(const Word& count) {
  const Word bits = next_word() >> 1 >> (31 - count);
  bits_ = bits_ << cast<std::uint64_t>(count);
  taken_ = taken_ + count;
  return bits;
}

BackwardBits::BackwardBits(Progress& progress, const Input& input, const Var<UIndex>& block)
    : input_(input), block_(block), begin_(progress.word()), left_(progress.word()) {
  prefetch();
}

Value<bool> BackwardBits::open(const Word& begin, const Word& end) {
  const Word last = input_.words_at(block_ + end - 1, 1)[0] % 256;
  const Value<bool> is_marked = begin < end && last != 0;
  begin_ = begin;
  left_ = select(is_marked, 8 * (end - 1 - begin) + 31 - leading_zeros(last), 0);
  prefetch();
  return is_marked;
}

// A frame has at least 9 bytes before a block's content, so these 8 are within the message.
Value<UIndex> BackwardBits::window_start() const { return block_ + (begin_ + (bits_left() + 7) / 8) - 8; }

void BackwardBits::prefetch() {
  if (!input_.is_on_cpu()) prefetched_.set(input_.words_covering(window_start(), 2));
}

BackwardBits::Window BackwardBits::window() const {
  const Value<UIndex> at = window_start();
  const Tuple words = input_.is_on_cpu() ? input_.words_at(at, 2) : shifted_words(prefetched_.get(), at);
  return Window(long_words(words)[0] << cast<std::uint64_t>((0 - bits_left()) % 8));
}

void BackwardBits::skip(const Word& count) {
  left_ -= count;
  prefetch();
}

Word FseEntry::take_number(BackwardBits::Window& bits) const {
  return base() + ((word_ >> 9) % 2 << extra_bits()) + bits.take(extra_bits());
}

Word FseBuilder::read_counts(Input& input, const Word& symbols, const Word& most_log) const {
  for_({0, symbols, 1, Unroll::Never}, [&](const Word& symbol) { counts_.store(symbol, 1); });
  const Word log = input.take_bits(4) + 5;
  Var<std::uint32_t> unshared(1U << log);
  Var<std::uint32_t> symbol(0);
  Var<bool> skips(false);
  while_([&] { return unshared != 0 && symbol < symbols && log <= most_log; },
         [&] {
           const Word bits = input.peek_bits()[0];
           if_(skips, [&] {
             input.skip_bits(2);
             symbol += bits % 4;
             skips = bits % 4 == 3;
             continue_();
           });
           // The counts that are still possible need part of one more bit, which only the larger ones have.
           const Word size = 31 - leading_zeros(unshared + 1);
           const Word doubled = unshared + 2 - (1U << size);
           const Word low = lowest_bits(bits, size);
           const Value<bool> is_long = low >= (1U << size) - doubled;
           const Word count = low + select(is_long && (bits >> size) % 2 == 1, doubled, 0);
           input.skip_bits(size + cast<std::uint32_t>(is_long));
           counts_.store(symbol.get(), count);
           symbol += 1;
           unshared -= select(count == 0, 1, count - 1);
           skips = count == 1;
         });
  input.skip_to_byte();
  return select(unshared == 0, log, 0);
}

void FseBuilder::build(const Scratch& table, const Word& symbols, const Word& log,
                       const std::function<Word(const Word&)>& meaning) const {
  const Word size = 1U << log;
  Var<std::uint32_t> shared_states(size);
  for_({0, symbols, 1, Unroll::Never}, [&](const Word& symbol) {
    if_(counts_[symbol] == 0, [&] {
      shared_states -= 1;
      table.store(shared_states.get(), symbol);
    });
  });
  // The stride visits every state once. One loop for all symbols keeps neighbouring threads in step.
  Var<std::uint32_t> symbol(~0U);
  Var<std::uint32_t> owed(0);
  for_({0, size, 1, Unroll::Never}, [&](const Word& k) {
    const Word state = k * (size / 2 + size / 8 + 3) & (size - 1);
    if_(state >= shared_states, [] { continue_(); });
    while_([&] { return owed == 0; },
           [&] {
             symbol += 1;
             owed = maximum(counts_[symbol.get()], 1) - 1;
           });
    table.store(state, symbol.get());
    owed -= 1;
  });
  for_({0, size, 1, Unroll::Never}, [&](const Word& state) {
    const Word own = table[state];
    const Word count = counts_[own];
    const Word rank = select(count == 0, 1, count - 1);
    const Word bits = log - (31 - leading_zeros(rank));
    counts_.store(own, count + 1);
    table.store(state, meaning(own) | bits | ((rank << bits) - size) << 17);
  });
}

}  // namespace treadle::bytes::decompression
