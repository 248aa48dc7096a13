// Zstandard's frames and blocks (RFC 8878).
#include "algorithms/bytes/decompression/formats/formats.hpp"
#include "algorithms/bytes/decompression/formats/zstd_sequences.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes::decompression {
namespace {

class ZstdFrames {
 public:
  ZstdFrames(Decoder& decoder, const Scratch& small_tables, const Scratch& scratch)
      : decoder_(decoder),
        progress_(decoder.progress),
        input_(decoder.input),
        output_(decoder.output),
        block_{progress_.position(), progress_.word()},
        builder_(small_tables),
        literals_(decoder, block_, builder_, small_tables.from(FseBuilder::scratch_words),
                  scratch.from(ZstdSequences::scratch_words)),
        sequences_(decoder, block_, literals_, builder_, scratch),
        descriptor_(progress_.word()),
        size_at_(progress_.position()),
        largest_block_(progress_.word()),
        block_header_(progress_.word()),
        block_start_(progress_.position()) {}

  void steps() {
    progress_.in(Phase::Start, [&] { progress_.go(Phase::Header); });
    progress_.in(Phase::Header, [&] { read_frame_magic(decoder_, magic, [&] { read_header(); }); });
    progress_.in(Phase::BlockHeader, [&] { read_block_header(); });
    decoder_.copy_stored();
    progress_.repeat(Phase::Run, Phase::Run, [&] { decoder_.copy_match(Phase::BlockEnd); });
    literals_.header_steps(Phase::SequencesHeader);
    sequences_.steps();
    progress_.in(Phase::BlockEnd, [&] {
      progress_.require(output_.position() - block_start_ <= largest_block_, Fault::BadBlock);
      progress_.go(block_header_ % 2 == 1, Phase::ContentChecksum, Phase::BlockHeader);
    });
    progress_.in(Phase::ContentChecksum, [&] { check_content(); });
    progress_.in(Phase::NextFrame, [&] { look_for_frame(decoder_, magic); });
  }

 private:
  static constexpr std::uint32_t magic = 0xfd2fb528;
  static constexpr std::uint32_t checksum_flag = 4;
  static constexpr std::uint32_t reserved_flag = 8;
  static constexpr std::uint32_t single_segment_flag = 32;
  static constexpr std::uint32_t most_block_bytes = 128 << 10;

  enum BlockType : std::uint8_t { Raw, Repeated, Compressed };

  Value<bool> has(std::uint32_t flag) const { return (descriptor_ & flag) != 0; }

  Word size_bytes() const {
    return select(descriptor_ < 64, cast<std::uint32_t>(has(single_segment_flag)), 1U << (descriptor_ >> 6));
  }

  Value<std::uint64_t> stated_size() const {
    const Tuple words = input_.words_at(size_at_.get(), 2);
    const Word low = first_bytes(words[0], size_bytes()) + select(size_bytes() == 2, Word(256), 0);
    return cast<std::uint64_t>(select(size_bytes() == 8, words[1], 0)) << 32 | cast<std::uint64_t>(low);
  }

  // All earlier output is at hand, so the window's size matters only as a bound on a block's.
  void read_header() {
    descriptor_ = input_.take(1);
    progress_.require(!has(reserved_flag), Fault::BadHeader);
    const Word window = input_.peek() % 256;
    input_.skip(cast<std::uint32_t>(!has(single_segment_flag)));
    const Word dictionary_bytes = (1U << (descriptor_ % 4)) / 2;
    progress_.require(first_bytes(input_.peek(), dictionary_bytes) == 0, Fault::NeedsDictionary);
    size_at_ = input_.position() + dictionary_bytes;
    input_.skip(dictionary_bytes + size_bytes());
    const Word window_bytes = (8 + window % 8) << (7 + minimum(window / 8, 8));
    const Word segment_bytes = cast<std::uint32_t>(minimum(stated_size(), most_block_bytes));
    largest_block_ = minimum(select(has(single_segment_flag), segment_bytes, window_bytes), most_block_bytes);
    decoder_.window_start = output_.position();
    literals_.begin_frame();
    sequences_.begin_frame();
    progress_.go(Phase::BlockHeader);
  }

  void read_block_header() {
    block_header_ = input_.take(3);
    const Word type = block_header_ / 2 % 4;
    const Word size = block_header_ / 8;
    progress_.require(
        {{type <= +Compressed && size <= select(type == +Compressed, most_block_bytes, largest_block_.get()),
          Fault::BadBlock},
         {!input_.overrun() && select(type == +Repeated, 1, size) <= input_.left(), Fault::Truncated}});
    block_.begin = input_.position();
    block_.size = size;
    block_start_ = output_.position();
    decoder_.length = size;
    progress_.go(type == +Raw, Phase::Stored, Phase::CodeLengthCode);
    if_(type == +Repeated, [&] {
      const Word byte = input_.take(1);
      progress_.require(size <= output_.room(), Fault::TooLarge);
      output_.put({byte}, minimum(size, 1));
      decoder_.length = size - minimum(size, 1);
      decoder_.distance = 1;
      progress_.go(size > 1, Phase::Run, Phase::BlockEnd);
    });
  }

  void check_content() {
    const Value<UIndex> size = output_.position() - decoder_.window_start;
    progress_.require(size_bytes() == 0 || stated_size() == cast<std::uint64_t>(size), Fault::WrongSize);
    if_(has(checksum_flag),
        [&] { decoder_.take_checksum(xxh64_low(), output_, decoder_.window_start.get(), output_.position()); });
    progress_.go(Phase::NextFrame);
  }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  Output& output_;
  ZstdBlock block_;
  FseBuilder builder_;
  ZstdLiterals literals_;
  ZstdSequences sequences_;
  Var<std::uint32_t>& descriptor_;
  Var<UIndex>& size_at_;  ///< Where in the input the frame states its size.
  Var<std::uint32_t>& largest_block_;
  Var<std::uint32_t>& block_header_;
  Var<UIndex>& block_start_;  ///< In the output.
};

/// Each lookup in these tables waits for the one before, and their values fit 16 bits.
unsigned small_table_words(bool on_cpu) { return FseBuilder::scratch_words + ZstdLiterals::code_words(on_cpu); }

}  // namespace

unsigned zstd_scratch_words(bool on_cpu) {
  return small_table_words(on_cpu) + ZstdSequences::scratch_words + ZstdLiterals::scratch_words();
}

// An odd number of words, so that threads at the same entry use different banks.
unsigned zstd_shared_bytes() { return (small_table_words(false) / 2 | 1) * 4; }

void decode_zstd(Decoder& decoder, const Scratch& scratch, unsigned sharing_threads) {
  const unsigned words = small_table_words(decoder.input.is_on_cpu());
  const auto run = [&](const Scratch& small_tables) {
    ZstdFrames frames(decoder, small_tables, scratch.from(words));
    decoder.run([&] { frames.steps(); });
  };
  if (sharing_threads == 0) return run(scratch);
  const unsigned each = zstd_shared_bytes() / 2;
  const Scratch shared = {Shared<std::uint16_t>(std::uint64_t{sharing_threads} * each).unchecked(),
                          local_index() * each};
  const auto for_each_word = [&](const std::function<void(const Word&)>& visit) {
    for_({0, words, 1, Unroll::Never}, visit);
  };
  // Between launches they wait in the scratch.
  if_(decoder.progress.is(Phase::Start) || decoder.progress.is(Phase::Done), [&] {
    for_each_word([&](const Word& k) { shared.store(k, 0); });
  }).else_([&] { for_each_word([&](const Word& k) { shared.store(k, scratch[k]); }); });
  run(shared);
  if_(!decoder.progress.is(Phase::Done), [&] { for_each_word([&](const Word& k) { scratch.store(k, shared[k]); }); });
}

}  // namespace treadle::bytes::decompression
