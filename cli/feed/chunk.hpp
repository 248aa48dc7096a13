#pragma once

#include <span>
#include <string>
#include <vector>

#include "feed/decoding.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::cli {

struct ChunkFile {
  std::string path;           ///< As it was given or found; "-" is standard input.
  std::string failure;        ///< Why it cannot be read, or read further. It then has no bytes here.
  std::uint64_t skipped = 0;  ///< Bytes at its start that no chunk holds, and no position counts.
  Decoding decoding{};

  /// Where in the file, or in what it decompresses to, the byte at a position came from.
  std::uint64_t offset_of(std::uint64_t position) const {
    return decoding.wide_offsets ? decoding.wide_offsets->of(skipped + position) : skipped + position;
  }
};

/// Whole files end to end, or one part of a longer file.
struct Chunk {
  std::vector<ChunkFile> files;
  std::vector<std::uint64_t> offsets = {0};  ///< Cut the bytes into the files.
  std::uint64_t position = 0;                ///< Of a part, in its file.
  bool is_last = true;                       ///< The last file ends here.

  std::shared_ptr<std::byte> memory;
  Buffer<std::uint8_t> on_device;

  bool is_part() const { return position != 0 || !is_last; }
  /// Of a file, as far as it has been read.
  std::uint64_t size_of(std::size_t file) const { return position + offsets[file + 1] - offsets[file]; }
  std::uint8_t* data() const { return reinterpret_cast<std::uint8_t*>(memory.get()); }
  std::string_view text() const { return {reinterpret_cast<const char*>(memory.get()), offsets.back()}; }
};

}  // namespace treadle::cli
