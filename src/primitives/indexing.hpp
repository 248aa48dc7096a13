// What the primitives that read or write at computed places share.
#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

struct FlaggedItem {
  Tuple values;
  Value<bool> kept;
};

FlaggedItem item_of(const Source& source, const Value<>& index);

/// A filtered source of what `item` gives for each index.
Source flagged_source(const Count& count, const std::function<FlaggedItem(const Value<>&)>& item);

/// Whether an integer of any type is from 0 to below `size`.
Value<bool> is_within(const Value<>& index, const Value<Index>& size);

/// How many tiles hold the items. If their count is on the device, so is this one.
Count tiles_in_use(Stream& stream, const Count& items, std::uint64_t tile_size);

/// Throws ArgumentError if a value is an Index, which can be neither ordered by its bits nor stored.
void check_fixed_widths(std::string_view caller, const Source& source);

/// Throws ArgumentError unless all that the function uses is on the stream's device. A launch checks that too, but a
/// primitive of several may have written by then.
void check_same_device(std::string_view caller, Stream& stream, const Function& function);

/// Throws ArgumentError if `written` overlaps what the source reads, or its count.
void check_unread(std::string_view caller, const Buffer<>& written, const Source& source);

}  // namespace treadle::primitives
