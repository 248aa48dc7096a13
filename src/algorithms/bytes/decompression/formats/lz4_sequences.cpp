#include "algorithms/bytes/decompression/formats/lz4_sequences.hpp"

namespace treadle::bytes::decompression {
namespace {

/// In either half of a token: more bytes of the length follow.
constexpr std::uint32_t long_length = 15;
constexpr std::uint32_t shortest_match = 4;
constexpr std::uint32_t literals_after_last_match = 5;

struct Length {
  Word value;
  Word more_bytes;       ///< 0 or 1.
  Value<bool> is_whole;  ///< If not, further bytes add to it.
};

/// From half a token, and the word that starts where more of it would be.
Length length_of(const Word& half, const Word& following) {
  const Word more = select(half == long_length, following % 256, 0);
  return {half + more, cast<std::uint32_t>(half == long_length), more != 255};
}

}  // namespace

Lz4Sequences::Lz4Sequences(Decoder& decoder, Fault overrun)
    : decoder_(decoder),
      progress_(decoder.progress),
      input_(decoder.input),
      overrun_(overrun),
      token_(progress_.word()),
      end_(progress_.position()) {}

void Lz4Sequences::begin(const Value<UIndex>& size) {
  end_ = input_.position() + size;
  decoder_.distance = 0;
  progress_.go(Phase::Token);
}

void Lz4Sequences::steps(Phase next) {
  progress_.repeat(Phase::Token, Phase::Match, [&] {
    progress_.in(Phase::Token, [&] { pass_to_match(); });
    if_(!progress_.is(Phase::Match), [&] {
      progress_.in(Phase::Token, [&] { read_token(); });
      progress_.in(Phase::LongLiterals, [&] { lengthen(Phase::Literals); });
      progress_.in(Phase::Literals, [&] {
        require_bytes(decoder_.length.get());
        decoder_.copy_input(Phase::Distance);
      });
      progress_.in(Phase::Distance, [&] { read_distance(next); });
      progress_.in(Phase::LongMatch, [&] { lengthen(Phase::Match); });
    });
    progress_.in(Phase::Match, [&] { decoder_.copy_match(Phase::Token); });
  });
}

void Lz4Sequences::require_bytes(const Value<UIndex>& count) {
  progress_.require(count <= end_ - input_.position(), overrun_);
}

void Lz4Sequences::pass_to_match() {
  const Word head = input_.peek();
  const Length literals = length_of(head / 16 % 16, head >> 8);
  const Value<UIndex> first = input_.position() + 1 + literals.more_bytes;
  const Word tail = input_.words_at(first + literals.value, 1)[0];
  const Length match = length_of(head % 16, tail >> 16);
  const Word size = 3 + literals.more_bytes + literals.value + match.more_bytes;
  const Value<bool> fits =
      size <= end_ - input_.position() && literals.value <= decoder_.one_step_of(decoder_.output.room());
  if_(fits && literals.is_whole && match.is_whole, [&] {
    decoder_.append(input_, first, literals.value);
    input_.skip(size);
    decoder_.distance = tail & 0xffff;
    decoder_.length = match.value + shortest_match;
    progress_.go(Phase::Match);
  });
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
