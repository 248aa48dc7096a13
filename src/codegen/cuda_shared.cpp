#include "codegen/cuda_shared.hpp"

#include "ir/matrix_forms.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::codegen {

// Hopper's instructions swizzle by the bits of an address, so their tiles start where the pattern does. Those go first,
// which wastes the least.
SharedOffsets::SharedOffsets(const ir::Function& lowered) {
  constexpr std::uint64_t pattern_bytes = 8ULL * ir::tile_panel_bytes;
  const auto place = [&](std::size_t memory, std::uint64_t multiple) {
    if (!of_memory.emplace(memory, round_up(bytes, multiple)).second) return;
    bytes = of_memory[memory] + ir::padded_bytes(lowered.memories[memory]);
    alignment = std::max(alignment, multiple);
  };
  for (const ir::Node& node : lowered.nodes) {
    const bool is_factor = node.op == ir::Op::SharedAddress && size_of(lowered.memory_of(node).type) <= 4;
    if (is_factor || node.op == ir::Op::TensorCopy) place(node.immediate, pattern_bytes);
  }
  for (std::size_t k = 0; k < lowered.memories.size(); ++k) {
    if (lowered.memories[k].space == ir::Space::Shared) place(k, 16);
  }
}

}  // namespace treadle::codegen
