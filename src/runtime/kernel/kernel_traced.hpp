#pragma once

#include "treadle/runtime/kernel.hpp"

namespace treadle {

struct Kernel::Traced {
  ir::Function code;
  Digest digest;
  /// What the body captured. The arguments that it declared come first, as placeholders that give their types.
  Arguments arguments;
  /// For each buffer argument.
  std::vector<ir::MemoryUse> uses;
  std::vector<Footprint> footprints;
  bool has_wide_constant = false;  ///< A UIndex that 32 bits cannot hold.
  bool narrows_indices = false;    ///< Whether its code depends on Variant::small_sizes and small_scalars.
  bool prints = false;
};

/// The least footprint that holds both.
Footprint merged(const Footprint& a, const Footprint& b);

}  // namespace treadle
