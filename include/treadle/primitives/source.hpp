#pragma once

#include "treadle/lang/function.hpp"
#include "treadle/runtime/count.hpp"

namespace treadle {

/// A buffer of which only the first items are in use.
struct Counted {
  Buffer<> items;
  Count count;
};

/// What a primitive reads: a tuple of values for each index below a count, and whether to keep it. It is a recipe,
/// compiled into the primitive, and holds no items of its own. It must be pure, since an item may be read twice.
class Source {
 public:
  /// A buffer's items, or a Counted's first ones. They are read when the primitive runs.
  template <class T>
  Source(const Buffer<T>& items) : Source(zip({items})) {}
  Source(const Counted& counted) : Source(Source(counted.items).first(counted.count)) {}

  /// One value from each buffer. All have one size.
  static Source zip(const std::vector<Buffer<>>& columns);
  /// `item` is called with each Value<Index>.
  static Source generate(const Count& count, const Callable& item);

  /// The same from a function that is traced already, and is as reader() describes.
  Source(Count count, Function reader, bool filtered);

  /// Replaces each item by what `function` makes of it.
  Source map(const Callable& function) const;
  /// Adds each item's index, as an integer of `type`, after its values.
  Source with_index(DType type) const;
  /// Keeps the items for which `predicate` holds. Later functions still run on the others, and are ignored.
  Source filter(const Callable& predicate) const;
  /// Only the first items, whose number may be on the device.
  Source first(const Count& count) const;

  /// Of the indices, before any filter.
  const Count& count() const { return count_; }
  bool is_filtered() const { return filtered_; }
  /// Of an item's values.
  std::vector<DType> types() const;
  /// Takes an index. Gives the item's values and then, if the source is filtered, whether to keep it.
  const Function& reader() const { return reader_; }

 private:
  Count count_;
  Function reader_;
  bool filtered_;
};

/// The values with each NaN replaced by 0. Its scan is a cumulative sum that skips NaN.
Source nan_to_zero(const Source& values);

/// 1 for each value that is not NaN and 0 for each that is, as `type`. Its scan is a running count.
Source not_nan(const Source& values, DType type = DType::U32);

}  // namespace treadle
