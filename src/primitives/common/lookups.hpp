#pragma once

#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// Checks that both sources are unfiltered and have the same types, of fixed widths.
inline void check_lookup(std::string_view caller, const Source& items, const Source& needles) {
  check_unfiltered(caller, items);
  check_unfiltered(caller, needles);
  check_fixed_widths(caller, items);
  if (items.types() != needles.types()) {
    throw ArgumentError(concat(caller, ": the items are ", types_text(items.types()), " and the needles ",
                               types_text(needles.types())));
  }
}

/// Gives the sink what `find` makes of each needle, as a `type`. `call` lists all that `find` depends on, and `items`
/// is what it searches. Unlike a transform() of a mapped source, this traces the search only when it compiles it.
inline void look_up_each(std::string_view caller, Stream& stream, KernelCall& call, const Source& items,
                         const Source& needles, const Sink& sink, DType type,
                         const std::function<Value<>(const Tuple& needle)>& find) {
  const Function writer = sink.uncounted(caller).writer(caller, stand_in(needles.count().capacity(), {type}), {type});
  check_overlap(caller, items.reader(), writer, false);
  check_overlap(caller, needles.reader(), writer, true);
  check_count_unwritten(caller, items.count(), writer);
  check_count_unwritten(caller, needles.count(), writer);
  call.with(type).streaming(needles.reader()).streaming(writer).launch(stream, needles.count(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] {
      const Value<> found = cast(find(needles.reader()({global_index<UIndex>()})), type);
      writer({global_index<UIndex>(), global_index<UIndex>(), found, found});
    });
  });
}

}  // namespace treadle::primitives
