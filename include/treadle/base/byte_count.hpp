#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace treadle {

/// Reads a whole number that may end in K, M, G, KiB, MiB or GiB, in either case, for powers of 1,024. Gives nothing
/// for any other text, or for a number past 2^64.
std::optional<std::uint64_t> parse_byte_count(std::string_view text);

}  // namespace treadle
