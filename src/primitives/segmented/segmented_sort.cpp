#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/cpu_sort/cpu_sort.hpp"
#include "primitives/segmented/segment_sort_job.hpp"
#include "primitives/sort/sort_options.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace {

/// Whether the reader takes anything from the columns but the item at its own index.
bool reads_other_items(const Function& reader, const std::vector<Buffer<>>& columns) {
  const std::vector<BufferRange>& inputs = reader.captures().buffers;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    for (const Buffer<>& column : columns) {
      const bool own_item = reader.capture_uses()[k].at_first_input && inputs[k].offset == column.range().offset &&
                            size_of(inputs[k].type) == size_of(column.type());
      if (!own_item && inputs[k].overlaps(column.range())) return true;
    }
  }
  return false;
}

}  // namespace

void segmented_sort(Stream& stream, const Source& items, const Source& offsets, const Sink& sink,
                    const SortOptions& options) {
  constexpr std::string_view name = "segmented_sort";
  primitives::check_unfiltered(name, items);
  const primitives::KeyOrder order(primitives::checked_options(name, items, options));
  const std::vector<DType> types = items.types();
  const primitives::Segments segments(name, offsets, items.count());
  const Function writer = sink.uncounted(name).writer(name, items, types);
  primitives::check_count_unwritten(name, offsets.count(), writer);
  primitives::check_same_device(name, stream, items.reader());
  primitives::check_same_device(name, stream, writer);
  const auto shape = primitives::segment_sort_shape(stream.device().properties(), types, options.tile);
  const std::uint64_t capacity = items.count().capacity();
  if (segments.capacity() == 0 || capacity == 0) return segments.check_each(stream);

  const auto new_copy = [&] {
    return map_list(types, [&](DType type) { return Buffer<>(stream.device(), type, capacity); });
  };
  const bool direct = !sink.columns().empty() && !primitives::writes_what_is_read(offsets.reader(), writer);
  const std::vector<Buffer<>> sorted =
      direct ? map_list(sink.columns(), [&](const Buffer<>& column) { return column.slice(0, capacity); }) : new_copy();
  const bool has_long = capacity > shape.batch.size();
  const bool tangled = reads_other_items(items.reader(), sorted);
  const std::vector<Buffer<>> spare = has_long || tangled || shape.sequential() ? new_copy() : std::vector<Buffer<>>();
  if (tangled) {
    transform(stream, items, Sink::zip(spare));
    transform(stream, Source::zip(spare).first(items.count()), Sink::zip(sorted));
  }

  const primitives::SegmentSortJob job = {.reader = tangled ? Source::zip(sorted).reader() : items.reader(),
                                          .sorted = sorted,
                                          .order = order,
                                          .shape = shape,
                                          .pieces = {stream, segments, items.count(), shape}};
  if (shape.sequential()) {
    primitives::sort_each_on_one_thread(stream, job.reader, job.pieces.items(), segments, shape.batch.items,
                                        {sorted, spare}, order);
  } else {
    primitives::sort_short_segments(stream, job, segments);
  }
  if (has_long) {
    primitives::sort_long_segments(stream, job, spare, direct && primitives::writes_what_is_read(job.reader, writer));
  }
  if (!direct) transform(stream, Source::zip(sorted).first(job.pieces.items()), sink);
}

}  // namespace treadle
