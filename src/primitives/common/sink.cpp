#include "treadle/primitives/sink.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

Value<> signed_if_position(const Value<>& value) {
  return Operand(value).as(value.type() == DType::UIndex ? DType::Index : value.type());
}

}  // namespace

Sink::Sink(Function receive)
    : receive_([receive](const SinkItem& item) { receive(joined({Value<UIndex>(item.rank)}, item.result)); }),
      traced_(std::move(receive)) {}

Sink Sink::zip(const std::vector<Buffer<>>& columns) {
  if (columns.empty()) throw ArgumentError("zip: no buffers");
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!columns[k].range().allocation) throw ArgumentError("a sink's Buffer is used before it was allocated");
    for (std::size_t other = 0; other < k; ++other) {
      if (columns[k].range().overlaps(columns[other].range())) throw ArgumentError("zip: a sink's buffers overlap");
    }
  }
  const auto store = [&](const Tuple& inputs) {
    for (std::size_t k = 0; k < columns.size(); ++k) columns[k].view().unchecked().store(inputs[0], inputs[k + 1]);
  };
  auto [key, captures] = primitives::key_of("store", columns);
  const std::vector<DType> types = map_list(columns, [](const Buffer<>& column) { return column.type(); });
  Sink sink(Function::cached(key, std::move(captures), joined({DType::UIndex}, types), store));
  sink.columns_ = columns;
  return sink;
}

Sink Sink::counting(const Buffer<>& count) const {
  Sink counted = *this;
  counted.count_ = Count(count, 0).on_device();
  return counted;
}

Sink Sink::without_count() const {
  Sink plain = *this;
  plain.count_.reset();
  return plain;
}

const Sink& Sink::uncounted(std::string_view caller) const {
  if (count_) throw ArgumentError(concat(caller, ": gives no count; leave counting() out"));
  return *this;
}

Function Sink::writer(std::string_view caller, const Source& source, const std::vector<DType>& result_types) const {
  const std::uint64_t capacity = source.count().capacity();
  const std::vector<DType> held = map_list(columns_, [](const Buffer<>& column) { return column.type(); });
  if (!columns_.empty() && held != result_types) {
    throw ArgumentError(concat(caller, ": the results are ", primitives::types_text(result_types),
                               " and the output holds ", primitives::types_text(held),
                               "; convert them with map() and cast()"));
  }
  for (const Buffer<>& column : columns_) {
    if (column.size() < capacity) {
      throw ArgumentError(
          concat(caller, ": the input has ", capacity, " items and the output room for ", column.size()));
    }
  }
  if (count_ && capacity > Scalar::highest(count_->type()).bits) {
    throw ArgumentError(concat(caller, ": a u32 cannot count ", capacity, " items; use a u64"));
  }

  const std::vector<DType> input_types = source.types();
  const auto receive = [&](const Tuple& inputs) {
    receive_({.index = inputs[source.is_filtered() ? 1 : 0],
              .rank = inputs[0],
              .input = map_list(sublist(inputs, 2, input_types.size()), signed_if_position),
              .result = sublist(inputs, 2 + input_types.size())});
  };
  const std::vector<DType> inputs = primitives::writer_inputs(input_types, result_types);
  const auto adapted = [&](const Function& traced) {
    const Digest key = primitives::key_of("sink", traced).add(primitives::key_of("", inputs)).add(input_types.size());
    return Function::cached(key, traced.captures(), inputs, receive);
  };
  Function function = traced_ ? adapted(*traced_) : Function(inputs, {receive, where_});
  primitives::check_count_unwritten(caller, source.count(), function, count_);
  if (count_) {
    primitives::check_apart(caller, *count_, source.reader());
    primitives::check_apart(caller, *count_, function);
  }
  return function;
}

}  // namespace treadle
