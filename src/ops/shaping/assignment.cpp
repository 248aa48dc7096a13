#include "array/record/detach.hpp"
#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/selection.hpp"
#include "ops/shaping/writing.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace ops {
namespace {

/// As in NumPy, values may have more axes than their destination if those are of size 1.
Array fitted(const Array& values, const Shape& shape) {
  Shape sides = values.shape();
  while (sides.size() > shape.size() && sides[0] == 1) sides.erase(sides.begin());
  const auto fits = [](std::int64_t side, std::int64_t wanted) { return side == 1 || side == wanted; };
  if (sides.size() > shape.size() || !std::equal(sides.rbegin(), sides.rend(), shape.rbegin(), fits)) {
    throw ArgumentError(concat("assignment: could not broadcast values of shape ", shape_text(values.shape()),
                               " into shape ", shape_text(shape)));
  }
  return broadcast_to(with_shape(values, sides), shape);
}

Array assigned_as(const Array& values, ItemType type) {
  if (values.is_weak() && values.dtype().is_complex && !type.is_complex && type != bool_)
    throw TypeError(concat("assignment: an array of ", type.name(), " cannot hold a complex number"));
  return as_item_of("assignment", values, type);
}

bool is_one_value(const Array& values) {
  return values.ndim() == 0 || (!values.is_counted() && values.shape() == Shape{1});
}

bool is_consecutive(const Strided& strided) {
  const Shape packed = row_major_strides(strided.shape);
  for (std::size_t axis = 0; axis < packed.size(); ++axis) {
    if (strided.shape[axis] != 1 && strided.strides[axis] != packed[axis]) return false;
  }
  return true;
}

// Each source gives a position and then the parts of its value.

void write_distinct(Stream& stream, const StageData& data) {
  transform(stream, data.sources[0],
            [&](const SinkItem& item) { store_item(data.outputs[0], item.result[0], sublist(item.result, 1)); });
}

// Only the owners of positions that are named are ever touched, so the work does not grow with the target.
void write_last(Stream& stream, const StageData& data, std::int64_t target_size) {
  const Buffer<std::uint32_t> owners(stream.device(), target_size);
  const Source& items = data.sources[0];
  transform(stream, items, [&](const SinkItem& item) { owners.view().atomic_store(item.result[0], 0); });
  transform(stream, items,
            [&](const SinkItem& item) { owners.view().atomic_max(item.result[0], cast<std::uint32_t>(item.index)); });
  transform(stream, items, [&](const SinkItem& item) {
    if_(owners.view()[item.result[0]] == cast<std::uint32_t>(item.index),
        [&] { store_item(data.outputs[0], item.result[0], sublist(item.result, 1)); });
  });
}

/// Replaces a run of items, which needs no positions and so suits a buffer of any size.
void assign_run(Array& target, std::int64_t first, const Array& values) {
  if (values.size() == target.size()) {
    const std::array<Array, 2> both = {target, values};
    const Place place = common_place("assignment", both);
    target = with_shape(values.place() == place ? detach(values) : values.to_device(place), target.shape());
    return;
  }
  const auto work = [first, size = values.size(), parts = values.dtype().parts()](Stream& stream,
                                                                                  const StageData& data) {
    const Buffer<> run = data.outputs[0].slice(first * parts, size * parts);
    if (parts == 1) return transform(stream, data.sources[0], run);
    transform(stream, data.sources[0], [&](const SinkItem& item) { store_item(run, item.index, item.result); });
  };
  update(target, {.name = "assignment", .sources = {{values}}, .work = work, .source_copies = 4, .own_bindings = 1});
}

}  // namespace

void assign(Array& target, const Selection& selection, const Array& values) {
  const Array typed = assigned_as(values, target.dtype());
  const Array positions = selection.positions ? *selection.positions : selection.strided.positions(target.place());
  Array spread = typed;
  if (positions.is_counted() && typed.ndim() == 0) {
    spread = full_like(positions, typed, typed.dtype());
  } else if (!share_count(positions, typed)) {
    spread = fitted(typed, positions.shape());
  }
  const std::int64_t most = lazy::size_of_shape("assignment", positions.capacity());
  if (most == 0) return;
  if (!selection.positions && is_consecutive(selection.strided))
    return assign_run(target, selection.strided.offset, spread);

  Stage stage = {.name = "assignment",
                 .sources = {{positions, spread}},
                 .work = write_distinct,
                 .source_copies = 4,
                 .own_bindings = 2};
  if (selection.may_repeat && !is_one_value(typed)) {
    if (most > 1LL << 32) throw UnsupportedError(concat("assignment: at most 2^32 indices are supported, not ", most));
    stage.work = [size = target.size()](Stream& stream, const StageData& data) { write_last(stream, data, size); };
  }
  update(target, std::move(stage));
}

}  // namespace ops

void Array::set(const std::vector<Subscript>& subscripts, const Array& values) & {
  if (ops::is_full_mask(*this, subscripts) && ops::is_one_value(values)) {
    *this = where(subscripts[0].array, with_shape(ops::assigned_as(values, dtype()), {}), *this);
  } else {
    ops::assign(*this, ops::select_items(*this, subscripts, ops::Bounds::Require), values);
  }
}

}  // namespace treadle
