// Lets a search see the text in a file that is compressed, or is in UTF-16 or UTF-32. Such a file is held in memory.
#pragma once

#include <memory>

#include "io/wide_text.hpp"

namespace treadle::cli {

struct DecodingOptions {
  bool decompresses = false;
  bool converts_wide_text = false;
  bool maps_offsets = false;  ///< Of such text.
};

struct Decoding {
  bool stays_compressed = false;
  /// Why decompression stopped early. What came before can still be read.
  std::string damage{};
  std::shared_ptr<const WideOffsets> wide_offsets{};
};

/// Whether a file that starts with this byte can need decoding.
bool may_need_decoding(std::uint8_t first);

/// Replaces what is left of the input by its text, if the options allow that.
Decoding decode(Input& input, const DecodingOptions& options);

/// Says on standard error that so many stayed compressed and did not match, unless that is 0.
void note_compressed_files(std::uint64_t count);

}  // namespace treadle::cli
