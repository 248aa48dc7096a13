#pragma once

#include <cstdint>

namespace support {

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t count = 24;
};

/// The random kernels that --seeds=FIRST:COUNT asks for.
inline Seeds& seeds() {
  static Seeds asked;
  return asked;
}

}  // namespace support
