// The checks that primitives share. Each throws ArgumentError, starting with `caller`.
#pragma once

#include <string>

#include "treadle/lang/function.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::primitives {

/// "f32" or "(u32, f64)".
std::string types_text(const std::vector<DType>& types);

/// Checks that `writer` writes nothing that `reader` reads, except, where `may_replace`, the very item just read.
/// Returns whether it does that.
bool check_overlap(std::string_view caller, const Function& reader, const Function& writer, bool may_replace);

/// Checks that a buffer which is written overlaps nothing that `function` uses.
void check_apart(std::string_view caller, const Buffer<>& written, const Function& function);

}  // namespace treadle::primitives
