#include "treadle/ops/creation.hpp"

#include <cmath>

#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "lang/math/shortcuts.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

Array moved_to(std::string_view caller, const Array& value, ItemType type, const Place& place) {
  const Array typed = as_item_of(caller, value, type);
  if (const auto number = typed.known_number(); number && typed.ndim() == 0 && place.device()) {
    return Array::constant(*number, type, place);
  }
  return place.device() && typed.place() != place ? typed.to_device(place) : typed;
}

Array filled(std::string_view caller, const Shape& shape, const Array& value, ItemType type, const Place& place) {
  lazy::size_of_shape(caller, shape);
  return broadcast_to(moved_to(caller, value, type, place), shape);
}

std::int64_t range_length(Scalar start, Scalar stop, Scalar step, bool is_whole) {
  if (step.as_double() == 0) throw ArgumentError("arange: the step cannot be zero");
  double length = 0;
  if (is_whole) {
    const WideInteger by = widened(step);
    const WideInteger steps = (widened(stop) - widened(start) + by - (by < 0 ? -1 : 1)) / by;
    length = static_cast<double>(steps);
  } else {
    const double distance = stop.as_double() - start.as_double();
    const double steps = std::isinf(distance) ? (stop.as_double() / 2 - start.as_double() / 2) / step.as_double() * 2
                                              : distance / step.as_double();
    // A step too long for the quotient to show still leaves the start.
    length = steps == 0 && distance != 0 && !std::signbit(steps) ? 1 : std::ceil(steps);
  }
  if (std::isnan(length) || length > static_cast<double>(Array::most_items)) {
    throw ArgumentError(
        concat("arange: from ", start.text(), " to ", stop.text(), " by ", step.text(), " is too long"));
  }
  return static_cast<std::int64_t>(std::max(length, 0.0));
}

}  // namespace
}  // namespace ops

Array full(const Shape& shape, const Array& value, OptionalType type, const Place& place) {
  ItemType own = value.dtype();
  if (value.is_weak() && ops::is_inexact(own)) own.part = place.default_float().part;
  return ops::filled("full", shape, value, type.value_or(own), place);
}

Array zeros(const Shape& shape, OptionalType type, const Place& place) {
  return ops::filled("zeros", shape, false, type.value_or(place.default_float()), place);
}

Array ones(const Shape& shape, OptionalType type, const Place& place) {
  return ops::filled("ones", shape, true, type.value_or(place.default_float()), place);
}

Array full_like(const Array& x, const Array& value, OptionalType type) {
  static const Formula second("full_like", [](const Tuple& values) { return sublist(values, 1); });
  const ItemType wanted = type.value_or(x.dtype());
  if (x.is_counted() && value.ndim() == 0)
    return second(positions_like(x), ops::as_item_of("full_like", value, wanted));
  return ops::filled("full_like", x.shape(), value, wanted, x.place());
}

Array eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, OptionalType type,
          const Place& place) {
  lazy::size_of_shape("eye", {rows, columns.value_or(rows)});
  return astype(ops::height_above_diagonal(rows, columns.value_or(rows), k, place) == 0,
                type.value_or(place.default_float()));
}

Array tri(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, OptionalType type,
          const Place& place) {
  lazy::size_of_shape("tri", {rows, columns.value_or(rows)});
  return astype(ops::height_above_diagonal(rows, columns.value_or(rows), k, place) <= 0,
                type.value_or(place.default_float()));
}

Array arange(Scalar start, Scalar stop, Scalar step, OptionalType type, const Place& place) {
  static const Formula ramp("arange", [](const Value<>& position, const Value<>& first, const Value<>& by) {
    return first + cast(position, by.type()) * by;
  });
  const bool is_whole = !is_float(start.type) && !is_float(stop.type) && !is_float(step.type);
  const ItemType wanted = type.value_or(is_whole ? int64 : place.default_float());
  const std::int64_t length = ops::range_length(start, stop, step, is_whole);
  if (wanted == bool_ && length > 2)
    throw TypeError(concat("arange: a range of bool has at most 2 items, not ", length));
  const DType part = wanted == bool_ ? DType::U8 : ops::working_part(wanted.part);
  if (is_integer(wanted.part) && length > 0) ops::check_fits("arange", start, wanted);
  const auto items_from = [&](Scalar first, Scalar by) {
    return ramp(positions({length}, place), ops::number_as(first, part), ops::number_as(by, part));
  };
  if (is_whole && !is_float(part)) return astype(items_from(start, step), wanted);

  // As in NumPy, the step is the distance between the first two items once they have the array's type.
  const auto rounded = [&](double number) { return ir::convert(number, wanted.part).as_double(); };
  const double first = rounded(start.as_double());
  const double second = length > 1 ? start.as_double() + step.as_double() : first;
  if (is_integer(wanted.part) && length > 1) ops::check_fits("arange", second, wanted);
  const double by = rounded(second) - first;
  if (!is_float(part)) return astype(items_from(first, ir::convert(by, DType::I64)), wanted);
  // The last item may be farther from the first than the largest float.
  const bool overflows = std::isinf(ir::convert(by * static_cast<double>(length), part).as_double());
  return astype(overflows ? items_from(first / 2, rounded(second) / 2 - first / 2) * 2 : items_from(first, by), wanted);
}

Array linspace(const Array& start, const Array& stop, std::int64_t count, bool endpoint, OptionalType type,
               const Place& place) {
  if (count < 0) throw ArgumentError(concat("linspace: the number of samples, ", count, ", must not be negative"));
  const std::array<Array, 4> operands = {start, stop, 1.0, Array::constant({false, false}, bool_, place)};
  const ItemType exact = ops::promoted("linspace", operands);
  const ItemType working = ops::working_type(exact);
  const Array first = astype(start, working);
  const Array last = astype(stop, working);
  const Array index = positions(joined({count}, Shape(std::max(start.ndim(), stop.ndim()), 1)), place);
  static const Formula sample("linspace", [](const Tuple& values) {
    const std::size_t parts = values.size() / 2 - 1;
    return make_list(parts, [&](unsigned k) {
      const ops::Span span(values[2 + k], values[2 + parts + k]);
      const Value<> step = lang::shared_quotient(span.length(), values[1]);
      return span.unscaled(cast(values[0], step.type()) * step + span.start());
    });
  });
  const std::int64_t steps = std::max<std::int64_t>(endpoint ? count - 1 : count, 1);
  Array samples = sample(std::array{index, ops::number_as(steps, working.part), first, last});
  if (endpoint && count > 1) samples = where(astype(index, uint64) == count - 1, last, samples);
  const ItemType wanted = type.value_or(exact);
  return astype(is_integer(wanted.part) ? floor(samples) : samples, wanted);
}

std::vector<Array> meshgrid(const std::vector<Array>& arrays, std::string_view indexing, bool sparse) {
  if (indexing != "xy" && indexing != "ij") {
    throw ArgumentError(concat("meshgrid: indexing is 'xy' or 'ij', not '", indexing, "'"));
  }
  const std::vector<Array> lines = make_list(arrays.size(), [&](unsigned k) {
    Shape shape(arrays.size(), 1);
    shape[indexing == "xy" && k < 2 && arrays.size() > 1 ? 1 - k : k] = arrays[k].size();
    return with_shape(arrays[k], shape);
  });
  return sparse ? lines : broadcast_arrays(lines);
}

}  // namespace treadle
