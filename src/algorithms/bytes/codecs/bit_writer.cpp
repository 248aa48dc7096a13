#include "algorithms/bytes/codecs/bit_writer.hpp"

#include "base/lists.hpp"

namespace treadle::bytes {

BitWriter::BitWriter(const InOut<std::uint32_t>& words, const Word& first_bit, const Word& end_byte)
    : words_(words), word_(first_bit / 32), room_(end_byte - first_bit / 32 * 4), used_(first_bit % 32) {}

void BitWriter::put(const Word& value, unsigned bits) {
  const Word raised = value << (32 - bits);
  const Word before = used_.get();
  held_ |= raised >> before;
  used_ = (before + bits) % 32;
  if_(before + bits >= 32, [&] {
    flush();
    held_ = bits_from(0, raised, before);
    word_ += 1;
    room_ -= minimum(room_.get(), 4);
  });
}

void BitWriter::put_only(const Tuple& words, const Word& bits) const {
  const unsigned run = words.size() % 4 == 0 ? 4 : 2;
  if_(used_ == 0 && word_ % run == 0 && bits == 32 * words.size(), [&] {
    const Tuple swapped = map_list(words, [](const Value<>& word) -> Value<> { return swap_bytes(word); });
    for (unsigned k = 0; k < words.size(); k += run) {
      words_.store_run(word_ + k, Vector<std::uint32_t>(sublist(swapped, k, run)));
    }
  }).else_([&] {
    const Tuple padded = joined(joined({Word(0)}, words), {Word(0)});
    for (unsigned k = 0; k <= words.size(); ++k) {
      const Word word = swap_bytes(bits_from(padded[k + 1], padded[k], used_.get()));
      if (k != 0 && k + 1 < words.size()) {
        words_.store(word_ + k, word);
      } else {
        if_(word != 0, [&] { words_.atomic_or(word_ + k, word); });
      }
    }
  });
}

void BitWriter::flush() const {
  const Word word = first_bytes(swap_bytes(held_.get()), room_.get());
  if_(word != 0, [&] { words_.atomic_or(word_.get(), word); });
}

}  // namespace treadle::bytes
