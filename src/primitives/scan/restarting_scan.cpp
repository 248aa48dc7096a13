#include "primitives/scan/restarting_scan.hpp"

#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/readers.hpp"

namespace treadle::primitives {

ScanJob restarting_scan(std::string_view name, bool inclusive, const Source& values, const Function& reader,
                        bool reads_flag, const Sink& sink, const Monoid& op) {
  check_unfiltered(name, values);
  const std::vector<DType> types = values.types();
  const TypedMonoid typed = op.typed(name, types);
  const Function writer = sink.uncounted(name).writer(name, values, types);
  const std::vector<DType> read =
      sublist(reader.result_types(), 0, reader.result_types().size() - (reads_flag ? 1 : 0));
  const auto values_only = [&](const Tuple& inputs) {
    writer(joined(sublist(inputs, 0, 2 + types.size()), sublist(inputs, 2 + read.size(), types.size())));
  };
  const std::vector<DType> flag_types = {DType::Bool, counting_type(values.count().capacity())};
  return {.name = name,
          .count = values.count(),
          .reader = reader,
          .op = typed,
          .flags = Flags::Segments,
          .inclusive = inclusive,
          .writer = Function(joined(writer_inputs(read, types), flag_types), values_only)};
}

Function closing_reader(const Source& values, const std::function<Value<bool>(const Value<>&)>& closes) {
  const auto flagged = [&](const Value<>& index) {
    Tuple item = values.reader()({index});
    item.push_back(closes(index));
    return item;
  };
  return {{DType::UIndex}, flagged};
}

}  // namespace treadle::primitives
