// What the suite takes beside GoogleTest's flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace support {

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t count = 24;
};

/// The random kernels that --seeds=FIRST:COUNT asks for.
Seeds& seeds();

/// The library that --backend=PATH has loaded, or nothing.
std::string& backend_library();

/// What --subgroup-size asks of each device whose test names none.
std::optional<std::uint32_t>& subgroup_size();

/// Acts on the argument if it is one of those, --devices=NAME,..., --record=FOLDER or --null-gpu=SUBGROUP_SIZE. Throws
/// if its value is wrong.
void take_flag(const std::string& argument);

}  // namespace support
