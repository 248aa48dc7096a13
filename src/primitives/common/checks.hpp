// The checks that primitives share. Each throws ArgumentError, starting with `caller`.
#pragma once

#include <string>

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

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

/// Checks that `written` overlaps neither what the source reads nor its count.
void check_unread(std::string_view caller, const Buffer<>& written, const Source& source);

/// Checks that a count on the device, which every launch reads afresh, is neither written by `writer` nor is `kept`.
void check_count_unwritten(std::string_view caller, const Count& count, const Function& writer,
                           const std::optional<Buffer<>>& kept = {});

/// Checks that no value is a UIndex, which can be neither ordered by its bits nor stored.
void check_fixed_widths(std::string_view caller, const Source& source);

/// Checks that all that the function uses is on the stream's device, and `count` too. A launch checks that as well, but
/// a primitive of several may have written by then.
void check_same_device(std::string_view caller, Stream& stream, const Function& function,
                       const std::optional<Buffer<>>& count = {});

}  // namespace treadle::primitives
