#pragma once

#include "primitives/common/count_argument.hpp"
#include "treadle/primitives/source.hpp"

namespace treadle::primitives {

/// A caller's offsets. Traced code sees them clamped to the items, so wrong ones lead to no access out of range.
class Segments {
 public:
  /// Throws ArgumentError, starting with `caller`, unless the offsets are at least one unfiltered integer.
  Segments(std::string_view caller, const Source& offsets, const Count& items);

  /// Lists what offset() uses.
  void add_to(KernelCall& call) const { call.with(offsets_.reader(), item_capacity_); }

  std::uint64_t capacity() const { return offsets_.count().capacity() - 1; }
  Value<UIndex> count() const { return maximum(offset_count_.get(), 1) - 1; }
  /// What count() uses.
  const CountArgument& count_argument() const { return offset_count_; }
  Value<UIndex> offset(const Value<>& k) const;

  using Visit = std::function<void(const Value<UIndex>& segment, const Value<UIndex>& begin, const Value<UIndex>& end)>;
  /// Launches a kernel that checks the offsets and calls `visit`, if given, for each segment. `on_fault`, if
  /// given, runs for each offset that is wrong.
  void check_each(Stream& stream, const Visit& visit = nullptr, const Body& on_fault = nullptr) const;

 private:
  std::string_view caller_;
  Source offsets_;
  CountArgument offset_count_;
  CountArgument items_;
  Param item_capacity_;
};

}  // namespace treadle::primitives
