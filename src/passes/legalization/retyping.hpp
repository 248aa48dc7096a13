#pragma once

#include "base/lists.hpp"
#include "lang/trace.hpp"

namespace treadle::passes {

/// Emits an access to a memory that has been given another type of the same width, and gives what it loads in the
/// access's own type.
inline Tuple access_retyped(ir::Node access, Tuple operands) {
  Trace& trace = Trace::current();
  const DType own = std::exchange(access.type, trace.function.memory_of(access).type);
  for (std::size_t k = 1; k < operands.size(); ++k) operands[k] = bitcast(operands[k], access.type);
  if (!ir::is_store(access.op)) {
    return map_list(trace.emit_lanes(access, operands), [&](const Value<>& item) { return bitcast(item, own); });
  }
  trace.emit(access, operands);
  return {};
}

}  // namespace treadle::passes
