#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/image/arguments.hpp"
#include "ops/image/groups.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/ndimage.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::ndimage {
namespace {

/// An image and its regions, broadcast to one shape. There is either one region, or a Groups.
class Measured {
 public:
  Measured(const char* caller, const Array& x, const Regions& regions) : caller_(caller), items_(x) {
    if (!regions.labels) return;
    const Shape shape = broadcast_together(caller, x.shape(), regions.labels->shape());
    items_ = broadcast_to(x, shape);
    const Array labels = broadcast_to(*regions.labels, shape);
    if (!regions.index || regions.index->ndim() == 0) {
      mask_ = regions.index ? labels == *regions.index : labels > 0;
    } else {
      require_real(caller, x);
      groups_.emplace(labels, *regions.index);
    }
  }

  const Array& items() const { return items_; }

  Array total(const Array& values) const {
    return groups_ ? groups_->listed(groups_->sums(values)) : sum(members(values));
  }

  Array mean() const { return groups_ ? groups_->listed(group_means()) : treadle::mean(members(wide())); }

  Array variance() const {
    if (!groups_) return astype(var(members(wide())), wide().dtype());
    return groups_->listed(groups_->sums(square(wide() - groups_->of_each_item(group_means()))) / groups_->counts());
  }

  Array extreme(bool least) const {
    if (groups_) return groups_->listed(groups_->extremes(items_, least));
    return least ? min(members(items_)) : max(members(items_));
  }

  Array extreme_position(bool least) const {
    require_real(caller_, items_);
    const Array numbers = astype(positions(items_.shape(), items_.place()), int64);
    const Array found = groups_ ? groups_->listed(groups_->extreme_positions(items_, least))
                                : at_positions(members(numbers), (least ? argmin : argmax)(members(items_), {}, false));
    const Shape strides = row_major_strides(items_.shape());
    return along_new_axis(found,
                          [&](unsigned axis) { return floor_divide(found, strides[axis]) % items_.shape()[axis]; });
  }

  Array median() const {
    return groups_ ? groups_->listed(groups_->medians(items_)) : treadle::median(members(items_));
  }

  Array centre() const {
    const Array mass = total(items_);
    return along_new_axis(mass, [&](unsigned axis) {
      return total(wide() * astype(ops::coordinates(items_.shape(), axis, items_.place()), wide().dtype().part)) / mass;
    });
  }

 private:
  Array wide() const { return astype(items_, {items_.place().default_float().part, items_.dtype().is_complex}); }
  Array members(const Array& values) const { return mask_ ? where_true(values, *mask_) : values; }
  Array group_means() const { return groups_->sums(items_) / groups_->counts(); }

  /// What `coordinate` gives for each of the image's axes.
  Array along_new_axis(const Array& like, const std::function<Array(unsigned)>& coordinate) const {
    if (items_.ndim() == 0) return zeros(joined(like.shape(), {0}), like.dtype(), like.place());
    return stack(make_list(items_.ndim(), coordinate), -1);
  }

  const char* caller_;
  Array items_;
  std::optional<Array> mask_;
  std::optional<Groups> groups_;
};

}  // namespace

Array sum_labels(const Array& x, const Regions& regions) {
  const Measured measured("sum_labels", x, regions);
  return measured.total(measured.items());
}

Array mean(const Array& x, const Regions& regions) { return Measured("mean", x, regions).mean(); }
Array variance(const Array& x, const Regions& regions) { return Measured("variance", x, regions).variance(); }

Array standard_deviation(const Array& x, const Regions& regions) {
  return sqrt(Measured("standard_deviation", x, regions).variance());
}

Array minimum(const Array& x, const Regions& regions) { return Measured("minimum", x, regions).extreme(true); }
Array maximum(const Array& x, const Regions& regions) { return Measured("maximum", x, regions).extreme(false); }
Array median(const Array& x, const Regions& regions) { return Measured("median", x, regions).median(); }

Array minimum_position(const Array& x, const Regions& regions) {
  return Measured("minimum_position", x, regions).extreme_position(true);
}

Array maximum_position(const Array& x, const Regions& regions) {
  return Measured("maximum_position", x, regions).extreme_position(false);
}

Array center_of_mass(const Array& x, const Regions& regions) { return Measured("center_of_mass", x, regions).centre(); }

Array bounding_boxes(const Array& labels, std::int64_t count) {
  if (ops::is_inexact(labels.dtype())) throw TypeError("find_objects: labels are integers");
  if (count < 0 || labels.ndim() == 0) throw ArgumentError("find_objects: needs an axis, and a count from 0");
  const Groups groups = Groups::numbered_from_one(labels, count);
  return stack(make_list(labels.ndim(),
                         [&](unsigned axis) {
                           const Array own = astype(ops::coordinates(labels.shape(), axis, labels.place()),
                                                    labels.size() >> 32 == 0 ? uint32 : uint64);
                           return astype(stack({groups.listed(groups.extremes(own, true)),
                                                groups.listed(groups.extremes(own + 1, false))},
                                               -1),
                                         int64);
                         }),
               1);
}

}  // namespace treadle::ndimage
