#include "algorithms/bytes/decompression/output.hpp"

#include "base/lists.hpp"

namespace treadle::bytes::decompression {
namespace {

class MeasuredOutput : public Output {
 public:
  using Output::Output;

  Tuple words_at(const Value<UIndex>& /*at*/, unsigned count) const override { return {count, Word(0)}; }
  void put(const Tuple& /*words*/, const Word& count) override { pass(count); }
};

class WordOutput : public Output {
 public:
  WordOutput(Progress& progress, const InOut<std::uint32_t>& words)
      : Output(progress), words_(words), held_(progress.word(HeldBytes)) {}

  Tuple words_at(const Value<UIndex>& at, unsigned count) const override {
    const auto load = [&](const Value<UIndex>& number) { return words_[number]; };
    return shifted_words(covering_words(load, at_ / 4, held_.get(), at, count), at);
  }

  void put(const Tuple& words, const Word& count) override {
    const Word used = cast<std::uint32_t>(at_ % 4);
    const Word completed = (used + count) / 4;
    Word carried = held_.get();
    Word unfinished = 0;
    for (unsigned k = 0; k < words.size(); ++k) {
      const Word word = carried | (words[k] << (8 * used));
      if_(k < completed, [&] { words_.store(at_ / 4 + k, word); });
      unfinished = select(k == completed, word, unfinished);
      carried = bits_from(words[k], 0, 32 - 8 * used);
    }
    held_ = lowest_bits(select(completed == words.size(), carried, unfinished), (used + count) % 4 * 8);
    pass(count);
  }

 private:
  InOut<std::uint32_t> words_;
  Var<std::uint32_t>& held_;
};

class ByteOutput : public Output {
 public:
  ByteOutput(Progress& progress, const InOut<std::uint8_t>& bytes) : Output(progress), bytes_(bytes) {}

  Tuple words_at(const Value<UIndex>& at, unsigned count) const override {
    TupleVar words(Tuple(count, Word(0)));
    if_(at + 4 * count <= end_, [&] { words.set(unaligned_words(bytes_, at, count)); }).else_([&] {
      const Local<std::uint8_t> rest(std::uint64_t{4} * count);
      for_({0, 4 * count, 1, Unroll::Never}, [&](const Word& k) {
        rest.store(k, 0);
        if_(at + k < end_, [&] { rest.store(k, bytes_[at + k]); });
      });
      words.set(unaligned_words(rest, 0, count));
    });
    return words.get();
  }

  void put(const Tuple& words, const Word& count) override {
    const Value<UIndex> at = at_.get();
    const std::vector<Byte> all = bytes_of(words);
    if_(room() >= all.size(), [&] {
      for (unsigned k = 0; k < all.size(); ++k) bytes_.store(at + k, cast<std::uint8_t>(all[k]));
    }).else_([&] {
      for_(0, count, [&](const Word& k) { bytes_.store(at + k, cast<std::uint8_t>(byte_among(words, k))); });
    });
    pass(count);
  }

  std::optional<InMemory> in_memory() const override { return InMemory{bytes_, end_}; }

  // The C compiler makes one move of these bytes, which it fails to do if they pass through words.
  void copy(const Readable& from, const Value<UIndex>& at, const Word& count) override {
    const std::optional<InMemory> source = from.in_memory();
    if (!source) return Output::copy(from, at, count);
    if_(at + step_bytes <= source->end && room() >= step_bytes, [&] {
      const Tuple moved = make_list(step_bytes, [&](unsigned k) -> Value<> { return source->bytes[at + k]; });
      const Value<UIndex> to = at_.get();
      for (unsigned k = 0; k < step_bytes; ++k) bytes_.store(to + k, moved[k]);
      pass(count);
    }).else_([&] { Output::copy(from, at, count); });
  }

 private:
  InOut<std::uint8_t> bytes_;
};

}  // namespace

Word Output::repeat(Var<std::uint32_t>& distance, const Word& wanted) {
  const Word back = distance.get();
  const Word count = minimum(wanted, back);
  copy(*this, position() - back, count);
  // A match that overlaps itself has a period, and so twice that period once it is copied.
  distance = select(back < step_bytes, 2 * back, back);
  return count;
}

std::unique_ptr<Output> measured_output(Progress& progress) { return std::make_unique<MeasuredOutput>(progress); }

std::unique_ptr<Output> word_output(Progress& progress, const InOut<std::uint32_t>& words) {
  return std::make_unique<WordOutput>(progress, words.unchecked());
}

std::unique_ptr<Output> byte_output(Progress& progress, const InOut<std::uint8_t>& bytes) {
  return std::make_unique<ByteOutput>(progress, bytes.unchecked());
}

}  // namespace treadle::bytes::decompression
