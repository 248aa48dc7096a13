#include "algorithms/bytes/decompression/formats/huffman.hpp"

#include "treadle/lang/bits.hpp"

namespace treadle::bytes::decompression {

HuffmanCode::HuffmanCode(const Scratch& scratch, const Shape& shape)
    : root_bits_(shape.root_bits),
      most_bits_(shape.most_bits),
      root_(scratch),
      limits_(root_.from(1U << root_bits_)),
      shifts_(limits_.from(longest + 1)),
      counts_(shifts_.from(longest + 1)),
      entries_(counts_.from(longest + 1)) {}

Word HuffmanCode::place_lengths() const {
  Var<std::uint32_t> code(0);
  Var<std::uint32_t> place(0);
  for_({1, longest + 1, 1, Unroll::Never}, [&](const Word& length) {
    const Word count = counts_[length];
    const Word first = 2 * code;
    counts_.store(length, first);
    shifts_.store(length, first - place);
    limits_.store(length, (first + count) << (longest - length));
    code = first + count;
    place += count;
  });
  return code.get();
}

Value<bool> HuffmanCode::build(const Scratch& lengths, const Word& count,
                               const std::function<Word(const Word&)>& meaning) const {
  const unsigned root_size = 1U << root_bits_;
  for_({0, longest + 1, 1, Unroll::Never}, [&](const Word& length) { counts_.store(length, 0); });
  for_({0, count, 1, Unroll::Never}, [&](const Word& symbol) {
    const Word length = lengths[symbol];
    counts_.store(length, counts_[length] + 1);
  });
  const Word covered = place_lengths();
  const Value<bool> sparse = covered < 1U << longest && covered == limits_[1];
  const Value<bool> exists = covered == 1U << longest || sparse;
  for_(0, select(sparse, Word(root_size), 0), [&](const Word& k) { root_.store(k, 1); });
  for_(0, select(exists, count, 0), [&](const Word& symbol) {
    const Word length = lengths[symbol];
    if_(length == 0, [] { continue_(); });
    const Word code = counts_[length];
    const Word whole = meaning(symbol) | length;
    counts_.store(length, code + 1);
    entries_.store(code - shifts_[length], whole);
    for_({(reverse_bits(code) >> (32 - length)) % root_size, root_size, 1U << length},
         [&](const Word& k) { root_.store(k, select(length <= root_bits_, whole, 0)); });
  });
  return exists;
}

Word HuffmanCode::entry(const Word& bits) const {
  Var<std::uint32_t> found(root_[bits % (1U << root_bits_)]);
  if_(found == 0, [&] {
    const Word string = reverse_bits(bits) >> (32 - longest);
    Word length = root_bits_ + 1;
    for (unsigned k = root_bits_ + 1; k < most_bits_; ++k) length = length + cast<std::uint32_t>(string >= limits_[k]);
    found = entries_[(string >> (longest - length)) - shifts_[length]];
  });
  return found.get();
}

}  // namespace treadle::bytes::decompression
