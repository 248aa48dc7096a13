// The checks that primitives share. Each throws ArgumentError, starting with `caller`.
#pragma once

#include <string>

#include "treadle/primitives/source.hpp"

namespace treadle::primitives {

/// "f32" or "(u32, f64)".
std::string types_text(const std::vector<DType>& types);

void check_unfiltered(std::string_view caller, const Source& source);

/// The count of two sources that are read side by side. If only one's is on the device, that one.
Count common_count(std::string_view caller, const Source& a, const Source& b);

bool writes_what_is_read(const Function& reader, const Function& writer);

/// Checks that `writer` writes nothing that `reader` reads, except, where `may_replace`, the very item just read.
/// Returns whether it does that.
bool check_overlap(std::string_view caller, const Function& reader, const Function& writer, bool may_replace);

/// Checks that a buffer which is written overlaps nothing that `function` uses.
void check_apart(std::string_view caller, const Buffer<>& written, const Function& function);

}  // namespace treadle::primitives
