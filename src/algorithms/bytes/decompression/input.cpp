#include "algorithms/bytes/decompression/input.hpp"

#include "base/lists.hpp"

namespace treadle::bytes::decompression {

Tuple covering_words(const std::function<Word(const Value<UIndex>&)>& load, const Value<UIndex>& edge, const Word& last,
                     const Value<UIndex>& at, unsigned count) {
  TupleVar loaded(Tuple(count + 1, Word(0)));
  if_(at / 4 + count < edge, [&] {
    loaded.set(make_list(count + 1, [&](unsigned k) -> Value<> { return load(at / 4 + k); }));
  }).else_([&] {
    loaded.set(make_list(count + 1, [&](unsigned k) -> Value<> {
      const Value<UIndex> number = at / 4 + k;
      Var<std::uint32_t> word(select(number == edge, last, 0));
      if_(number < edge, [&] { word = load(number); });
      return word.get();
    }));
  });
  return loaded.get();
}

Tuple shifted_words(const Tuple& covering, const Value<UIndex>& at) {
  const Word skipped = cast<std::uint32_t>(at % 4) * 8;
  return make_list(covering.size() - 1,
                   [&](unsigned k) -> Value<> { return bits_from(covering[k], covering[k + 1], skipped); });
}

Tuple unaligned_words(const In<std::uint8_t>& data, const Value<UIndex>& at, unsigned count) {
  Tuple words(count, Word(0));
  for (unsigned k = 0; k < 4 * count; ++k) {
    words[k / 4] = words[k / 4] | (cast<std::uint32_t>(data[at + k]) << (k % 4 * 8));
  }
  return words;
}

Input::Input(Progress& progress, const In<std::uint8_t>& data, bool on_cpu)
    : data_(data.unchecked()),
      on_cpu_(on_cpu),
      at_(progress.position(InputAt)),
      bit_(progress.word(InputBit)),
      end_(progress.position(InputEnd).get()) {
  Var<std::uint32_t> last(0);
  for (unsigned k = 0; k < 3; ++k) {
    if_(k < end_ % 4, [&] { last |= cast<std::uint32_t>(data_[end_ / 4 * 4 + k]) << (8 * k); });
  }
  last_ = last.get();
}

Tuple Input::words_covering(const Value<UIndex>& at, unsigned count) const {
  const auto load = [&](const Value<UIndex>& number) { return data_.load_words(4 * number, 1)[0]; };
  return covering_words(load, end_ / 4, last_, at, count);
}

Tuple Input::words_at(const Value<UIndex>& at, unsigned count) const {
  const auto guarded = [&] { return shifted_words(words_covering(at, count), at); };
  if (!on_cpu_) return guarded();
  TupleVar words(Tuple(count, Word(0)));
  if_(at + 4 * count <= end_, [&] { words.set(unaligned_words(data_, at, count)); }).else_([&] {
    words.set(guarded());
  });
  return words.get();
}

std::array<Word, 2> Input::peek_bits() const {
  const Tuple words = words_at(at_.get(), 2);
  return {bits_from(words[0], words[1], bit_.get()), words[1] >> bit_.get()};
}

Word Input::take(unsigned bytes) {
  const Word word = first_bytes(peek(), bytes);
  skip(bytes);
  return word;
}

Word Input::take_bits(const Word& count) {
  const Word bits = lowest_bits(peek_bits()[0], count);
  skip_bits(count);
  return bits;
}

void Input::skip_bits(const Word& count) {
  const Word bits = bit_ + count;
  at_ += bits / 8;
  bit_ = bits % 8;
}

}  // namespace treadle::bytes::decompression
