#include "algorithms/bytes/codecs/bit_writer.hpp"

#include "base/lists.hpp"

namespace treadle::bytes {

BitWriter::BitWriter(const InOut<std::uint32_t>& words, const Value<std::uint64_t>& first_bit,
                     const Value<std::uint64_t>& end_byte)
    : words_(words),
      word_(cast<Index>(first_bit >> 5)),
      room_(cast<std::uint32_t>(minimum(end_byte - (first_bit >> 5 << 2), 1 << 16))),
      used_(cast<std::uint32_t>(first_bit) % 32) {}

void BitWriter::put(const Word& value, unsigned bits) {
  const Word raised = value << (32 - bits);
  const Word before = used_.get();
  held_ |= raised >> before;
  used_ = (before + bits) % 32;
  if_(before + bits >= 32, [&] {
    flush();
    held_ = raised << 1 << (31 - before);
    word_ += 1;
    room_ -= minimum(room_.get(), 4);
  });
}

void BitWriter::put_only(const Tuple& words) {
  const unsigned run = words.size() % 4 == 0 ? 4 : 2;
  if_(used_ == 0 && word_ % run == 0, [&] {
    const Tuple swapped = map_list(words, [](const Value<>& word) -> Value<> { return swap_bytes(word); });
    for (unsigned k = 0; k < words.size(); k += run) {
      words_.store_run(word_ + k, Vector<std::uint32_t>(sublist(swapped, k, run)));
    }
  }).else_([&] {
    for (const Value<>& word : words) put(word, 32);
  });
}

void BitWriter::flush() const {
  const Word word = first_bytes(swap_bytes(held_.get()), room_.get());
  if_(word != 0, [&] { words_.atomic_or(word_.get(), word); });
}

}  // namespace treadle::bytes
