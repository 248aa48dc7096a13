// What each dialect can express, and what its compilers are known to get wrong.
#include "treadle/passes/target.hpp"

namespace treadle {
namespace {

constexpr DialectDefaults ir_defaults = {.execution = Execution::Interpreted};

constexpr DialectDefaults c_defaults = {.execution = Execution::Serial, .tuning = {.vectorizes_loops = true}};

constexpr DialectDefaults cuda_defaults = {.instructions = {.approximations = true,
                                                            .half_conversions = true,
                                                            .reverse_bits = true,
                                                            .match = true,
                                                            .wrapping_shuffle = true,
                                                            .opaque_words = true,
                                                            .vector_accesses = true,
                                                            .vector_atomics = true,
                                                            .shared_vectors = true,
                                                            .buffer_float_adds = 8,
                                                            .shared_float_adds = 8},
                                           .quirks = {.assumes_positive_abs = true},
                                           .tuning = {.spares_registers = true}};

constexpr DialectDefaults hip_defaults = {
    .instructions = {.approximations = true, .reverse_bits = true, .vector_accesses = true}};

// A module may meet any driver, so it allows for them all. The Vulkan back end drops what its own does not need.
constexpr DialectDefaults spirv_defaults = {
    .instructions = {.approximations = true, .reverse_bits = true, .vector_accesses = true, .shared_vectors = true},
    .quirks = {.folds_conversions = true,
               .approximates_division = true,
               .approximates_f64_division = true,
               .misrounds_f64 = true,
               .confuses_comparisons = true,
               .assumes_positive_abs = true,
               .flushes_subnormals = true},
    .tuning = {.is_shader_compiler = true, .waits_slowly = true}};

// WGSL likewise, and it has no way to ask for IEEE arithmetic.
constexpr DialectDefaults wgsl_defaults_for(bool standard) {
  return {
      .instructions = {.approximations = true, .reverse_bits = true, .narrow_memory = false, .vector_accesses = true},
      .binding = {.by_words = true, .folds_grid = true},
      .quirks = {.varies_subgroups = true,
                 .distrusts_writable_loads = standard,
                 .rejects_constant_overflow = true,
                 .rearranges_floats = true,
                 .folds_floats = true,
                 .ignores_nan = true,
                 .approximates_division = true,
                 .misrounds_f64 = true,
                 .confuses_comparisons = true,
                 .assumes_positive_abs = true,
                 .loses_extended_sign = true,
                 .misreverses_bits = true,
                 .flushes_subnormals = true},
      .tuning = {.is_shader_compiler = true, .waits_slowly = true}};
}
constexpr DialectDefaults wgsl_defaults = wgsl_defaults_for(false);
constexpr DialectDefaults standard_wgsl_defaults = wgsl_defaults_for(true);

Target with_bindings(Target target, std::uint32_t max_bindings, std::uint64_t segment_bytes) {
  target.binding.max_bindings = max_bindings;
  target.binding.segment_bytes = segment_bytes;
  return target;
}

}  // namespace

const DialectDefaults& defaults_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::C: return c_defaults;
    case Dialect::Cuda: return cuda_defaults;
    case Dialect::Hip: return hip_defaults;
    case Dialect::Wgsl: return wgsl_defaults;
    case Dialect::StandardWgsl: return standard_wgsl_defaults;
    case Dialect::Spirv: return spirv_defaults;
    default: return ir_defaults;
  }
}

Target with_dialect(const Target& target, Dialect dialect) {
  return with_bindings({dialect, target.subgroup_size, target.max_workgroup_size, target.shared_bytes, target.has_f64,
                        target.has_i64, target.has_atomics64, target.has_tensor_cores, target.has_shortcuts},
                       target.binding.max_bindings, target.binding.segment_bytes);
}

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
    // Neither Vulkan nor WebGPU promises a subgroup size, so code that must run anywhere has none.
    case Dialect::Spirv: return {.dialect = dialect, .shared_bytes = 32 << 10};
    case Dialect::Wgsl:
      return with_bindings({.dialect = dialect, .shared_bytes = 32 << 10, .has_atomics64 = false}, 32, 128 << 20);
    case Dialect::StandardWgsl:
      return with_bindings({.dialect = dialect,
                            .max_workgroup_size = 256,
                            .shared_bytes = 16 << 10,
                            .has_f64 = false,
                            .has_i64 = false,
                            .has_atomics64 = false},
                           8, 128 << 20);
    default: return {.dialect = dialect, .subgroup_size = 32};
  }
}

}  // namespace treadle
