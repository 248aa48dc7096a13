#pragma once

#include "lang/trace.hpp"

namespace treadle::passes {

/// In a specialised function: the number of items in a memory of the current trace, as an `index_type`.
inline Value<> memory_size(std::uint64_t memory, DType index_type) {
  Trace& trace = Trace::current();
  const ir::Memory& declared = trace.function.memories[memory];
  if (declared.space != ir::Space::Buffer) return cast(declared.count, index_type);
  return trace.parameter({.type = index_type, .origin = ir::Origin::BufferSize, .argument = declared.argument});
}

}  // namespace treadle::passes
