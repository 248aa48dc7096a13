// Lowered kernels as SPIR-V 1.5 for Vulkan. A module has no descriptors: buffers are device addresses, which come with
// the parameters as push constants.
#pragma once

#include <span>
#include <vector>

#include "treadle/codegen/source.hpp"

namespace treadle::spirv {

/// A set of float types, as the sum of their sizes in bits.
using Widths = unsigned;

/// What a module may ask of its device, beyond what the Target has said.
struct Options {
  std::uint32_t push_bytes = 128;  ///< A multiple of 8. Every device has this many.
  Widths keeps_special_values = 32 | 64;
  Widths rounds_to_nearest = 16 | 32 | 64;
  Widths keeps_subnormals = 0;
  /// Whether the threads of a subgroup can be told to reconverge after a branch that only they share.
  bool reconverges = false;
  /// Whether consecutive threads are known to share a subgroup. The driver then sees which thread a branch picks.
  bool fills_subgroups_in_order = false;
  /// For a driver that does a load even in a branch that no thread takes, if all threads would give it one address.
  bool hides_uniform_addresses = false;
  SourceLines lines = SourceLines::Omit;
  std::string_view legend{};
};

/// Where a dispatch's arguments lie: each buffer's address and then each parameter, aligned to its size. If they take
/// more than the push constants hold, those from byte `pushed_bytes` on are in memory, whose address is pushed there.
struct ArgumentLayout {
  ArgumentLayout(const ir::Function& lowered, std::uint32_t push_bytes);

  bool spills() const { return pushed_bytes < bytes; }

  struct Field {
    std::uint32_t offset = 0;
    DType type = DType::U64;
  };
  std::vector<Field> fields;
  std::size_t buffers = 0;
  std::uint32_t bytes = 0;
  std::uint32_t pushed_bytes = 0;
};

/// Whether its pipeline must have full subgroups of the size that it was lowered for.
bool uses_subgroups(const ir::Function& lowered);

/// Throws UnsupportedError if a table is too long for one instruction.
std::vector<std::uint32_t> emit(const ir::Function& lowered, const Options& options);

inline std::string bytes_of(std::span<const std::uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace treadle::spirv
