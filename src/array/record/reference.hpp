#pragma once

#include "treadle/array/reference.hpp"

namespace treadle {

struct lazy::Base {
  explicit Base(Array first) : type(first.dtype()), ndim(first.ndim()), value(std::move(first)) {}

  const ItemType type;
  const std::size_t ndim;
  Array value;  ///< The graph's lock guards it.
};

/// How a reference's items are found in its base.
///
/// The base's bytes are read as items of `unit`, at the positions of `layout`. That is the base's own type, unless
/// viewed_as() has cut its items up. An item of `type` starts at each of those positions, and takes one unit or
/// several.
struct ArrayRef::View {
  ArrayLayout layout;
  ItemType unit;
  ItemType type;
  std::optional<unsigned> part{};  ///< Of each item of a complex `type`.
  bool is_writable = true;

  std::int64_t units_an_item() const { return type.bytes() / unit.bytes(); }
  /// With a last axis for an item's units, if it has several.
  ArrayLayout layout_of_units() const {
    ArrayLayout units = layout;
    if (units_an_item() > 1) units.append(units_an_item(), 1);
    return units;
  }
};

}  // namespace treadle
