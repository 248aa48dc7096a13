#pragma once

#include <string>
#include <treadle/passes/target.hpp>

namespace plain {

/// What the printer can express. Treadle lowers every other operation before the printer sees it.
treadle::Target cxx_target();

/// C++ that defines `void run(void* const* buffers, const u64* parameters, u32 workgroups)`, with C linkage.
std::string print_cxx(const treadle::ir::Function& lowered);

}  // namespace plain
