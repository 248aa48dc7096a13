#include <cmath>

#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/math/support.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"

namespace treadle {
namespace linalg {
namespace {

using Triple = std::vector<Item>;

/// The parts of all three components, with each product rounded before the difference, as NumPy's is.
Tuple cross_product(const Triple& x, const Triple& y) {
  const auto product = [](const Item& a, const Item& b) -> Item {
    return a.size() == 1 ? Item{a[0] * b[0]} : Item{a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
  };
  Tuple parts;
  for (unsigned k = 0; k < 3; ++k) {
    const Item first = product(x[(k + 1) % 3], y[(k + 2) % 3]);
    const Item second = product(x[(k + 2) % 3], y[(k + 1) % 3]);
    for (std::size_t part = 0; part < first.size(); ++part) parts.push_back(first[part] - second[part]);
  }
  return parts;
}

/// A difference may be in range although its products are not.
Tuple cross_product_in_range(const Triple& x, const Triple& y) {
  Tuple plain = cross_product(x, y);
  const DType type = plain[0].type();
  if (!is_float(type)) return plain;
  TupleVar parts(plain);
  lang::rarely(!isfinite(horizontal_sum(Vector<>(plain))), [&] {
    // A little over half of the greatest exponent.
    const double factor = std::ldexp(1.0, type == DType::F32 ? 66 : 514);
    const auto scaled_down = [&](const Triple& own) {
      return map_list(own, [&](const Item& item) { return item_times(item, cast(1 / factor, type)); });
    };
    const Tuple scaled = cross_product(scaled_down(x), scaled_down(y));
    parts.set(make_list(plain.size(), [&](unsigned k) {
      return select(isfinite(plain[k]) || !isfinite(scaled[k]), plain[k], scaled[k] * factor * factor);
    }));
  });
  return parts.get();
}

/// A thread takes a whole vector, so that each item is read once. The source has the parts of both operands.
void cross_rows(Stream& stream, const StageData& data) {
  const Function& reader = data.sources[0].reader();
  const std::size_t parts = reader.result_types().size() / 2;
  const Buffer<>& result = data.outputs[0];
  KernelCall call("cross");
  launch_items(
      stream, call.with(reader, result), result.size() / parts / 3,
      [&](const Position& row) {
        const std::vector<Tuple> items = make_list(3, [&](unsigned k) { return reader({3 * row + k}); });
        const auto operand = [&](std::size_t k) {
          return map_list(items, [&](const Tuple& both) { return sublist(both, k * parts, parts); });
        };
        const Tuple product = cross_product_in_range(operand(0), operand(1));
        for (unsigned k = 0; k < product.size(); ++k)
          result.view().unchecked().store(row * product.size() + k, product[k]);
      },
      4096);
}

}  // namespace
}  // namespace linalg

Array cross(const Array& a, const Array& b, std::int64_t axis) {
  const ItemType type = result_type(a, b);
  if (type == bool_) throw TypeError("cross: takes numbers, not bools");
  const auto vectors = [&](const Array& x) {
    if (x.shape()[resolve_axis("cross", axis, x.ndim())] != 3)
      throw ArgumentError(
          concat("cross: takes vectors of 3, not axis ", axis, " of the shape ", shape_text(x.shape())));
    return astype(moveaxis(x, axis, -1), ops::working_type(type));
  };
  const std::vector<Array> operands = broadcast_arrays({vectors(a), vectors(b)});
  const Array product = run_stage({.name = "cross",
                                   .sources = {operands},
                                   .outputs = {{operands[0].shape(), operands[0].dtype()}},
                                   .work = linalg::cross_rows,
                                   .source_copies = 3,
                                   .own_bindings = 0,
                                   .is_bounded = true})[0];
  return moveaxis(astype(product, type), -1, axis);
}

}  // namespace treadle
