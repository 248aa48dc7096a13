#pragma once

#include <atomic>

#include "array/compile/call_trace.hpp"
#include "treadle/array/reference.hpp"

namespace treadle::lazy {

/// How a reference's items are found in its base.
///
/// The base's bytes are read as items of `unit`, at the positions of `layout`. That is the base's own type, unless
/// viewed_as() has cut its items up. An item of `type` starts at each of those positions, and takes one unit or
/// several.
struct BaseView {
  ArrayLayout layout;
  ItemType unit;
  ItemType type;
  std::optional<unsigned> part{};  ///< Of each item of a complex `type`.
  bool is_writable = true;

  /// Throws IndexError unless there is one coordinate for each axis, in range. They may count from the end.
  std::int64_t position_of(std::span<const std::int64_t> coordinates) const;
  std::int64_t units_an_item() const { return type.bytes() / unit.bytes(); }
  /// With a last axis for an item's units, if it has several.
  ArrayLayout layout_of_units() const {
    ArrayLayout units = layout;
    if (units_an_item() > 1) units.append(units_an_item(), 1);
    return units;
  }
};

/// What the views of one array share. Its type and its shape never change.
class Base : public std::enable_shared_from_this<Base> {
 public:
  explicit Base(Array first)
      : type(first.dtype()), ndim(first.ndim()), made_in(CallTrace::number_of_own()), value_(std::move(first)) {}

  /// Its present value. The caller holds the graph's lock. If a function is being traced, this makes the base an input.
  Array& value() {
    if (CallTrace::is_any_running()) CallTrace::note_use(*this);
    return value_;
  }
  /// The same without telling a trace.
  Array& untraced_value() { return value_; }

  /// The view of all its items. It waits if the length came from a mask.
  const BaseView& whole() { return has_whole_ ? *whole_ : make_whole(); }

  const ItemType type;
  const std::size_t ndim;
  const std::uint64_t made_in;       ///< The number of the trace that its thread was in, or 0.
  std::uint64_t small_accesses = 0;  ///< Recorded since it was last used at length. See eager::note_access().

 private:
  const BaseView& make_whole();

  Array value_;
  std::optional<BaseView> whole_;
  std::atomic<bool> has_whole_ = false;
};

}  // namespace treadle::lazy
