#include "algorithms/bytes/decompression/lz4_sequences.hpp"

namespace treadle::bytes::decompression {
namespace {

/// In either half of a token: more bytes of the length follow.
constexpr std::uint32_t long_length = 15;
constexpr std::uint32_t shortest_match = 4;
constexpr std::uint32_t literals_after_last_match = 5;

}  // namespace

Lz4Sequences::Lz4Sequences(Decoder& decoder, Fault overrun)
    : decoder_(decoder),
      progress_(decoder.progress),
      input_(decoder.input),
      overrun_(overrun),
      token_(progress_.word()),
      end_(progress_.position()) {}

void Lz4Sequences::begin(const Value<Index>& size) {
  end_ = input_.position() + size;
  decoder_.distance = 0;
  progress_.go(Phase::Token);
}

void Lz4Sequences::steps(Phase next) {
  progress_.repeat(Phase::Token, Phase::Match, [&] {
    progress_.in(Phase::Token, [&] { read_token(); });
    progress_.in(Phase::LongLiterals, [&] { lengthen(Phase::Literals); });
    progress_.in(Phase::Literals, [&] {
      require_bytes(decoder_.length.get());
      decoder_.copy_input(Phase::Distance);
    });
    progress_.in(Phase::Distance, [&] { read_distance(next); });
    progress_.in(Phase::LongMatch, [&] { lengthen(Phase::Match); });
    progress_.in(Phase::Match, [&] { decoder_.copy_match(Phase::Token); });
  });
}

void Lz4Sequences::require_bytes(const Value<Index>& count) {
  progress_.require(count <= end_ - input_.position(), overrun_);
}

void Lz4Sequences::read_token() {
  require_bytes(1);
  token_ = input_.take(1);
  decoder_.length = token_ / 16;
  progress_.go(token_ / 16 == long_length, Phase::LongLiterals, Phase::Literals);
}

void Lz4Sequences::read_distance(Phase after_block) {
  if_(input_.position() == end_, [&] {
    progress_.require(decoder_.distance == 0 || token_ / 16 >= literals_after_last_match, overrun_);
    progress_.go(after_block);
    break_();
  });
  require_bytes(2);
  decoder_.distance = input_.take(2);
  decoder_.length = token_ % 16 + shortest_match;
  progress_.go(token_ % 16 == long_length, Phase::LongMatch, Phase::Match);
}

void Lz4Sequences::lengthen(Phase next) {
  require_bytes(1);
  const Word more = input_.take(1);
  decoder_.length += more;
  // Stopping here keeps the length from wrapping.
  progress_.require(decoder_.length <= decoder_.output.room(), Fault::TooLarge);
  if_(more != 255, [&] { progress_.go(next); });
}

}  // namespace treadle::bytes::decompression
