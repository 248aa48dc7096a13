// An LZ4 block bare, and the frame format.
#include "algorithms/bytes/decompression/formats/formats.hpp"
#include "algorithms/bytes/decompression/formats/lz4_sequences.hpp"

namespace treadle::bytes::decompression {
namespace {

Value<bool> is_skippable(const Word& start) { return (start >> 4) == 0x184d2a5; }

class Lz4Frames {
 public:
  explicit Lz4Frames(Decoder& decoder)
      : decoder_(decoder),
        progress_(decoder.progress),
        input_(decoder.input),
        output_(decoder.output),
        sequences_(decoder, Fault::BadBlock),
        descriptor_(progress_.word()),
        summed_input_(progress_.position()),
        frame_start_(progress_.position()),
        block_start_(progress_.position()),
        size_low_(progress_.word()),
        size_high_(progress_.word()) {}

  void steps() {
    progress_.in(Phase::Start, [&] { progress_.go(Phase::Header); });
    progress_.in(Phase::Header, [&] { read_frame_magic(decoder_, magic, [&] { read_descriptor(); }); });
    progress_.in(Phase::HeaderChecksum, [&] { check_header(); });
    progress_.in(Phase::BlockHeader, [&] { read_block_header(); });
    decoder_.copy_stored();
    sequences_.steps(Phase::BlockEnd);
    progress_.in(Phase::BlockEnd, [&] {
      progress_.require(output_.position() - block_start_ <= largest_block(), Fault::BadBlock);
      check_if(block_checksum_flag, input_, summed_input_.get(), input_.position());
      progress_.go(Phase::BlockHeader);
    });
    progress_.in(Phase::ContentChecksum, [&] { check_content(); });
    progress_.in(Phase::NextFrame, [&] { look_for_frame(decoder_, magic); });
  }

 private:
  static constexpr std::uint32_t magic = 0x184d2204;
  static constexpr std::uint32_t stored_flag = 1U << 31;
  // Of the descriptor's first two bytes.
  static constexpr std::uint32_t dictionary_flag = 1;
  static constexpr std::uint32_t content_checksum_flag = 4;
  static constexpr std::uint32_t size_flag = 8;
  static constexpr std::uint32_t block_checksum_flag = 16;
  static constexpr std::uint32_t independent_flag = 32;
  /// The version is 1, reserved bits are 0, and the code of the block size is 4 or more.
  static constexpr std::uint32_t fixed_bits = 0xcfc2;
  static constexpr std::uint32_t fixed_values = 0x4040;

  Value<bool> has(std::uint32_t flag) const { return (descriptor_ & flag) != 0; }
  Word largest_block() const { return 256U << (2 * (descriptor_ >> 12)); }

  void read_descriptor() {
    summed_input_ = input_.position();
    descriptor_ = input_.take(2);
    progress_.require((descriptor_ & fixed_bits) == fixed_values, Fault::BadHeader);
    const Tuple size = input_.words_at(input_.position(), 2);
    size_low_ = select(has(size_flag), size[0], 0);
    size_high_ = select(has(size_flag), size[1], 0);
    input_.skip(select(has(size_flag), Word(8), 0) + select(has(dictionary_flag), Word(4), 0));
    frame_start_ = output_.position();
    progress_.go(Phase::HeaderChecksum);
  }

  void check_header() {
    progress_.require(input_.left() != 0, Fault::Truncated);
    decoder_.verify(xxh32(), input_, summed_input_.get(), input_.position(),
                    [&](const Word& sum) { return ((sum >> 8) ^ input_.peek()) % 256 == 0; });
    input_.skip(1);
    progress_.go(Phase::BlockHeader);
  }

  void read_block_header() {
    const Word header = input_.take(4);
    const Word size = header & ~stored_flag;
    progress_.require(size <= largest_block(), Fault::BadBlock);
    progress_.require(size <= input_.left(), Fault::Truncated);
    summed_input_ = input_.position();
    block_start_ = output_.position();
    decoder_.window_start = select(has(independent_flag), block_start_.get(), frame_start_.get());
    if_(header == 0, [&] { progress_.go(Phase::ContentChecksum); }).else_([&] {
      if_(header == size, [&] { sequences_.begin(size); }).else_([&] {
        decoder_.length = size;
        progress_.go(Phase::Stored);
      });
    });
  }

  /// If the frame has the flag, a checksum of these bytes comes next.
  void check_if(std::uint32_t flag, const Readable& bytes, const Value<UIndex>& begin, const Value<UIndex>& end) {
    if_(has(flag), [&] { decoder_.take_checksum(xxh32(), bytes, begin, end); });
  }

  void check_content() {
    check_if(content_checksum_flag, output_, frame_start_.get(), output_.position());
    // The reference library takes a size of 0 to be unknown.
    const Value<std::uint64_t> size = cast<std::uint64_t>(size_low_) | (cast<std::uint64_t>(size_high_) << 32);
    progress_.require(size == 0 || size == cast<std::uint64_t>(output_.position() - frame_start_), Fault::WrongSize);
    progress_.go(Phase::NextFrame);
  }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  Output& output_;
  Lz4Sequences sequences_;
  Var<std::uint32_t>& descriptor_;
  Var<UIndex>& summed_input_;  ///< Where the descriptor or the block starts in the input.
  Var<UIndex>& frame_start_;   ///< These two are in the output.
  Var<UIndex>& block_start_;
  Var<std::uint32_t>& size_low_;
  Var<std::uint32_t>& size_high_;
};

}  // namespace

void read_frame_magic(Decoder& decoder, std::uint32_t magic, const Body& read_header) {
  const Word start = decoder.input.take(4);
  if_(is_skippable(start), [&] {
    const Word size = decoder.input.take(4);
    decoder.progress.require(size <= decoder.input.left(), Fault::Truncated);
    decoder.input.skip(size);
    decoder.progress.go(Phase::NextFrame);
  }).else_([&] {
    decoder.progress.require(start == magic, Fault::BadHeader);
    read_header();
  });
}

void look_for_frame(Decoder& decoder, std::uint32_t magic) {
  const Word next = decoder.input.peek();
  decoder.progress.go(next == magic || is_skippable(next), Phase::Header, Phase::End);
}

void decode_lz4_block(Decoder& decoder) {
  Lz4Sequences sequences(decoder, Fault::Truncated);
  decoder.run([&] {
    decoder.progress.in(Phase::Start, [&] {
      decoder.window_start = decoder.output.position();
      sequences.begin(decoder.input.left());
    });
    sequences.steps(Phase::End);
  });
}

void decode_lz4_frames(Decoder& decoder) {
  Lz4Frames frames(decoder);
  decoder.run([&] { frames.steps(); });
}

}  // namespace treadle::bytes::decompression
