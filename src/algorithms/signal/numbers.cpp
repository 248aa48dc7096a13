#include "algorithms/signal/numbers.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"

namespace treadle::signal {
namespace {

Source zero_numbers(std::uint64_t count, const Numbers& numbers) {
  return primitives::stand_in(count, std::vector(numbers.parts(), numbers.type));
}

}  // namespace

Numbers float_numbers_of(std::string_view caller, const Source& source) {
  primitives::check_unfiltered(caller, source);
  if (source.count().on_device()) throw ArgumentError(concat(caller, ": the count must be on the host"));
  const std::vector<DType> types = source.types();
  if (types.size() > 2 || types.back() != types[0] || (types[0] != DType::F32 && types[0] != DType::F64)) {
    throw ArgumentError(
        concat(caller, ": an item is one or two values of f32 or f64, not ", primitives::types_text(types)));
  }
  return {types[0], types.size() == 2};
}

ResultWriter::ResultWriter(std::string_view caller, const Sink& sink, std::uint64_t count, const Numbers& numbers)
    : function_(sink.uncounted(caller).writer(caller, zero_numbers(count, numbers),
                                              std::vector(numbers.parts(), numbers.type))) {}

Tuple ResultWriter::inputs(const Value<UIndex>& position, const Tuple& result) {
  return joined(joined({position, position}, result), result);
}

}  // namespace treadle::signal
