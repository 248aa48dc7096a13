// Named patterns that come with Treadle.
#pragma once

#include "treadle/algorithms/bytes/patterns.hpp"

namespace treadle::bytes {

/// "signatures", of file formats, and "tokens", which are worth finding in text.
std::vector<std::string> pack_names();

/// Throws ArgumentError if there is no such pack.
std::vector<Pattern> pack(std::string_view name);

}  // namespace treadle::bytes
