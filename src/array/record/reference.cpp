#include "array/record/reference.hpp"

#include "array/eager/eager.hpp"
#include "array/record/shape_size.hpp"
#include "array/record/views.hpp"
#include "array/record/writes.hpp"
#include "array/run/memory.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle {
namespace {

using lazy::BaseView;

Array part_of(const Array& items, unsigned which) {
  static const std::array parts = {Formula("real", [](const Tuple& item) { return item[0]; }),
                                   Formula("imag", [](const Tuple& item) { return item[1]; })};
  return parts.at(which)(items);
}

Array with_part(const Array& items, unsigned which, const Array& part) {
  static const std::array replacements = {Formula("real", [](const Tuple& all) { return Tuple{all[2], all[1]}; }),
                                          Formula("imag", [](const Tuple& all) { return Tuple{all[0], all[2]}; })};
  return replacements.at(which)(items, part);
}

void scatter_into(const ArrayRef& target, const Array& positions, const Array& values, const lazy::Scatter& kind) {
  target.require_writable("assignment");
  const auto lock = lazy::lock_graph();
  if (!target.has_items_of_base()) {
    const ArrayRef packed(detach(target.value()));
    scatter_into(packed, positions, values, kind);
    return target.assign(packed.value());
  }
  Array& base = target.base()->value();
  for (const Array& used : {positions, values, base}) lazy::require_sound(used);
  if (lazy::size_of_shape("assignment", positions.capacity()) == 0) return;
  const ArrayLayout* layout = target.is_view() ? &target.view().layout : nullptr;
  const bool is_whole = layout == nullptr || (layout->offset == 0 && layout->is_contiguous());
  const Array in_base = is_whole ? positions : at_positions(positions_of(*layout, positions.place()), positions);
  if (!kind.op && lazy::eager::scatter(*target.base(), in_base, values)) return;
  const lazy::Operation::Access access = {.source_copies = kind.op ? 32U : 4U, .own_bindings = kind.op ? 5U : 2U};
  lazy::write_by_stage(std::array{&base}, {{"assignment", kind, {}, access}, {{in_base, values}}}, false);
}

std::shared_ptr<lazy::Base> make_base(Array value) {
  return std::allocate_shared<lazy::Base>(Recycling<lazy::Base>(), std::move(value));
}

}  // namespace

ArrayRef::ArrayRef(Array value) {
  const lazy::Node& node = *value.node();
  if (node.weak) value = Array::constant(node.number(), node.type);
  if (!value.node()->shared || value.node()->kind != lazy::Kind::View) {
    base_ = make_base(std::move(value));
    return;
  }
  // The base is all of the borrowed memory, so that a write lands at the strides that it was borrowed with.
  const auto [whole, layout] = lazy::strided_items(value);
  base_ = make_base(whole.node()->kind == lazy::Kind::View ? detach(whole) : whole);
  view_ = std::make_shared<BaseView>(BaseView{layout, value.dtype(), value.dtype()});
}

std::int64_t lazy::BaseView::position_of(std::span<const std::int64_t> coordinates) const {
  if (coordinates.size() != layout.shape.size()) {
    throw IndexError(concat(coordinates.size(), " indices for an array with ", layout.shape.size(), " axes"));
  }
  std::int64_t position = layout.offset;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    position += checked_coordinate(coordinates[axis], axis, layout.shape[axis]) * layout.strides[axis];
  }
  return position;
}

const BaseView& lazy::Base::make_whole() {
  const Array present = [&] {
    const auto lock = lock_graph();
    return value();
  }();
  ArrayLayout layout = ArrayLayout::row_major(present.shape());
  const auto lock = lock_graph();
  if (!has_whole_) whole_.emplace(std::move(layout), type, type);
  has_whole_ = true;
  return *whole_;
}

const BaseView& ArrayRef::view() const {
  // What a traced function does may depend on the shape alone.
  if (lazy::CallTrace::is_any_running()) {
    const auto lock = lazy::lock_graph();
    base_->value();
  }
  return view_ ? *view_ : base_->whole();
}

ArrayRef ArrayRef::with(BaseView view) const {
  return {base_, std::allocate_shared<BaseView>(Recycling<BaseView>(), std::move(view))};
}

Array ArrayRef::item_at(std::span<const std::int64_t> coordinates) const {
  const std::int64_t position = view().position_of(coordinates);
  if (has_items_of_base()) {
    const auto lock = lazy::lock_graph();
    if (const auto known = lazy::eager::item(*base_, position)) return Array::constant(*known, base_->type, place());
  }
  return detach(with_layout({.offset = position}).value());
}

Array ArrayRef::value() const {
  const auto lock = lazy::lock_graph();
  if (!view_) {
    base_->small_accesses = 0;
    return base_->value();
  }
  lazy::eager::note_access(*base_, view_->layout.size());
  if (view_->unit == base_->type && view_->type == base_->type) {
    Array items(lazy::make_view(base_->value().node(), {view_, &view_->layout}));
    if (view_->part) return part_of(items, *view_->part);
    return items;
  }
  const Array units = strided_view(lazy::reinterpreted(base_->value(), view_->unit), view_->layout_of_units());
  const Array items = with_shape(lazy::reinterpreted(units, view_->type), view_->layout.shape);
  return view_->part ? part_of(items, *view_->part) : items;
}

ItemType ArrayRef::dtype() const {
  if (!view_) return base_->type;
  return view_->part ? ItemType(view_->type.part) : view_->type;
}

std::size_t ArrayRef::ndim() const { return view_ ? view_->layout.shape.size() : base_->ndim; }
Place ArrayRef::place() const {
  const auto lock = lazy::lock_graph();
  return base_->value().place();
}

Shape ArrayRef::shape() const { return view_ ? view_->layout.shape : value().shape(); }
ArrayLayout ArrayRef::layout() const { return view().layout; }
std::int64_t ArrayRef::size() const { return view_ ? view_->layout.size() : value().size(); }
unsigned ArrayRef::unit_bytes() const { return (view_ ? view_->unit : base_->type).bytes(); }
bool ArrayRef::is_writable() const { return !view_ || view_->is_writable; }

std::int64_t ArrayRef::byte_offset() const {
  return view_ ? view_->layout.offset * unit_bytes() + std::int64_t{view_->part.value_or(0)} * dtype().bytes() : 0;
}

bool ArrayRef::is_contiguous() const {
  return !view_ || (view_->part ? view_->layout.size() <= 1 : view_->layout_of_units().is_contiguous());
}

bool ArrayRef::has_axes_in_order() const {
  if (!view_) return true;
  const ArrayLayout& own = view_->layout;
  std::int64_t previous = INT64_MAX;
  for (std::size_t axis = 0; axis < own.shape.size(); ++axis) {
    if (own.shape[axis] == 1 || own.strides[axis] == 0) continue;
    if (std::abs(own.strides[axis]) > std::exchange(previous, std::abs(own.strides[axis]))) return false;
  }
  return true;
}

void ArrayRef::require_writable(std::string_view caller) const {
  if (!is_writable()) throw ArgumentError(concat(caller, ": the destination is read-only; write to its copy()"));
}

bool ArrayRef::has_items_of_base() const {
  return !view_ || (view_->unit == base_->type && view_->type == base_->type && !view_->part);
}

bool ArrayRef::is_same_as(const ArrayRef& other) const {
  if (base_ != other.base_) return false;
  if (view_ == other.view_) return true;
  const BaseView& own = view();
  const BaseView& others = other.view();
  return own.layout == others.layout && own.unit == others.unit && own.type == others.type && own.part == others.part;
}

ArrayRef ArrayRef::with_layout(ArrayLayout layout) const {
  if (layout.shape.size() > Array::most_axes) {
    throw ArgumentError(concat("an array has at most ", Array::most_axes, " axes, not ", layout.shape.size()));
  }
  lazy::size_of_shape("array", layout.shape);
  BaseView next = view_ ? BaseView{{}, view_->unit, view_->type, view_->part, view_->is_writable}
                        : BaseView{{}, base_->type, base_->type};
  next.layout = std::move(layout);
  const std::int64_t units = base_->whole().layout.size() * (base_->type.bytes() / next.unit.bytes());
  lazy::require_fit("view", next.layout, units - (next.units_an_item() - 1));
  return with(std::move(next));
}

ArrayRef ArrayRef::read_only() const {
  BaseView next = view();
  next.is_writable = false;
  return with(std::move(next));
}

ArrayRef ArrayRef::part(unsigned which) const {
  if (!dtype().is_complex || which > 1)
    throw ArgumentError(concat("an item of ", dtype().name(), " has no part ", which));
  BaseView next = view();
  next.part = which;
  return with(std::move(next));
}

ArrayRef ArrayRef::viewed_as(ItemType type) const {
  const ItemType own = dtype();
  if (type == own) return *this;
  BaseView next = view();
  const unsigned unit = std::min({next.unit.bytes(), own.bytes(), type.bytes()});
  const std::int64_t scale = next.unit.bytes() / unit;
  if (scale > 1) next.unit = unit == type.bytes() ? type : ItemType(integer_type(unit, false));
  for (std::int64_t& stride : next.layout.strides) stride *= scale;
  next.layout.offset = next.layout.offset * scale + std::exchange(next.part, {}).value_or(0) * own.bytes() / unit;
  next.type = type;
  if (type.bytes() == own.bytes()) return with(std::move(next));

  ArrayLayout& layout = next.layout;
  const bool is_packed = !layout.shape.empty() && (layout.shape.back() == 1 || layout.size() == 0 ||
                                                   layout.strides.back() * unit == own.bytes());
  if (!is_packed || layout.shape.back() * own.bytes() % type.bytes() != 0) {
    throw ArgumentError(concat("view: to see ", own.name(), " as ", type.name(),
                               ", the last axis must be contiguous and ",
                               "hold a whole number of the new items; the shape is ", shape_text(layout.shape)));
  }
  layout.shape.back() = layout.shape.back() * own.bytes() / type.bytes();
  layout.strides.back() = type.bytes() / unit;
  return with(std::move(next));
}

void ArrayRef::assign(const Array& values) const {
  require_writable("assignment");
  if (values.dtype() != dtype()) {
    throw ArgumentError(concat("assign: values of ", values.dtype().name(), " for an array of ", dtype().name()));
  }
  const auto lock = lazy::lock_graph();
  Array& base = base_->value();
  if (!view_ && values.node()->count && values.node()->count == base.node()->count)
    return lazy::write_whole(base, values);
  const BaseView& own = view();
  if (values.size() != 1 && values.shape() != own.layout.shape) {
    throw ArgumentError(concat("assign: values of the shape ", shape_text(values.shape()), " for an array of ",
                               shape_text(own.layout.shape)));
  }
  if (!view_ && !values.is_weak() && values.shape() == own.layout.shape) return lazy::write_whole(base, values);
  lazy::eager::note_access(*base_, own.layout.size());
  if (has_items_of_base() && own.layout.is_nested()) return lazy::write_strided(base, own.layout, values);

  const Array spread = values.size() == 1 ? broadcast_to(with_shape(values, {}), own.layout.shape) : values;
  if (has_items_of_base()) return scatter(positions(own.layout.shape, base.place()), spread, true);
  if (own.part) {
    const ArrayRef whole_items = with({own.layout, own.unit, own.type});
    return whole_items.assign(with_part(whole_items.value(), *own.part, spread));
  }
  if (!own.layout_of_units().is_nested()) throw UnsupportedError("assignment: the items of this view overlap");
  Array units = lazy::reinterpreted(base, own.unit);
  lazy::write_strided(units, own.layout_of_units(), lazy::reinterpreted(spread, own.unit));
  if (!base.node()->shared) base = with_shape(lazy::reinterpreted(units, base_->type), base.shape());
}

void ArrayRef::scatter(const Array& positions, const Array& values, bool may_repeat) const {
  const std::int64_t most = lazy::size_of_shape("assignment", positions.capacity());
  if (may_repeat && most > 1LL << 32) {
    throw UnsupportedError(concat("assignment: at most 2^32 indices are supported, not ", most));
  }
  scatter_into(*this, positions, values, {.may_repeat = may_repeat && most > 1});
}

void ArrayRef::scatter(const Array& positions, const Array& values, const Monoid& op) const {
  scatter_into(*this, positions, values, {.op = op});
}

Device ArrayRef::materialize() const {
  const auto lock = lazy::lock_graph();
  Array& base = base_->value();
  base = Array(lazy::packed(base.node()));
  return native::device_of(base.buffer());
}

Tensor ArrayRef::share() const {
  const auto lock = lazy::lock_graph();
  const BaseView& own = view();
  lazy::require_sound(base_->value());
  const Buffer<> memory = lazy::make_shared_memory(base_->value());
  const ItemType type = dtype();
  const unsigned part_bytes = size_of(type.part);
  ArrayLayout layout = own.layout;
  bool is_aligned = true;
  const auto in_parts = [&](std::int64_t& units) {
    is_aligned &= units * own.unit.bytes() % part_bytes == 0;
    units = units * own.unit.bytes() / part_bytes;
  };
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    // No item depends on such a stride, and some libraries refuse a negative one.
    if (layout.shape[axis] <= 1) layout.strides[axis] = std::abs(layout.strides[axis]);
    in_parts(layout.strides[axis]);
  }
  in_parts(layout.offset);
  if (!is_aligned) throw ArgumentError(concat("these items of ", type.name(), " are not aligned; share their copy()"));
  layout.offset = layout.size() == 0 ? 0 : layout.offset + own.part.value_or(0);
  if (type.is_complex) layout.append(2, 1);
  const Buffer<> bytes = memory.reinterpret(DType::U8);
  return {bytes.slice(0, bytes.size() / part_bytes * part_bytes).reinterpret(type.part),
          Tensor::Shape(layout.shape.begin(), layout.shape.end()), layout.strides,
          static_cast<std::uint64_t>(layout.offset)};
}

}  // namespace treadle
