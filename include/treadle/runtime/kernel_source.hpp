#pragma once

#include "treadle/codegen/source.hpp"
#include "treadle/runtime/kernel.hpp"

namespace treadle {

/// The source that a device would compile for a plain launch: a count on the host, sizes under 2^31, and buffers that
/// are aligned, apart and one segment each. Comments give the user's lines and what each argument is. It needs no
/// device, and throws UnsupportedError if the kernel needs more than the target has.
std::string source_of(const Kernel& kernel, const Target& target, const PassObserver& observer = nullptr);
/// For the dialect's typical_target().
inline std::string source_of(const Kernel& kernel, Dialect dialect) {
  return source_of(kernel, typical_target(dialect));
}

}  // namespace treadle
