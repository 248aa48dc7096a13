#pragma once

#include "treadle/array/array.hpp"

namespace treadle::ndimage {

/// Items sorted into numbered groups by their labels, with no wait for the device. The functions take arrays of the
/// labels' shape, and give a vector with an item for each group.
class Groups {
 public:
  /// A group for each entry of the index. If a label is listed twice, the first of its groups has the items.
  Groups(const Array& labels, const Array& index);
  /// Group k has the label k + 1.
  static Groups numbered_from_one(const Array& labels, std::int64_t count);

  /// The result for each entry of the index, in its shape.
  Array listed(const Array& results) const;
  /// The result of each item's group. It is unspecified for an item in none.
  Array of_each_item(const Array& results) const;

  /// These two are in the default float.
  const Array& counts() const { return counts_; }
  Array sums(const Array& values) const;
  /// NaN is greatest, and an empty group gives 0.
  Array extremes(const Array& values, bool least) const;
  /// Of the first such item in row-major order, as int64.
  Array extreme_positions(const Array& values, bool least) const;
  Array medians(const Array& values) const;

 private:
  Groups(const Array& numbers, std::int64_t count, Array firsts);
  /// Of unsigned integers, among the items whose number is not negative.
  Array extreme_keys(const Array& numbers, const Array& keys, bool least) const;

  std::int64_t count_;
  Array numbers_;  ///< Each item's group as an int32, or -1.
  Array firsts_;   ///< The group of each entry of the index.
  Array sizes_;    ///< As int64.
  Array counts_;
};

}  // namespace treadle::ndimage
