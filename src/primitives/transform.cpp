#include "treadle/primitives/transform.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/readers.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {

void transform(Stream& stream, const Source& source, const Sink& sink) {
  primitives::check_unfiltered("transform", source);
  const Function& reader = source.reader();
  const Function writer = sink.uncounted("transform").writer("transform", source, source.types());
  const bool in_place = primitives::check_overlap("transform", reader, writer, true);

  const bool sequential = stream.device().properties().kind == DeviceKind::Cpu;
  unsigned run = run_length({reader, writer});
  // With two loads in flight a thread hides more of their latency behind its arithmetic, which gains 5% on CUDA.
  if (run == 4 && primitives::is_long(reader) && !stream.device().properties().target.is_wgsl()) run = 8;
  if (primitives::is_very_long(reader)) run = 1;
  const TileShape shape = sequential ? TileShape{1, 1 << 14} : TileShape{256, run};
  KernelCall call("transform");
  call.with(in_place).streaming(reader).streaming(writer).launch(
      stream, source.count(), {shape.threads, shape.size()}, [&] {
        if (sequential) {
          return for_each_in_tile(shape.size(), workgroup_index(), [&](const Value<>& index) {
            const Tuple item = reader({index});
            writer(joined(joined({index, index}, item), item));
          });
        }
        const Tile tile(shape, run, shape.threads, workgroup_index());
        const std::vector<Tuple> items = tile.load(reader);
        // Threads past the end have read the last item too.
        if (in_place) if_(!tile.is_whole(), [] { barrier(); });
        tile.store(writer, map_list(items, [](const Tuple& item) { return joined(item, item); }));
      });
}

void fill(Stream& stream, const Buffer<>& buffer, Scalar value) {
  const auto item = value.adapted(buffer.type());
  if (!item) throw ArgumentError(concat("fill: ", value.text(), " is not a value of ", name_of(buffer.type())));
  const Param number(*item);
  const Function reader = Function::cached(primitives::key_of("fill", std::vector{buffer.type()}), {{}, {number}},
                                           {DType::Index}, [&](const Value<>&) { return number.get(); });
  transform(stream, {buffer.size(), reader, false}, buffer);
}

}  // namespace treadle
