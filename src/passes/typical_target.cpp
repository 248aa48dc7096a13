#include "treadle/passes/target.hpp"

namespace treadle {

Target typical_target(Dialect dialect) {
  switch (dialect) {
    case Dialect::C: return {.dialect = dialect, .shared_bytes = 1 << 20};
    // Every NVIDIA GPU of compute capability 8.0 or later has this much.
    case Dialect::Cuda:
      return {.dialect = dialect,
              .subgroup_size = 32,
              .shared_bytes = 99 << 10,
              .has_tensor_cores = true,
              .has_shortcuts = true};
    case Dialect::Hip: return {.dialect = dialect, .subgroup_size = 64, .shared_bytes = 64 << 10};
    // WebGPU promises no subgroup size, so code that must run anywhere has none.
    case Dialect::Wgsl:
      return {.dialect = dialect,
              .shared_bytes = 32 << 10,
              .max_bindings = 32,
              .segment_bytes = 128 << 20,
              .has_atomics64 = false};
    case Dialect::StandardWgsl:
      return {.dialect = dialect,
              .max_workgroup_size = 256,
              .shared_bytes = 16 << 10,
              .max_bindings = 8,
              .segment_bytes = 128 << 20,
              .has_f64 = false,
              .has_i64 = false,
              .has_atomics64 = false};
    default: return {.dialect = dialect, .subgroup_size = 32};
  }
}

}  // namespace treadle
