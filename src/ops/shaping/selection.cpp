#include "ops/shaping/selection.hpp"

#include "array/eager/eager.hpp"
#include "array/record/shape_size.hpp"
#include "base/call_site.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/failure.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::ops {
namespace {

using Entry = Subscript::Kind;

/// How far an index is from the end at which it starts: 0 for both 0 and -1. It is a u32 or a u64.
Value<> depth_of(const Value<>& index) {
  const Value<> depth = is_signed(index.type()) ? select(index < 0, ~index, index) : index;
  return cast(depth, size_of(index.type()) == 8 ? DType::U64 : DType::U32);
}

Value<bool> is_below(const Value<>& depth, const Value<>& side) {
  return depth.type() == DType::U32 ? depth < side : depth < cast(side, DType::U64);
}

Value<> from_either_end(const Value<>& index, const Value<>& depth, const Value<>& side) {
  return select(index < 0, side - 1 - cast<UIndex>(depth), cast<UIndex>(depth));
}

[[noreturn]] void refuse_index(auto index, std::int64_t side) {
  throw IndexError(concat("index ", index, " is out of bounds for an axis of size ", side));
}

void require_within(const IntegerRange& range, std::int64_t side) {
  if (range.least < -side) refuse_index(range.least, side);
  if (range.most >= side) refuse_index(range.most, side);
}

void require_within(const Array& indices, std::int64_t side) {
  const Array outside = indices < -side || indices >= side;
  if (!any(outside).item<bool>()) return;
  const Array first = where_true(indices, outside)[0];
  if (first.dtype() == uint64) refuse_index(first.item<std::uint64_t>(), side);
  refuse_index(astype(first, int64).item<std::int64_t>(), side);
}

/// The user's line, for a failure that is reported later. It is a kernel's argument, so lines share their kernels.
Array call_site_constant() {
  const std::string site = current_call_site();
  return Array::constant({call_site_number(site.empty() ? site : ", at " + site), {}}, uint32);
}

bool is_mask(const Subscript& subscript) { return subscript.kind == Entry::Array && subscript.array.dtype() == bool_; }

std::size_t axes_taken(const Subscript& subscript) {
  if (is_mask(subscript)) return subscript.array.ndim();
  return subscript.kind == Entry::NewAxis || subscript.kind == Entry::Ellipsis ? 0 : 1;
}

/// Walks an array's axes beside the subscripts.
class Selector {
 public:
  Selector(const ArrayLayout& all, std::span<const Subscript> subscripts, Bounds bounds)
      : all_(all), bounds_(bounds), kept_{.offset = all.offset} {
    const std::size_t ndim = all.shape.size();
    std::size_t taken = 0;
    for (const Subscript& subscript : subscripts) taken += axes_taken(subscript);
    if (taken > ndim) {
      throw IndexError(concat("too many indices: the array has ", ndim, " axes, but ", taken, " were indexed"));
    }
    if (std::ranges::count(subscripts, Entry::Ellipsis, &Subscript::kind) > 1)
      throw IndexError("an index can only have a single ellipsis");
    const auto kept_axes = ndim - std::ranges::count(subscripts, Entry::Integer, &Subscript::kind);
    kept_.shape.reserve(kept_axes);
    kept_.strides.reserve(kept_axes);
    for (const Subscript& subscript : subscripts) apply(subscript, ndim - taken);
    keep_axes(ndim - axis_);
  }

  /// Of the axes that no array indexes.
  ArrayLayout take_layout() { return std::move(kept_); }

  Selection positions(const Place& place) const {
    // One array that indexes the only axis is the positions, and so keeps its count.
    if (picks_.size() == 1 && kept_.shape.empty() && kept_.offset == 0 && picks_[0].stride == 1) {
      return {picks_[0].indices, may_repeat_};
    }
    const Shape common = picked_shape();
    // As in NumPy, the arrays' axes take their place if they are neighbours, and otherwise come first.
    const std::size_t before = runs_of_picks_ == 1 ? picks_at_ : 0;
    ArrayLayout base = kept_;
    base.shape.insert(base.shape.begin() + static_cast<std::ptrdiff_t>(before), common.begin(), common.end());
    base.strides.insert(base.strides.begin() + static_cast<std::ptrdiff_t>(before), common.size(), 0);
    Array positions = positions_of(base, place);
    for (const Pick& pick : picks_) {
      const Shape aligned = joined(pick.indices.shape(), Shape(kept_.shape.size() - before, 1));
      positions = advanced(positions, with_shape(pick.indices, aligned), pick.stride);
    }
    return {positions, may_repeat_};
  }

 private:
  struct Pick {
    Array indices;
    std::int64_t stride;
  };

  void apply(const Subscript& subscript, std::size_t untaken) {
    const bool picks = subscript.kind == Entry::Integer || subscript.kind == Entry::Array;
    if (picks && !is_picking_) {
      ++runs_of_picks_;
      picks_at_ = kept_.shape.size();
    }
    is_picking_ = picks;
    switch (subscript.kind) {
      case Entry::Integer: return pick_one(subscript.index);
      case Entry::NewAxis: return kept_.append(1, 0);
      case Entry::Ellipsis: return keep_axes(untaken);
      case Entry::Array: return is_mask(subscript) ? pick_by_mask(subscript.array) : pick_many(subscript.array);
      case Entry::Slice: keep_axes(1); return kept_.cut(kept_.shape.size() - 1, subscript.slice);
    }
  }

  void keep_axes(std::size_t count) {
    for (; count > 0; --count, ++axis_) kept_.append(all_.shape[axis_], all_.strides[axis_]);
  }

  void pick_one(std::int64_t index) {
    kept_.offset += lazy::checked_coordinate(index, axis_, all_.shape[axis_]) * all_.strides[axis_];
    ++axis_;
  }

  void pick_many(const Array& indices) {
    picks_.push_back({indices_within(indices, all_.shape[axis_], bounds_), all_.strides[axis_]});
    may_repeat_ |= indices.ndim() != 0;
    ++axis_;
  }

  // The axes under a mask are consecutive, so a position in the mask is one index into them all.
  void pick_by_mask(const Array& mask) {
    for (const std::int64_t side : mask.shape()) {
      if (side != all_.shape[axis_] && side != 0) {
        throw IndexError(concat("boolean index did not match the array along axis ", axis_, ": its size is ",
                                all_.shape[axis_], " but the mask's is ", side));
      }
      ++axis_;
    }
    const Array flags = with_ndim(mask, 1);
    picks_.push_back({where_true(positions_like(flags), flags), mask.ndim() == 0 ? 0 : all_.strides[axis_ - 1]});
  }

  Shape picked_shape() const {
    try {
      return broadcast_shapes(map_list(picks_, [](const Pick& pick) { return pick.indices.shape(); }));
    } catch (const ArgumentError&) {
      const auto shapes = map_list(picks_, [](const Pick& pick) { return shape_text(pick.indices.shape()); });
      throw IndexError(concat("index arrays of the shapes ", join(shapes), " cannot be broadcast together"));
    }
  }

  const ArrayLayout& all_;
  Bounds bounds_;
  std::size_t axis_ = 0;
  ArrayLayout kept_;
  std::vector<Pick> picks_;
  bool may_repeat_ = false;
  bool is_picking_ = false;
  unsigned runs_of_picks_ = 0;
  std::size_t picks_at_ = 0;
};

}  // namespace

Bounds bounds_named(std::string_view caller, std::string_view mode, Bounds raising) {
  if (mode == "raise") return raising;
  if (mode == "wrap") return Bounds::Wrap;
  if (mode == "clip") return Bounds::Clip;
  throw ArgumentError(concat(caller, ": the mode is 'raise', 'wrap' or 'clip', not '", mode, "'"));
}

Array indices_within(const Array& indices, std::int64_t side, Bounds bounds) {
  using Number = const Value<>&;
  static const Formula checked("index", [](Number index, Number end, Number site) {
    const DType wide = is_signed(index.type()) ? DType::I64 : DType::U64;
    lang::check_with_values(is_below(depth_of(index), end),
                            concat("index out of bounds: {", name_of(wide), "} on an axis of size {u64}{site}"),
                            {cast(index, wide), cast(end, DType::U64), site});
    return from_either_end(index, depth_of(index), end);
  });
  static const Formula trusted("index",
                               [](Number index, Number end) { return from_either_end(index, depth_of(index), end); });
  static const Formula wrapped("index", [](Number index, Number end) {
    const Value<> depth = depth_of(index);
    return from_either_end(index, depth.type() == DType::U32 ? depth % end : depth % cast(end, DType::U64), end);
  });
  static const Formula clipped("index", [](Number index, Number end) {
    return select(index < 0, 0, select(is_below(depth_of(index), end), cast<UIndex>(index), end - 1));
  });
  if (!is_integer(indices.dtype().part)) {
    throw IndexError(concat("index arrays hold integers or bools, not ", indices.dtype().name()));
  }
  if (side == 0 && indices.size() != 0) throw IndexError("index out of bounds for an axis of size 0");
  const Array end = index_constant(side);
  if (bounds == Bounds::Wrap || bounds == Bounds::Clip)
    return (bounds == Bounds::Wrap ? wrapped : clipped)(indices, end);
  const std::optional<IntegerRange> outer = lazy::eager::bounds_in_loop(*indices.node());
  if (outer && outer->least >= -side && outer->most < side) return trusted(indices, end);
  if (const std::optional<IntegerRange> range = indices.known_range()) {
    if (indices.size() != 0) require_within(*range, side);
  } else if (bounds == Bounds::Require) {
    require_within(indices, side);
  } else {
    return checked(indices, end, call_site_constant());
  }
  return trusted(indices, end);
}

bool is_basic(const std::vector<Subscript>& subscripts) {
  return std::ranges::count(subscripts, Entry::Array, &Subscript::kind) == 0;
}

ArrayLayout select_layout(const ArrayLayout& all, std::span<const Subscript> subscripts) {
  return Selector(all, subscripts, Bounds::Check).take_layout();
}

Array positions_along(std::string_view caller, const Array& x, const Array& indices, OptionalAxis axis, Bounds bounds) {
  ArrayLayout others = ArrayLayout::row_major(axis ? x.shape() : Shape{x.size()});
  if (indices.ndim() != others.shape.size()) {
    throw ArgumentError(
        concat(caller, ": the indices have ", indices.ndim(), " axes and the array ", others.shape.size()));
  }
  const std::size_t along = resolve_axis(caller, axis.value_or(0), indices.ndim());
  const std::int64_t side = std::exchange(others.shape[along], 1);
  if (indices.ndim() == 1) return indices_within(indices, side, bounds);
  const bool is_empty = std::ranges::count(broadcast_together(caller, others.shape, indices.shape()), 0) != 0;
  const Array within = indices_within(indices, side, is_empty ? Bounds::Clip : bounds);
  return advanced(positions_of(others, x.place()), within, others.strides[along]);
}

Selection select_positions(const Array& x, const std::vector<Subscript>& subscripts, Bounds bounds) {
  return Selector(ArrayLayout::row_major(x.shape()), subscripts, bounds).positions(x.place());
}

bool share_count(const Array& a, const Array& b) {
  return a.is_counted() && b.is_counted() && item_count(a).node() == item_count(b).node();
}

bool is_full_mask(const Array& x, const std::vector<Subscript>& subscripts) {
  if (subscripts.size() != 1 || !is_mask(subscripts[0]) || x.ndim() == 0) return false;
  return share_count(x, subscripts[0].array) || x.shape() == subscripts[0].array.shape();
}

}  // namespace treadle::ops
