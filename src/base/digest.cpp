#include "treadle/base/digest.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace treadle {

Digest& Digest::add(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<std::size_t>(8, bytes.size() - at));
    add(word);
  }
  return add(bytes.size());
}

std::string Digest::hex() const { return hexadecimal(high, 16) + hexadecimal(low, 16); }

}  // namespace treadle
