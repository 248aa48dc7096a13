#include "ops/image/groups.hpp"

#include "ops/elementwise/kinds.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/ordering/sorted.hpp"
#include "primitives/common/function_key.hpp"
#include "primitives/ranks/keys.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/primitives.hpp"
#include "treadle/primitives/gather.hpp"
#include "treadle/primitives/histogram.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::ndimage {
namespace {

Array places_among(const Array& index, const Array& labels) {
  const ItemType type = result_type(index, labels);
  if (type.is_complex) throw TypeError("labels must be real");
  return reshape(ops::first_matches(astype(ravel(index), type), astype(ravel(labels), type)), labels.shape());
}

/// Atomics need at least 32 bits.
Array ordered_keys(const Array& values) {
  static const Formula key("key", [](const Value<>& item) {
    return cast(primitives::key_of_item(item), size_of(item.type()) == 8 ? DType::U64 : DType::U32);
  });
  return key(values);
}

}  // namespace

Groups::Groups(const Array& numbers, std::int64_t count, Array firsts)
    : count_(std::max<std::int64_t>(count, 1)), numbers_(astype(numbers, int32)), firsts_(std::move(firsts)) {
  if (count >> 31 != 0) throw UnsupportedError("under 2^31 labels can be measured at once");
  sizes_ = primitives::histogram(ravel(numbers_), count_);
  counts_ = astype(sizes_, numbers.place().default_float());
}

Groups::Groups(const Array& labels, const Array& index)
    : Groups(places_among(index, labels), index.size(), places_among(index, index)) {}

Groups Groups::numbered_from_one(const Array& labels, std::int64_t count) {
  return {where(labels > 0 && labels <= count, astype(labels, int32) - 1, -1), count,
          arange(0, count, 1, int64, labels.place())};
}

Array Groups::listed(const Array& results) const { return at_positions(results, firsts_); }

Array Groups::of_each_item(const Array& results) const { return at_positions(results, maximum(numbers_, 0)); }

Array Groups::sums(const Array& values) const {
  const ItemType type = counts_.dtype();
  const auto work = [count = count_](Stream& stream, const StageData& data) {
    weighted_histogram(stream, data.sources[0], data.sources[1], Bins::integers(count), data.outputs[0]);
  };
  return run_stage({.name = "sum_labels",
                    .sources = {{numbers_}, {astype(values, type)}},
                    .outputs = {{{count_}, type}},
                    .work = work,
                    .passes = 4})[0];
}

Array Groups::extreme_keys(const Array& numbers, const Array& keys, bool least) const {
  const auto work = [least](Stream& stream, const StageData& data) {
    const Buffer<>& extremes = data.outputs[0];
    const Function& read = data.sources[0].reader();
    fill(stream, extremes, least ? Scalar::highest(extremes.type()) : Scalar(0));
    const Function grouped =
        primitives::FunctionKey("in_a_group").with(read).trace({DType::UIndex}, [&](const Value<>& index) {
          const Value<> number = read({index})[0];
          return Tuple{number, number >= 0};
        });
    scatter(stream, data.sources[1], {data.sources[0].count(), grouped, true}, extremes,
            least ? Monoid::minimum() : Monoid::maximum());
  };
  return run_stage({.name = "extremes",
                    .sources = {{numbers}, {keys}},
                    .outputs = {{{count_}, keys.dtype()}},
                    .work = work,
                    .passes = 4})[0];
}

Array Groups::extremes(const Array& values, bool least) const {
  // The second operand only gives the type.
  static const Formula item(
      "item", [](const Value<>& key, const Value<>& like) { return primitives::item_of_key(key, like.type()); });
  const Array zero = astype(0, values.dtype());
  return where(sizes_ > 0, item(extreme_keys(numbers_, ordered_keys(values), least), zero), zero);
}

Array Groups::extreme_positions(const Array& values, bool least) const {
  // Both zeros are one value here.
  const Array keys = ordered_keys(ops::is_inexact(values.dtype()) ? where(values == 0, 0, values) : values);
  const Array winners = where(keys == of_each_item(extreme_keys(numbers_, keys, least)), numbers_, -1);
  const Array own = astype(positions(values.shape(), values.place()), values.size() >> 32 == 0 ? uint32 : uint64);
  return where(sizes_ > 0, astype(extreme_keys(winners, own, true), int64), 0);
}

Array Groups::medians(const Array& values) const {
  const Array is_member = numbers_ >= 0;
  const std::vector<Array> by_value =
      ops::sorted_together({where_true(values, is_member), where_true(numbers_, is_member)});
  const ItemType type = ops::averaged_type(values);
  const Array sorted = astype(ops::sorted_together({by_value[1], by_value[0]})[1], ops::working_type(type));
  const Array starts = cumsum(sizes_) - sizes_;
  const Array middle = ops::midpoint(at_positions(sorted, starts + (maximum(sizes_ - 1, 0) >> 1)),
                                     at_positions(sorted, starts + (sizes_ >> 1)));
  return astype(where(sizes_ > 0, middle, ops::not_a_number), type);
}

}  // namespace treadle::ndimage
