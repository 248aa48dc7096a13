#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/sorted.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

Value<bool> tuple_precedes(const Tuple& a, const Tuple& b, bool or_equals) {
  Value<bool> precedes = or_equals;
  for (std::size_t k = a.size(); k-- > 0;) {
    precedes = radix_of(a[k]) < radix_of(b[k]) || (precedes && radix_of(a[k]) == radix_of(b[k]));
  }
  return precedes;
}

void search_sorted(std::string_view caller, bool counts_equal, Stream& stream, const Source& sorted,
                   const Source& needles, const Sink& sink) {
  primitives::check_unfiltered(caller, sorted);
  primitives::check_unfiltered(caller, needles);
  primitives::check_fixed_widths(caller, sorted);
  if (sorted.types() != needles.types()) {
    throw ArgumentError(concat(caller, ": the items are ", primitives::types_text(sorted.types()), " and the needles ",
                               primitives::types_text(needles.types())));
  }
  const DType type = sink.columns().empty() ? DType::U64 : sink.columns()[0].type();
  if (!is_integer(type) || sorted.count().capacity() > Scalar::highest(type).bits) {
    throw ArgumentError(concat(caller, ": ", name_of(type), " cannot hold a position of ", sorted.count().capacity()));
  }
  const auto search = primitives::bisection_for(stream.device().properties().kind);
  const Source positions = needles.map([&](const Tuple& needle) {
    const auto precedes = [&](const Value<>& k) { return tuple_precedes(sorted.reader()({k}), needle, counts_equal); };
    return cast(search(Value<Index>(0), primitives::CountArgument(sorted.count()).get(), precedes), type);
  });
  primitives::check_overlap(caller, positions.reader(), sink.uncounted(caller).writer(caller, positions, {type}), true);
  transform(stream, positions, sink);
}

}  // namespace

void lower_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink) {
  search_sorted("lower_bound", false, stream, sorted, needles, sink);
}

void upper_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink) {
  search_sorted("upper_bound", true, stream, sorted, needles, sink);
}

}  // namespace treadle
