#include "algorithms/bytes/decompression/decoder.hpp"

#include "base/lists.hpp"

namespace treadle::bytes::decompression {

Decoder::Decoder(Progress& progress, Input& input, Output& output, bool writes)
    : progress(progress),
      input(input),
      output(output),
      length(progress.position()),
      distance(progress.word()),
      window_start(progress.position()),
      writes_(writes),
      summed_(progress.position()),
      sums_(make_list(step_words, [&](unsigned /*k*/) { return &progress.word(); })) {}

void Decoder::run(const Body& steps) {
  progress.run([&] {
    steps();
    progress.require(!input.overrun(), Fault::Truncated);
    progress.in(Phase::End, [&] {
      progress.require(input.left() == 0, Fault::TrailingBytes);
      progress.go(Phase::Done);
    });
  });
}

Value<Index> Decoder::one_step_of(const Value<Index>& count, const Word& most) const {
  return writes_ ? minimum(count, most) : count;
}

void Decoder::append(const Readable& from, const Value<Index>& at, const Value<Index>& count) {
  if (!writes_) return output.pass(count);
  output.copy(from, at, cast<std::uint32_t>(count));
}

void Decoder::copy_part(const Readable& from, const Value<Index>& at, const Value<Index>& count, Phase next) {
  append(from, at, count);
  length -= count;
  if_(length == 0, [&] { progress.go(next); });
}

void Decoder::copy_input(Phase next) {
  progress.require({{length <= input.left(), Fault::Truncated}, {length <= output.room(), Fault::TooLarge}});
  const Value<Index> count = one_step_of(length.get());
  copy_part(input, input.position(), count, next);
  input.skip(count);
}

void Decoder::copy_match(Phase next) {
  const Word back = distance.get();
  progress.require({{back != 0 && back <= output.position() - window_start, Fault::BadDistance},
                    {length <= output.room(), Fault::TooLarge}});
  copy_part(output, output.position() - back, one_step_of(length.get(), minimum(back, step_bytes)), next);
  // A match that overlaps itself has a period, and so twice that period once it is copied.
  distance = select(back < step_bytes, 2 * back, back);
}

void Decoder::copy_stored() {
  progress.repeat(Phase::Stored, Phase::Stored, [&] { copy_input(Phase::BlockEnd); });
}

void Decoder::verify(const Checksum& checksum, const Readable& bytes, const Value<Index>& begin,
                     const Value<Index>& end, const std::function<Value<bool>(const Word&)>& agrees) {
  if (!writes_) return;
  const auto state = [&] {
    return make_list(checksum.initial.size(), [&](unsigned k) -> Value<> { return sums_[k]->get(); });
  };
  const auto set_state = [&](const Tuple& words) {
    for (unsigned k = 0; k < words.size(); ++k) *sums_[k] = words[k];
  };
  const auto next_words = [&] { return bytes.words_at(begin + summed_, step_words); };
  const auto has_whole_step = [&] { return end - begin - summed_ >= step_bytes; };
  if_(summed_ == 0, [&] { set_state(constants(checksum.initial)); });
  while_(has_whole_step, [&] {
    progress.take_turns(1);
    set_state(checksum.absorb(state(), next_words()));
    summed_ += step_bytes;
  });
  if_(has_whole_step(), [] { break_(); });
  progress.spend(step_bytes);
  progress.require(agrees(checksum.finish(state(), next_words(), end - begin)), Fault::BadChecksum);
  summed_ = 0;
}

}  // namespace treadle::bytes::decompression
