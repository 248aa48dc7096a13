#include "algorithms/bytes/words.hpp"

#include "base/lists.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {

Word swap_bytes(const Word& word) {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >> 24);
}

// A GPU does this in one instruction.
Word bits_from(const Word& low, const Word& high, const Word& first) {
  return cast<std::uint32_t>((cast<std::uint64_t>(high) << 32 | cast<std::uint64_t>(low)) >>
                             cast<std::uint64_t>(first));
}

Word first_bytes(const Word& word, const Word& count) { return select(count >= 4, word, word & ~(~0U << (8 * count))); }

Byte byte_among(const Tuple& words, const Word& k) {
  return (Vector<std::uint32_t>(words)[k / 4] >> (k % 4 * 8)) & 255;
}

Tuple long_words(const Tuple& words) {
  return make_list(words.size() / 2, [&](unsigned k) -> Value<> {
    return cast<std::uint64_t>(words[2 * k]) | (cast<std::uint64_t>(words[2 * k + 1]) << 32);
  });
}

Word partial_word(const In<std::uint8_t>& data, const Value<UIndex>& at) {
  Word word = 0;
  for (unsigned k = 0; k < 3; ++k) word = word | cast<std::uint32_t>(data.clipped()[at + k]) << (8 * k);
  return word;
}

Tuple load_block(const In<std::uint8_t>& data, const Value<UIndex>& at, const Value<UIndex>& end, unsigned count) {
  TupleVar block(Tuple(count, Word(0)));
  const Value<bool> whole = at + 4 * count <= end;
  if_(whole && at % 16 == 0, [&] {
    Tuple words;
    for (unsigned k = 0; k < count; k += 4) {
      words = joined(std::move(words), data.unchecked().load_words(at + 4 * k, 4).lanes());
    }
    block.set(words);
  }).else_([&] {
    // Only the buffer's last word can be partly outside it, so that one is put together once.
    const Value<UIndex> edge = data.size<UIndex>() / 4 * 4;
    Var<std::uint32_t> last(0);
    if_(at + 4 * count > edge, [&] { last = partial_word(data, edge); });
    const Tuple words = make_list(count + 1, [&](unsigned k) -> Value<> {
      const Value<UIndex> from = at / 4 * 4 + 4 * k;
      Var<std::uint32_t> word(last.get());
      if_(from < minimum(edge, end), [&] { word = data.unchecked().load_words(from, 1)[0]; });
      return word.get();
    });
    const Word skipped = cast<std::uint32_t>(at % 4) * 8;
    const Word present = cast<std::uint32_t>(minimum(maximum(end, at) - at, 4 * count));
    block.set(make_list(count, [&](unsigned k) -> Value<> {
      return first_bytes(bits_from(words[k], words[k + 1], skipped), maximum(present, 4 * k) - 4 * k);
    }));
  });
  return block.get();
}

In<std::uint32_t> shared_table(std::size_t size, const std::function<Word(const Word&)>& entry) {
  const Shared<std::uint32_t> shared(size);
  for_({local_index(), size, workgroup_size()}, [&](const Word& k) { shared.store(k, entry(k)); });
  shared_barrier();
  return shared.unchecked();
}

}  // namespace treadle::bytes
