// Turns subscripts into positions, for reading and for assignment alike.
#pragma once

#include "ops/shaping/strided.hpp"

namespace treadle::ops {

/// What becomes of an index out of range.
enum class Bounds : std::uint8_t {
  Check,    ///< Thrown at once if the indices came from the host, and otherwise when the result is read.
  Require,  ///< Thrown at once, which may have to wait for the indices.
  Wrap,
  Clip,
};

/// The bounds that NumPy's `mode` names. "raise" gives `raising`.
Bounds bounds_named(std::string_view caller, std::string_view mode, Bounds raising);

/// A user's integers as a UIndex below `side`. A negative one counts from the end, unless they are clipped.
Array indices_within(const Array& indices, std::int64_t side, Bounds bounds);

/// Whether the subscripts hold no array, so that they select a view.
bool is_basic(const std::vector<Subscript>& subscripts);

/// The part of a layout that basic subscripts select.
ArrayLayout select_layout(const ArrayLayout& all, std::span<const Subscript> subscripts);

/// Row-major positions, as a UIndex.
struct Selection {
  Array positions;
  bool may_repeat = false;
};

Selection select_positions(const Array& x, const std::vector<Subscript>& subscripts, Bounds bounds);

/// The positions that take_along_axis() reads and put_along_axis() writes.
Array positions_along(std::string_view caller, const Array& x, const Array& indices, OptionalAxis axis, Bounds bounds);

/// Whether the subscripts are one mask that has an entry for each item.
bool is_full_mask(const Array& x, const std::vector<Subscript>& subscripts);

/// Whether both are counted, by one count.
bool share_count(const Array& a, const Array& b);

}  // namespace treadle::ops
