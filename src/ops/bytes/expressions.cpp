// The functions that are plain array expressions, and so fuse.
#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/operators.hpp"
#include "treadle/ops/primitives.hpp"

namespace treadle::bytes {

Array byte_swap(const Array& data, std::int64_t width) {
  require_bytes("byte_swap", data);
  if (width < 1 || data.size() % width != 0) {
    throw ArgumentError(concat("byte_swap: ", data.size(), " bytes do not divide into groups of ", width));
  }
  if (data.size() == 0) return data;
  return with_shape(strided_view(data, {data.size() / width, width}, {width, -1}, width - 1), {data.size()});
}

Array compare(const Array& a, const Array& b) {
  require_bytes("compare", a);
  require_bytes("compare", b);
  static const Formula difference("difference", [](const Value<>& x, const Value<>& y, const Value<>& at) {
    return select(x != y, cast<std::uint64_t>(at), ~std::uint64_t{0});
  });
  static const Formula earlier(
      "earlier", [](const Value<>& found, const Value<>& end) { return cast<std::int64_t>(minimum(found, end)); });
  const std::int64_t shared = std::min(a.size(), b.size());
  const Array front = strided_view(a, {shared}, {1});
  const Array found =
      primitives::reduce(difference(front, strided_view(b, {shared}, {1}), positions_like(front)), "min");
  const auto end = static_cast<std::uint64_t>(a.size() == b.size() ? -1 : shared);
  return earlier(found, Array::constant({end, {}}, uint64));
}

Array count(const Array& data, std::uint8_t value, const Offsets& offsets) {
  require_bytes("count", data);
  static const Formula match("match", [](const Value<>& x, const Value<>& y) { return cast<std::int64_t>(x == y); });
  const Array matches = match(data, Array::constant({value, {}}, uint8));
  return offsets ? primitives::segmented_reduce(matches, *offsets) : primitives::reduce(matches);
}

}  // namespace treadle::bytes
