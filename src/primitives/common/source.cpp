#include "treadle/primitives/source.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

Source::Source(Count count, Function reader, bool filtered)
    : count_(std::move(count)), reader_(std::move(reader)), filtered_(filtered) {
  if (types().empty()) throw ArgumentError("a source's function must return at least one value");
  for (const CaptureUse& use : reader_.capture_uses()) {
    if (use.written)
      throw ArgumentError("a source's function must not write to a buffer: it may run twice for an item");
  }
}

Source Source::zip(const std::vector<Buffer<>>& columns) {
  if (columns.empty()) throw ArgumentError("zip: no buffers");
  for (const Buffer<>& column : columns) {
    if (!column.range().allocation) throw ArgumentError("a source's Buffer is used before it was allocated");
    if (column.size() != columns[0].size()) {
      throw ArgumentError(concat("zip: buffers of ", columns[0].size(), " and ", column.size(), " items"));
    }
  }
  const auto load = [&](const Value<>& index) {
    return map_list(columns, [&](const Buffer<>& column) { return column.view().unchecked()[index]; });
  };
  auto [key, captures] = primitives::key_of("zip", columns);
  return {columns[0].size(), Function::cached(key, std::move(captures), {DType::UIndex}, load), false};
}

Source Source::generate(const Count& count, const Callable& item) {
  const auto at_position = [&](const Value<Index>& index) { return item.call()({index}); };
  return {count, Function({DType::UIndex}, {at_position, item.where()}), false};
}

Source Source::map(const Callable& function) const {
  const auto mapped = [&](const Value<>& index) {
    const Tuple item = reader_({index});
    const std::size_t values = types().size();
    return joined(function.call()(sublist(item, 0, values)), sublist(item, values));
  };
  return {count_, Function({DType::UIndex}, {mapped, function.where()}), filtered_};
}

Source Source::with_index(DType type) const {
  const auto numbered = [&](const Value<>& index) {
    Tuple item = reader_({index});
    item.insert(item.end() - (filtered_ ? 1 : 0), type == DType::Index ? Value<Index>(index) : cast(index, type));
    return item;
  };
  return {count_, Function({DType::UIndex}, numbered), filtered_};
}

Source Source::filter(const Callable& predicate) const {
  const auto flagged = [&](const Value<>& index) {
    const Tuple item = reader_({index});
    const Tuple values = sublist(item, 0, types().size());
    const Tuple keep = predicate.call()(values);
    if (types_of(keep) != std::vector{DType::Bool}) {
      throw ArgumentError(
          concat("filter: the predicate returns ", primitives::types_text(types_of(keep)), ", not bool"));
    }
    return joined(values, {filtered_ ? item.back() & keep[0] : keep[0]});
  };
  return {count_, Function({DType::UIndex}, {flagged, predicate.where()}), true};
}

Source Source::first(const Count& count) const {
  if (count_.on_device()) throw ArgumentError("first: the source's count is on the device already");
  if (count.capacity() > count_.capacity()) {
    throw ArgumentError(concat("first: ", count.capacity(), " items of a source of ", count_.capacity()));
  }
  return {count, reader_, filtered_};
}

std::vector<DType> Source::types() const {
  return sublist(reader_.result_types(), 0, reader_.result_types().size() - (filtered_ ? 1 : 0));
}

Source nan_to_zero(const Source& values) {
  return values.map([](const Tuple& item) {
    return map_list(item, [](const Value<>& value) { return select(isnan(value), cast(0, value.type()), value); });
  });
}

Source not_nan(const Source& values, DType type) {
  return values.map([type](const Tuple& item) {
    return map_list(item, [type](const Value<>& value) { return cast(!isnan(value), type); });
  });
}

}  // namespace treadle
