#pragma once

#include "base/lists.hpp"
#include "treadle/ir/function.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// The dispatch's bindings that hold a memory's segments, in order. Only a buffer has any.
inline std::vector<std::uint16_t> bindings_of(const ir::Memory& memory, const Variant& variant) {
  if (memory.space != ir::Space::Buffer) return {};
  const Variant::Buffer& buffer = variant.buffers[memory.argument];
  return sublist(variant.bindings, buffer.first_binding, buffer.bindings);
}

}  // namespace treadle::passes
