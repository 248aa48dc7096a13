#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/strided.hpp"
#include "primitives/movement/join.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

/// A fused join reads every piece for each item, so more than these are copied instead.
constexpr std::size_t most_fused_pieces = 4;

// In both forms the pieces are not empty, and are matrices of `rows` rows that stand side by side.

Array join_fused(const std::vector<Array>& pieces, std::int64_t rows, std::int64_t width, const Place& place) {
  static const Formula shift("concatenate", [](const Value<>& position, const Value<>& by) { return position - by; });
  static const Formula choose("concatenate", [](const Tuple& values) {
    const std::size_t parts = values.size() / 2 - 1;
    return select(values[0] < values[1], sublist(values, 2, parts), sublist(values, 2 + parts));
  });
  const Array column = coordinates({rows, width}, 1, place);
  Array result;
  std::int64_t start = 0;
  for (const Array& piece : pieces) {
    const Array position = positions_of({{rows, width}, {piece.size() / rows, 1}}, place);
    const Array edge = index_constant(start);
    result = start == 0 ? at_positions(piece, position)
                        : choose(column, edge, result, at_positions(piece, shift(position, edge)));
    start += piece.size() / rows;
  }
  return result;
}

Array join_copied(const std::vector<Array>& pieces, std::int64_t rows, std::int64_t width) {
  const auto work = [rows](Stream& stream, const StageData& data) {
    primitives::join(stream, data.sources, rows, data.outputs[0]);
  };
  return run_stage({.name = "concatenate",
                    .sources = map_list(pieces, [](const Array& piece) { return std::vector<Array>{piece}; }),
                    .outputs = {{{rows, width}, pieces[0].dtype()}},
                    .work = work,
                    .source_copies = 4,
                    .own_bindings = 1,
                    .is_bounded = true})[0];
}

Array join_along(std::string_view caller, const std::vector<Array>& arrays, std::int64_t axis) {
  const ItemType type = promoted(caller, arrays);
  const Place place = common_place(caller, arrays);
  if (arrays[0].ndim() == 0) throw ArgumentError(concat(caller, ": arrays with no axes cannot be joined"));
  const std::size_t along = resolve_axis(caller, axis, arrays[0].ndim());
  Shape shape = arrays[0].shape();
  shape[along] = 0;
  std::vector<Array> pieces;
  for (const Array& x : arrays) {
    Shape sides = x.shape();
    if (sides.size() == shape.size()) sides[along] = shape[along];
    if (sides != shape) {
      throw ArgumentError(concat(caller, ": shapes ", shape_text(arrays[0].shape()), " and ", shape_text(x.shape()),
                                 " differ other than along axis ", along));
    }
    shape[along] += x.shape()[along];
    if (x.size() != 0) pieces.push_back(converted(caller, x, type));
  }
  if (pieces.empty()) return zeros(shape, type, place);
  const std::int64_t rows = lazy::size_of_shape(caller, sublist(shape, 0, along));
  const std::int64_t width = lazy::size_of_shape(caller, shape) / rows;
  if (pieces[0].place() != place) pieces[0] = pieces[0].to_device(place);
  if (pieces.size() == 1) return detach(pieces[0]);
  return with_shape(
      pieces.size() <= most_fused_pieces ? join_fused(pieces, rows, width, place) : join_copied(pieces, rows, width),
      shape);
}

}  // namespace
}  // namespace ops

Array concatenate(const std::vector<Array>& arrays, OptionalAxis axis) {
  if (axis) return ops::join_along("concatenate", arrays, *axis);
  // The type is chosen first, since a number that is flattened is no longer weak.
  const ItemType type = ops::promoted("concatenate", arrays);
  const auto flattened = [&](const Array& x) { return ravel(ops::converted("concatenate", x, type)); };
  return ops::join_along("concatenate", map_list(arrays, flattened), 0);
}

Array stack(const std::vector<Array>& arrays, std::int64_t axis) {
  const auto layers = map_list(arrays, [&](const Array& x) {
    if (x.shape() != arrays[0].shape()) {
      throw ArgumentError(
          concat("stack: shapes ", shape_text(arrays[0].shape()), " and ", shape_text(x.shape()), " differ"));
    }
    return expand_dims(x, resolve_axis("stack", axis, x.ndim() + 1));
  });
  return ops::join_along("stack", layers, axis);
}

Array hstack(const std::vector<Array>& arrays) {
  const auto pieces = map_list(arrays, [](const Array& x) { return ops::with_ndim(x, 1); });
  return ops::join_along("hstack", pieces, !arrays.empty() && arrays[0].ndim() > 1 ? 1 : 0);
}

Array vstack(const std::vector<Array>& arrays) {
  return ops::join_along("vstack", map_list(arrays, [](const Array& x) { return ops::with_ndim(x, 2); }), 0);
}

}  // namespace treadle
