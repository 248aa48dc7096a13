#include "treadle/runtime/kernel_family.hpp"

#include <numeric>

namespace treadle {

unsigned vector_width(const std::vector<Buffer<>>& buffers) {
  std::uint64_t width = 16;
  for (const Buffer<>& buffer : buffers) width = std::gcd(std::gcd(width, 16 / size_of(buffer.type())), buffer.size());
  return static_cast<unsigned>(width);
}

}  // namespace treadle
