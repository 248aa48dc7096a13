#pragma once

#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// The kernel's arguments with those of a launch in the places that it declared. Throws ArgumentError for any that
/// does not match its signature.
Arguments bind_arguments(const Kernel::Traced& kernel, const std::vector<Stream::Argument>& given);

}  // namespace treadle
