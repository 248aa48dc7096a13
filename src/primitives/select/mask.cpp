#include "treadle/primitives/mask.hpp"

#include "primitives/common/checks.hpp"
#include "primitives/common/indexing.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {

void mask(Stream& stream, const Source& source, const Callable& predicate, const Sink& sink) {
  const Source filtered = source.filter(predicate);
  const Source flags =
      Source::generate(source.count(), [&](const Value<>& index) { return primitives::item_of(filtered, index).kept; });
  primitives::check_overlap("mask", flags.reader(), sink.uncounted("mask").writer("mask", flags, {DType::Bool}), true);
  transform(stream, flags, sink);
}

}  // namespace treadle
