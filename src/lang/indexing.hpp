#pragma once

#include "lang/trace.hpp"

namespace treadle::lang {

/// The index as an access of `run` items takes it. Throws KernelError unless the memory is the current trace's.
Value<> index_into(const MemoryRef& memory, const Operand& index, unsigned run);

}  // namespace treadle::lang
