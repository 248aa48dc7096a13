#include "algorithms/bytes/decompression/decoder.hpp"

#include "base/lists.hpp"

namespace treadle::bytes::decompression {

Decoder::Decoder(Progress& progress, Input& input, Output& output, bool writes, unsigned checksum_words)
    : progress(progress),
      input(input),
      output(output),
      length(progress.position()),
      distance(progress.word()),
      window_start(progress.position()),
      writes_(writes),
      summed_(progress.position()),
      sums_(make_list(checksum_words, [&](unsigned /*k*/) { return &progress.word(); })) {}

void Decoder::run(const Body& steps) {
  progress.run([&] {
    steps();
    progress.require(!input.overrun(), Fault::Truncated);
    progress.in(Phase::End, [&] {
      progress.require(input.left() == 0, Fault::TrailingBytes);
      progress.go(Phase::Done);
    });
  });
  output.flush();
  progress.save();
}

Value<UIndex> Decoder::one_step_of(const Value<UIndex>& count) const {
  return writes_ ? minimum(count, output.longest_copy()) : count;
}

void Decoder::append(const Readable& from, const Value<UIndex>& at, const Value<UIndex>& count) {
  if (!writes_) return output.pass(count);
  output.copy(from, at, cast<std::uint32_t>(count));
}

void Decoder::count_off(const Value<UIndex>& count, Phase next) {
  length -= count;
  if_(length == 0, [&] { progress.go(next); });
}

void Decoder::copy_input(Phase next) {
  progress.require({{length <= input.left(), Fault::Truncated}, {length <= output.room(), Fault::TooLarge}});
  const Value<UIndex> count = one_step_of(length.get());
  append(input, input.position(), count);
  count_off(count, next);
  input.skip(count);
}

void Decoder::copy_match(Phase next) {
  const Word back = distance.get();
  progress.require({{back != 0 && back <= output.position() - window_start, Fault::BadDistance},
                    {length <= output.room(), Fault::TooLarge}});
  if (writes_) return count_off(output.repeat(distance, cast<std::uint32_t>(one_step_of(length.get()))), next);
  output.pass(length.get());
  count_off(length.get(), next);
}

void Decoder::copy_stored() {
  progress.repeat(Phase::Stored, Phase::Stored, [&] { copy_input(Phase::BlockEnd); });
}

void Decoder::verify(const Checksum& checksum, const Readable& bytes, const Value<UIndex>& begin,
                     const Value<UIndex>& end, const std::function<Value<bool>(const Word&)>& agrees) {
  if (!writes_) return;
  if (&bytes == &output) if_(!output.is_readable(), [] { break_(); });
  const unsigned block_bytes = 4 * checksum.block_words;
  const auto state = [&] {
    return make_list(checksum.initial.size(), [&](unsigned k) -> Value<> { return sums_[k]->get(); });
  };
  const auto set_state = [&](const Tuple& words) {
    for (unsigned k = 0; k < words.size(); ++k) *sums_[k] = words[k];
  };
  const auto next_words = [&] { return bytes.words_at(begin + summed_, checksum.block_words); };
  const auto has_whole_step = [&] { return end - begin - summed_ >= block_bytes; };
  if_(summed_ == 0, [&] { set_state(constants(checksum.initial)); });
  while_(has_whole_step, [&] {
    progress.take_turns(1);
    set_state(checksum.absorb(state(), next_words()));
    summed_ += block_bytes;
  });
  if_(has_whole_step(), [] { break_(); });
  progress.spend(block_bytes);
  progress.require(agrees(checksum.finish(state(), next_words(), end - begin)), Fault::BadChecksum);
  summed_ = 0;
}

void Decoder::take_checksum(const Checksum& checksum, const Readable& bytes, const Value<UIndex>& begin,
                            const Value<UIndex>& end) {
  progress.require(input.left() >= 4, Fault::Truncated);
  verify(checksum, bytes, begin, end, [&](const Word& sum) { return sum == input.peek(); });
  input.skip(4);
}

}  // namespace treadle::bytes::decompression
