// Deflate bare, in zlib's framing (RFC 1950), and in gzip's (RFC 1952).
#include "algorithms/bytes/decompression/formats/formats.hpp"

namespace treadle::bytes::decompression {
namespace {

constexpr std::uint32_t deflate_method = 8;

class GzipMembers {
 public:
  GzipMembers(Decoder& decoder, DeflateBlocks& blocks, const Checksum& crc)
      : decoder_(decoder),
        progress_(decoder.progress),
        input_(decoder.input),
        blocks_(blocks),
        crc_(crc),
        flags_(progress_.word()),
        header_start_(progress_.position()) {}

  void steps() {
    progress_.in(Phase::Start, [&] { progress_.go(Phase::Header); });
    progress_.in(Phase::Header, [&] { read_header(); });
    progress_.repeat(Phase::HeaderText, Phase::HeaderText, [&] { skip_text(); });
    progress_.in(Phase::HeaderChecksum, [&] { check_header(); });
    blocks_.steps(Phase::ContentChecksum);
    progress_.in(Phase::ContentChecksum, [&] { check_content(); });
    progress_.repeat(Phase::Padding, Phase::Padding, [&] { skip_padding(); });
  }

 private:
  static constexpr std::uint32_t magic = 0x8b1f;
  static constexpr std::uint32_t checksum_flag = 2;
  static constexpr std::uint32_t extra_flag = 4;
  static constexpr std::uint32_t name_and_comment_flags = 8 | 16;
  static constexpr std::uint32_t reserved_flags = 0xe0;

  void read_header() {
    header_start_ = input_.position();
    const Word start = input_.take(4);
    flags_ = start >> 24;
    progress_.require((start & 0xffffff) == (magic | deflate_method << 16) && (flags_ & reserved_flags) == 0,
                      Fault::BadHeader);
    // The time, the level and the system.
    input_.skip(6);
    if_((flags_ & extra_flag) != 0, [&] { input_.skip(input_.take(2)); });
    progress_.go(Phase::HeaderText);
  }

  /// Each text ends with a 0, which clears one of their flags.
  void skip_text() {
    const Word texts = flags_ & name_and_comment_flags;
    if_(texts == 0, [&] { progress_.go(Phase::HeaderChecksum); }).else_([&] {
      if_(input_.take(1) == 0, [&] { flags_ ^= texts & (0 - texts); });
    });
  }

  void check_header() {
    if_((flags_ & checksum_flag) != 0, [&] {
      progress_.require(input_.left() >= 2, Fault::Truncated);
      decoder_.verify(crc_, input_, header_start_.get(), input_.position(),
                      [&](const Word& crc) { return ((crc ^ input_.peek()) & 0xffff) == 0; });
      input_.skip(2);
    });
    blocks_.begin();
  }

  void check_content() {
    const Value<UIndex> end = decoder_.output.position();
    progress_.require(input_.left() >= 8, Fault::Truncated);
    decoder_.take_checksum(crc_, decoder_.output, decoder_.window_start.get(), end);
    progress_.require(input_.take(4) == cast<std::uint32_t>(end - decoder_.window_start), Fault::WrongSize);
    progress_.go(Phase::Padding);
  }

  /// Zeros may follow a member, as on tapes and in flash images.
  void skip_padding() {
    const Word next = input_.peek();
    if_(next % 256 == 0 && input_.left() != 0, [&] {
      input_.skip(minimum(input_.left(), trailing_zeros(next) / 8));
    }).else_([&] { progress_.go((next & 0xffff) == magic, Phase::Header, Phase::End); });
  }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  DeflateBlocks& blocks_;
  const Checksum& crc_;
  Var<std::uint32_t>& flags_;
  Var<UIndex>& header_start_;
};

}  // namespace

void decode_deflate(Decoder& decoder, DeflateBlocks& blocks) {
  decoder.run([&] {
    decoder.progress.in(Phase::Start, [&] { blocks.begin(); });
    blocks.steps(Phase::End);
  });
}

void decode_zlib(Decoder& decoder, DeflateBlocks& blocks) {
  Progress& progress = decoder.progress;
  Input& input = decoder.input;
  decoder.run([&] {
    progress.in(Phase::Start, [&] {
      const Word header = swap_bytes(input.take(2)) >> 16;
      // The highest bit would mean a window of over 32 KiB.
      progress.require(((header >> 8) & 0x8f) == deflate_method && header % 31 == 0, Fault::BadHeader);
      progress.require((header & 32) == 0, Fault::NeedsDictionary);
      blocks.begin();
    });
    blocks.steps(Phase::ContentChecksum);
    progress.in(Phase::ContentChecksum, [&] {
      progress.require(input.left() >= 4, Fault::Truncated);
      decoder.verify(adler32(), decoder.output, decoder.window_start.get(), decoder.output.position(),
                     [&](const Word& sum) { return sum == swap_bytes(input.peek()); });
      input.skip(4);
      progress.go(Phase::End);
    });
  });
}

void decode_gzip(Decoder& decoder, DeflateBlocks& blocks, const Checksum& crc) {
  GzipMembers members(decoder, blocks, crc);
  decoder.run([&] { members.steps(); });
}

}  // namespace treadle::bytes::decompression
