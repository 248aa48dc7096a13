// An operation that does not commute: the composition of maps x -> m * x + a modulo 2^16, each in one word.
#pragma once

#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace affine {

using Words = std::vector<std::uint32_t>;

inline constexpr std::uint32_t identity = 1 << 16;
inline constexpr auto compose = [](auto f, auto g) {
  return (f >> 16) * (g >> 16) << 16 | (((f & 0xffff) * (g >> 16) + g) & 0xffff);
};

inline td::Monoid monoid() { return {{identity}, compose}; }

/// Their factors are odd, so that no map hides those before it.
inline Words random_maps(std::size_t count) {
  Words maps = support::random_items<std::uint32_t>(count, count);
  for (std::uint32_t& map : maps) map |= identity;
  return maps;
}

/// Each segment's scan.
inline Words scanned(Words maps, const Words& offsets, bool inclusive) {
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    const auto first = maps.begin() + offsets[k];
    const auto last = maps.begin() + offsets[k + 1];
    if (inclusive) {
      std::inclusive_scan(first, last, first, compose);
    } else {
      std::exclusive_scan(first, last, first, identity, compose);
    }
  }
  return maps;
}

/// Of segments that are empty, short or several tiles long.
inline Words random_offsets(std::size_t count) {
  std::mt19937 random(count);
  Words offsets = {0, 0};
  while (offsets.back() < count) {
    const std::uint32_t kind = random() % 1000;
    const std::uint32_t usual = kind < 30 ? 60 + random() % 10 : random() % 5;
    offsets.push_back(std::min<std::size_t>(count, offsets.back() + (kind == 0 ? 17000 : usual)));
  }
  offsets.push_back(count);
  return offsets;
}

}  // namespace affine
