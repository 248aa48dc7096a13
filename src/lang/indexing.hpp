#pragma once

#include "lang/trace.hpp"

namespace treadle::lang {

/// The UIndex that an Index was made from, if it was. Otherwise the operand's own value.
Value<> unsigned_position(const Operand& operand);

/// The index as an access of `run` items takes it. Throws KernelError unless the memory is the current trace's.
Value<> index_into(const MemoryRef& memory, const Operand& index, unsigned run);

}  // namespace treadle::lang
