#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace treadle {

/// A running 128-bit hash that is the same in every process. It keys caches and is not cryptographic.
struct Digest {
  std::uint64_t low = 0x9e3779b97f4a7c15;
  std::uint64_t high = 0xc2b2ae3d27d4eb4f;

  /// The order of calls matters. Text adds its length too, so "ab" and "c" differ from "a" and "bc".
  Digest& add(std::uint64_t word) {
    low = (low ^ word) * 0xff51afd7ed558ccd;
    low ^= low >> 32;
    high = (std::rotl(high, 27) + low + word) * 0xc4ceb9fe1a85ec53;
    return *this;
  }
  Digest& add(const Digest& other) { return add(other.low).add(other.high); }
  Digest& add(std::string_view bytes);

  /// 32 hexadecimal digits.
  std::string hex() const;

  bool operator==(const Digest&) const = default;

  /// For unordered containers.
  struct Hash {
    std::size_t operator()(const Digest& digest) const { return digest.low ^ digest.high; }
  };
};

}  // namespace treadle
