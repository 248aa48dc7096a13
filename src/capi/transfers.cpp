// Items cross to and from the device in the order of their addresses, and a lazy view there undoes that order. So a
// column-major or reversed array is copied as one block, and the host moves items only to close or open gaps.
#include <algorithm>
#include <cstring>

#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "capi/handles.hpp"
#include "capi/status.hpp"
#include "capi/type_codes.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/layout.hpp"

namespace treadle::capi {
namespace {

/// A layout, with its axes turned and ordered so that a row-major walk goes up through memory.
class AddressOrder {
 public:
  AddressOrder(const treadle_layout& layout, std::string_view caller) : type(type_of_code(layout.dtype, caller)) {
    if (layout.ndim > Array::most_axes) {
      throw ArgumentError(concat(caller, ": an array has at most ", Array::most_axes, " axes, not ", layout.ndim));
    }
    require(layout.shape, caller, "the shape", layout.ndim);
    shape.assign(layout.shape, layout.shape + layout.ndim);
    lazy::size_of_shape(caller, shape);
    if (std::ranges::count(shape, 0) != 0) {
      count_ = 0;
      return;
    }
    const Shape dense = row_major_strides(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      add_axis(axis, layout.strides != nullptr ? layout.strides[axis] : dense[axis] * type.bytes(), caller);
    }
    std::ranges::stable_sort(axes_, std::greater(), &Axis::step);
  }

  ItemType type;
  Shape shape;

  /// The bytes of the items, where those that a stride of 0 repeats count once.
  std::size_t packed_bytes() const { return count_ * type.bytes(); }
  /// From item (0, 0, ...) to the item with the lowest address.
  std::int64_t lowest() const { return lowest_; }
  bool has_gaps() const { return block().axes != 0; }

  /// Whether an axis steps by less than all that the finer axes span.
  bool overlaps() const {
    std::int64_t span = type.bytes();
    for (std::size_t k = axes_.size(); k-- > 0;) {
      if (axes_[k].step < span) return true;
      span += axes_[k].step * (axes_[k].size - 1);
    }
    return repeats_;
  }

  /// Calls `copy` with each unbroken run's offset from the lowest address, its offset when packed, and its size.
  template <class Copy>
  void each_run(const Copy& copy) const {
    const auto [outer, bytes] = block();
    Shape at(outer, 0);
    std::int64_t offset = 0;
    for (std::size_t packed = 0; packed < packed_bytes(); packed += bytes) {
      copy(offset, packed, bytes);
      for (std::size_t k = outer; k-- > 0;) {
        const bool wraps = ++at[k] == axes_[k].size;
        offset += wraps ? -axes_[k].step * (axes_[k].size - 1) : axes_[k].step;
        if (!wraps) break;
        at[k] = 0;
      }
    }
  }

  /// The array whose items, in the order of their addresses, are `packed`.
  Array unpack(std::span<const std::byte> packed, const Place& place) const {
    if (is_row_major()) return Array::from_host(packed, type, shape, place);
    const Shape steps = row_major_strides(sizes());
    Shape strides(shape.size(), 0);
    std::int64_t first = 0;
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      strides[axes_[k].number] = axes_[k].is_reversed ? -steps[k] : steps[k];
      if (axes_[k].is_reversed) first += steps[k] * (axes_[k].size - 1);
    }
    return strided_view(Array::from_host(packed, type, sizes(), place), shape, strides, first);
  }

  /// The reverse.
  void pack(const Array& array, std::span<std::byte> packed) const {
    if (is_row_major()) return array.read(packed);
    const Shape steps = row_major_strides(shape);
    Shape strides;
    std::int64_t first = 0;
    for (const Axis& axis : axes_) {
      strides.push_back(axis.is_reversed ? -steps[axis.number] : steps[axis.number]);
      if (axis.is_reversed) first += steps[axis.number] * (axis.size - 1);
    }
    eval(array);
    strided_view(array, sizes(), strides, first).read(packed);
  }

 private:
  struct Axis {
    std::size_t number;
    std::int64_t size;
    std::int64_t step;
    bool is_reversed;
  };

  /// The last axes that have no gaps are one block of `bytes`, and `axes` others are left.
  struct Block {
    std::size_t axes;
    std::int64_t bytes;
  };

  void add_axis(std::size_t axis, std::int64_t stride, std::string_view caller) {
    const std::int64_t size = shape[axis];
    if (size == 1) return;
    // No memory is this large, and the sum over all axes then cannot overflow.
    const std::int64_t most = (1LL << 57) / size;
    if (stride < -most || stride > most) throw ArgumentError(concat(caller, ": a stride of ", stride, " is too large"));
    if (stride == 0) {
      repeats_ = true;
      return;
    }
    axes_.push_back({axis, size, std::abs(stride), stride < 0});
    count_ *= size;
    if (stride < 0) lowest_ += stride * (size - 1);
  }

  Block block() const {
    Block run = {axes_.size(), type.bytes()};
    while (run.axes > 0 && axes_[run.axes - 1].step == run.bytes) run.bytes *= axes_[--run.axes].size;
    return run;
  }

  Shape sizes() const {
    return map_list(axes_, [](const Axis& axis) { return axis.size; });
  }

  bool is_row_major() const { return !repeats_ && lowest_ == 0 && std::ranges::is_sorted(axes_, {}, &Axis::number); }

  std::vector<Axis> axes_;
  std::int64_t count_ = 1;
  std::int64_t lowest_ = 0;
  bool repeats_ = false;
};

Array upload_items(const void* first, const AddressOrder& order, const Place& place) {
  require(first, "treadle_upload", "the items", order.packed_bytes());
  const std::byte* lowest = static_cast<const std::byte*>(first) + order.lowest();
  if (!order.has_gaps()) return order.unpack({lowest, order.packed_bytes()}, place);
  std::vector<std::byte> packed(order.packed_bytes());
  order.each_run([&](auto offset, auto at, auto bytes) { std::memcpy(&packed[at], lowest + offset, bytes); });
  return order.unpack(packed, place);
}

void download_items(const Array& array, void* first, const AddressOrder& order) {
  const auto text = [](ItemType type, const Shape& shape) { return concat(type.name(), " ", shape_text(shape)); };
  if (array.is_counted()) eval(array);
  if (array.dtype() != order.type || array.shape() != order.shape) {
    throw ArgumentError(concat("treadle_download: the array is ", text(array.dtype(), array.shape()),
                               " and the layout is ", text(order.type, order.shape)));
  }
  if (order.overlaps()) throw ArgumentError("treadle_download: the strides make items or axes overlap");
  require(first, "treadle_download", "the items", order.packed_bytes());
  std::byte* lowest = static_cast<std::byte*>(first) + order.lowest();
  if (!order.has_gaps()) return order.pack(array, {lowest, order.packed_bytes()});
  std::vector<std::byte> packed(order.packed_bytes());
  order.pack(array, packed);
  order.each_run([&](auto offset, auto at, auto bytes) { std::memcpy(lowest + offset, &packed[at], bytes); });
}

}  // namespace

extern "C" treadle_status treadle_upload(const void* first, const treadle_layout* layout, const char* device,
                                         treadle_array* array) {
  return guarded([&] {
    require(layout, "treadle_upload", "the layout");
    require(array, "treadle_upload", "the array");
    *array = make_handle(upload_items(first, {*layout, "treadle_upload"}, device != nullptr ? Place(device) : Place()));
  });
}

extern "C" treadle_status treadle_download(treadle_array array, void* first, const treadle_layout* layout) {
  return guarded([&] {
    require(layout, "treadle_download", "the layout");
    download_items(array_of(array, "treadle_download"), first, {*layout, "treadle_download"});
  });
}

}  // namespace treadle::capi
