// Stable partition of lines at given ranks, on which partition_along() and top_k() are built.
#pragma once

#include "primitives/common/matrices.hpp"
#include "treadle/primitives/top_k.hpp"

namespace treadle::primitives {

/// An unsigned integer that ascends as sort() would order the items.
Value<> key_in(Order order, const Value<>& item);

/// Where lines are cut: after so many of their items in the order. Ties are broken by position.
struct Cuts {
  /// They ascend, and may pass the number of items.
  std::vector<Count> sizes;
  /// Whether the last item before each cut is a part of its own, and so stands where a sort would put it.
  bool isolates_last = false;
  Order order = Order::Ascending;
};

struct PlacedItem {
  Value<UIndex> index;  ///< In the source.
  Value<UIndex> line;
  Value<UIndex> place;     ///< In its line, when the parts lie in order and each keeps the order of its items.
  Value<UIndex> last_cut;  ///< Its size, or the capacity of a line if that is less.
  Value<UIndex> moved;     ///< The index of the item's place.
};

/// Visits each kept item. A source of one line may be filtered, and then places after the last cut have gaps. Its count
/// may be on the device, and the result holds the number of its kept items.
std::optional<Buffer<>> for_each_placed(Stream& stream, const Source& items, const Matrices& matrices, const Cuts& cuts,
                                        const std::function<void(const PlacedItem&)>& visit);

}  // namespace treadle::primitives
