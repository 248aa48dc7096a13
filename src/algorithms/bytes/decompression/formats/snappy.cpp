// Snappy's block, and its framing format.
#include "algorithms/bytes/decompression/formats/formats.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes::decompression {
namespace {

/// The size of the output, and then literals and matches in any order.
class SnappyBlock {
 public:
  /// `overrun` is the fault of a block that ends too early.
  SnappyBlock(Decoder& decoder, Fault overrun)
      : decoder_(decoder),
        progress_(decoder.progress),
        input_(decoder.input),
        overrun_(overrun),
        end_(progress_.position()),
        missing_(progress_.word()) {}

  /// Starts at a block that ends at `end` in the input, and may give `most` bytes.
  void begin(const Value<UIndex>& end, std::uint32_t most) {
    const Tuple words = input_.words_at(input_.position(), 2);
    const Word more = trailing_zeros(~words[0] & 0x80808080U) / 8;
    Word size = 0;
    for (unsigned k = 0; k < 5; ++k) size = size | select(k <= more, (byte_among(words, k) & 127) << (7 * k), 0);
    progress_.require({{more < end - input_.position(), overrun_},
                       {more < 4 || words[1] % 256 < 16, Fault::BadHeader},
                       {size <= most, Fault::BadBlock}});
    input_.skip(more + 1);
    end_ = end;
    missing_ = size;
    decoder_.window_start = decoder_.output.position();
    progress_.go(Phase::Token);
  }

  /// Once the output has its size, the phase is `next`.
  void steps(Phase next) {
    progress_.repeat(Phase::Token, Phase::Match, [&] {
      progress_.in(Phase::Token,
                   [&] { if_(missing_ == 0, [&] { progress_.go(next); }).else_([&] { read_element(); }); });
      progress_.in(Phase::Literals, [&] { decoder_.copy_input(Phase::Token); });
      progress_.in(Phase::Match, [&] { decoder_.copy_match(Phase::Token); });
    });
  }

  Value<bool> is_used_up() const { return input_.position() == end_; }

 private:
  void read_element() {
    const Tuple words = input_.words_at(input_.position(), 2);
    const Word kind = words[0] % 4;
    const Word upper = words[0] % 256 / 4;
    const Value<bool> is_literal = kind == 0;
    const Word more = select(is_literal, maximum(upper, 59) - 59, (1U << kind) / 2);
    const Word number = first_bytes(bits_from(words[0], words[1], 8), more);
    // Each length is written as one less, and so may be 2^32.
    const Word last = select(is_literal && more != 0, number, select(kind == 1, upper % 8 + 3, upper));
    const Value<UIndex> left = end_ - input_.position();
    progress_.require(
        {{more < left && (!is_literal || last < left - more - 1), overrun_}, {last < missing_, Fault::WrongSize}});
    input_.skip(more + 1);
    missing_ -= last + 1;
    decoder_.length = last + 1;
    decoder_.distance = number | select(kind == 1, upper / 8 << 8, 0);
    progress_.go(is_literal, Phase::Literals, Phase::Match);
  }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  Fault overrun_;
  Var<UIndex>& end_;
  Var<std::uint32_t>& missing_;  ///< Bytes of output.
};

class SnappyChunks {
 public:
  SnappyChunks(Decoder& decoder, const Checksum& crc)
      : decoder_(decoder),
        progress_(decoder.progress),
        input_(decoder.input),
        block_(decoder, Fault::BadBlock),
        crc_(crc),
        masked_crc_(progress_.word()) {}

  void steps() {
    progress_.in(Phase::Start, [&] {
      progress_.require(
          {{input_.left() >= 4, Fault::Truncated}, {input_.peek() % 256 == identifier, Fault::BadHeader}});
      progress_.go(Phase::NextFrame);
    });
    progress_.in(Phase::NextFrame, [&] { progress_.go(input_.left() == 0, Phase::End, Phase::BlockHeader); });
    progress_.in(Phase::BlockHeader, [&] { read_header(); });
    progress_.repeat(Phase::Stored, Phase::Stored, [&] { decoder_.copy_input(Phase::ContentChecksum); });
    block_.steps(Phase::BlockEnd);
    progress_.in(Phase::BlockEnd, [&] {
      progress_.require(block_.is_used_up(), Fault::BadBlock);
      progress_.go(Phase::ContentChecksum);
    });
    progress_.in(Phase::ContentChecksum, [&] {
      decoder_.verify(crc_, decoder_.output, decoder_.window_start.get(), decoder_.output.position(),
                      [&](const Word& crc) { return rotate_right(crc, 15) + 0xa282ead8U == masked_crc_; });
      progress_.go(Phase::NextFrame);
    });
  }

 private:
  // Types of chunk.
  static constexpr std::uint32_t compressed = 0;
  static constexpr std::uint32_t uncompressed = 1;
  static constexpr std::uint32_t first_skippable = 0x80;
  static constexpr std::uint32_t identifier = 0xff;
  static constexpr std::uint32_t largest_chunk = 1 << 16;

  void read_header() {
    const Word header = input_.take(4);
    const Word type = header % 256;
    const Word size = header >> 8;
    progress_.require(size <= input_.left(), Fault::Truncated);
    if_(type >= first_skippable, [&] {
      // It is "sNaPpY".
      const Tuple name = input_.words_at(input_.position(), 2);
      progress_.require(type != identifier || (size == 6 && name[0] == 0x50614e73 && name[1] % 65536 == 0x5970),
                        Fault::BadHeader);
      input_.skip(size);
      progress_.go(Phase::NextFrame);
    }).else_([&] {
      progress_.require(size >= 4 && (type == compressed || (type == uncompressed && size - 4 <= largest_chunk)),
                        Fault::BadBlock);
      masked_crc_ = input_.take(4);
      if_(type == compressed, [&] { block_.begin(input_.position() + (size - 4), largest_chunk); }).else_([&] {
        decoder_.window_start = decoder_.output.position();
        decoder_.length = size - 4;
        progress_.go(Phase::Stored);
      });
    });
  }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  SnappyBlock block_;
  const Checksum& crc_;
  Var<std::uint32_t>& masked_crc_;
};

}  // namespace

void decode_snappy(Decoder& decoder) {
  SnappyBlock block(decoder, Fault::Truncated);
  decoder.run([&] {
    decoder.progress.in(Phase::Start, [&] { block.begin(decoder.input.position() + decoder.input.left(), ~0U); });
    block.steps(Phase::End);
  });
}

void decode_snappy_chunks(Decoder& decoder, const Checksum& crc) {
  SnappyChunks chunks(decoder, crc);
  decoder.run([&] { chunks.steps(); });
}

}  // namespace treadle::bytes::decompression
