#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace treadle::bytes {

class ByteSet {
 public:
  static ByteSet of(unsigned byte) { return range(byte, byte); }
  static ByteSet all() { return ~ByteSet(); }
  static ByteSet range(unsigned first, unsigned last) {
    ByteSet set;
    for (unsigned byte = first; byte <= last; ++byte) set.words_[byte / 64] |= 1ULL << (byte % 64);
    return set;
  }
  /// Takes the first and last byte of each range, as in "azAZ".
  static ByteSet ranges(std::string_view ends) {
    ByteSet set;
    for (std::size_t k = 0; k < ends.size(); k += 2) {
      set |= range(static_cast<std::uint8_t>(ends[k]), static_cast<std::uint8_t>(ends[k + 1]));
    }
    return set;
  }

  bool contains(unsigned byte) const { return ((words_[byte / 64] >> (byte % 64)) & 1) != 0; }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (unsigned k = 0; k < 4; ++k) {
      for (std::uint64_t left = words_[k]; left != 0; left &= left - 1) {
        visit(64 * k + static_cast<unsigned>(std::countr_zero(left)));
      }
    }
  }

  /// With the other case of each ASCII letter.
  ByteSet in_either_case() const {
    constexpr std::uint64_t capitals = 0x7fffffe;
    const std::uint64_t letters = (words_[1] | (words_[1] >> 32)) & capitals;
    ByteSet set = *this;
    set.words_[1] |= letters | (letters << 32);
    return set;
  }

  ByteSet operator~() const {
    ByteSet set;
    for (unsigned k = 0; k < 4; ++k) set.words_[k] = ~words_[k];
    return set;
  }
  void operator|=(const ByteSet& other) {
    for (unsigned k = 0; k < 4; ++k) words_[k] |= other.words_[k];
  }
  friend ByteSet operator|(ByteSet a, const ByteSet& b) {
    a |= b;
    return a;
  }
  bool operator==(const ByteSet&) const = default;

 private:
  std::array<std::uint64_t, 4> words_{};
};

/// The bytes b for which (b & mask) == value.
struct MaskedByte {
  std::uint8_t value;
  std::uint8_t mask;
};

/// The narrowest that takes all of a set.
inline MaskedByte masked_hull(const ByteSet& set) {
  unsigned in_all = 255;
  unsigned in_any = 0;
  set.for_each([&](unsigned byte) {
    in_all &= byte;
    in_any |= byte;
  });
  return {static_cast<std::uint8_t>(in_all), static_cast<std::uint8_t>(in_all | ~in_any)};
}

}  // namespace treadle::bytes
