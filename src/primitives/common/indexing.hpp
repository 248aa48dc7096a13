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
Value<bool> is_within(const Value<>& index, const Value<UIndex>& size);

/// How many tiles hold the items. If their count is on the device, so is this one.
Count tiles_in_use(Stream& stream, const Count& items, std::uint64_t tile_size);

}  // namespace treadle::primitives
