// Turns subscripts into positions, for reading and for assignment alike.
#pragma once

#include "ops/shaping/strided.hpp"

namespace treadle::ops {

/// What becomes of an index out of range.
enum class Bounds : std::uint8_t {
  Check,    ///< Reported when the result is read.
  Require,  ///< Waited for, and thrown at once.
  Wrap,
  Clip,
};

/// The bounds that NumPy's `mode` names. "raise" gives `raising`.
Bounds bounds_named(std::string_view caller, std::string_view mode, Bounds raising);

/// A user's integers as an Index below `side`. A negative one counts from the end, unless they are clipped.
Array indices_within(const Array& indices, std::int64_t side, Bounds bounds);

struct Selection {
  /// All that there is to say, unless there are `positions`.
  Strided strided;
  std::optional<Array> positions{};
  bool may_repeat = false;
};

Selection select_items(const Array& x, const std::vector<Subscript>& subscripts, Bounds bounds);

/// Whether the subscripts are one mask that has an entry for each item.
bool is_full_mask(const Array& x, const std::vector<Subscript>& subscripts);

/// Whether both are counted, by one count.
bool share_count(const Array& a, const Array& b);

/// Writes `values`, which broadcast to the selection. Where a position repeats, the last wins.
void assign(Array& target, const Selection& selection, const Array& values);

}  // namespace treadle::ops
