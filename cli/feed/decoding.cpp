#include "feed/decoding.hpp"

#include <algorithm>
#include <array>
#include <iostream>

#include "feed/feed.hpp"
#include "io/text.hpp"
#include "treadle/algorithms/bytes/decompression.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::cli {
namespace {

constexpr std::uint64_t most_decoded_bytes = 4ULL << 30;

struct Magic {
  std::string_view bytes;
  std::string_view format;
  bool is_supported = true;
};

// Parallel zstd starts its files with a skippable frame.
constexpr std::array<Magic, 7> magics = {{{"\x1f\x8b\x08", "gzip"},
                                          {"\x28\xb5\x2f\xfd", "zstd"},
                                          {"\x50\x2a\x4d\x18", "zstd"},
                                          {"\x04\x22\x4d\x18", "lz4"},
                                          {{"\xff\x06\0\0sNaPpY", 10}, "snappy-framed"},
                                          {{"\3757zXZ\0", 6}, "xz", false},
                                          {"BZh91AY&SY", "bzip2", false}}};

/// Gives why it stopped early, if it did.
std::string decompress_rest(Input& input, const Magic& magic) {
  const std::string_view format = magic.format;
  if (!magic.is_supported) return "--decompress cannot read " + std::string(format) + "; decompress it into a pipe";
  constexpr const char* too_large = "it holds over 4 GiB; decompress it into a pipe";
  const std::string packed = input.read_rest(most_decoded_bytes);
  if (packed.size() > most_decoded_bytes) return too_large;
  // One stream is decoded fastest there.
  static const Device device = cpu_or_best();
  Stream stream(device);
  const bytes::Messages message(stream, stream.upload(packed).reinterpret<std::uint8_t>());
  bytes::DecompressedBuffers made = {{}, {device, 2}, {device, 1}, {device, 1}};
  bytes::measure_output(stream, message, format, most_decoded_bytes, {made.offsets, made.faults});
  std::string text(stream.download(made.offsets)[1], '\0');
  made.data = {device, round_up(text.size() + 1, 16)};
  bytes::decompress(stream, message, format, made);
  stream.read_bytes(made.data.slice(0, text.size()), std::as_writable_bytes(std::span(text)));
  input.put_back(std::move(text));
  const bytes::Fault fault{stream.download(made.faults)[0]};
  if (fault == bytes::Fault::None) return "";
  if (fault == bytes::Fault::TooLarge) return too_large;
  return "it is not valid " + std::string(format) + " at offset " + std::to_string(stream.download(made.consumed)[0]) +
         ": " + std::string(fault_text(fault));
}

}  // namespace

bool may_need_decoding(std::uint8_t first) {
  return first == 0 || first >= 0xfe ||
         std::ranges::any_of(magics, [&](const Magic& magic) { return magic.bytes[0] == static_cast<char>(first); });
}

void note_compressed_files(std::uint64_t count) {
  if (count == 0) return;
  std::cerr << "treadle: " << counted(count, "compressed file") << " did not match; --decompress looks inside\n";
}

Decoding decode(Input& input, const DecodingOptions& options) {
  Decoding decoding;
  const auto* magic = std::ranges::find_if(magics, [&](const Magic& one) { return input.comes_next(one.bytes); });
  decoding.stays_compressed = magic != magics.end() && !options.decompresses;
  if (magic != magics.end() && options.decompresses) decoding.damage = decompress_rest(input, *magic);
  const unsigned unit_bytes = options.converts_wide_text ? code_unit_bytes(input) : 1;
  if (unit_bytes == 1 || input.expected_size() > most_decoded_bytes) return decoding;
  std::string wide = input.read_rest(most_decoded_bytes);
  // A log may have half of a surrogate pair where a message was cut short. A file that only starts like such text has
  // many, 1 unit in 32 if it is random, and is searched as it is.
  const std::size_t most_malformed = 1 + wide.size() / unit_bytes / 256;
  std::optional<std::string> text =
      input.has_ended() ? wide_text_as_utf8(wide, unit_bytes, most_malformed) : std::nullopt;
  if (text && options.maps_offsets) decoding.wide_offsets = std::make_shared<WideOffsets>(*text, unit_bytes);
  input.put_back(text ? std::move(*text) : std::move(wide));
  return decoding;
}

}  // namespace treadle::cli
