#include "primitives/common/checks.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {

std::string types_text(const std::vector<DType>& types) {
  const std::string names = join(map_list(types, [](DType type) { return std::string(name_of(type)); }));
  return types.size() == 1 ? names : concat("(", names, ")");
}

void check_unfiltered(std::string_view caller, const Source& source) {
  if (source.is_filtered()) throw ArgumentError(concat(caller, ": takes no filtered source; select() the items first"));
}

Count common_count(std::string_view caller, const Source& a, const Source& b) {
  if (a.count().capacity() != b.count().capacity()) {
    throw ArgumentError(concat(caller, ": sources of ", a.count().capacity(), " and ", b.count().capacity(), " items"));
  }
  const auto& first = a.count().on_device();
  const auto& second = b.count().on_device();
  if (first && second && first->range() != second->range()) {
    throw ArgumentError(concat(caller, ": the sources have different counts on the device"));
  }
  return first ? a.count() : b.count();
}

bool writes_what_is_read(const Function& reader, const Function& writer) {
  for (std::size_t out = 0; out < writer.captures().buffers.size(); ++out) {
    for (const BufferRange& input : reader.captures().buffers) {
      if (writer.capture_uses()[out].written && input.overlaps(writer.captures().buffers[out])) return true;
    }
  }
  return false;
}

bool check_overlap(std::string_view caller, const Function& reader, const Function& writer, bool may_replace) {
  const std::vector<BufferRange>& inputs = reader.captures().buffers;
  const std::vector<BufferRange>& outputs = writer.captures().buffers;
  bool in_place = false;
  for (std::size_t out = 0; out < outputs.size(); ++out) {
    if (!writer.capture_uses()[out].written) continue;
    for (std::size_t other = 0; other < outputs.size(); ++other) {
      if (other != out && outputs[other].overlaps(outputs[out])) {
        throw ArgumentError(concat(caller, ": an output overlaps another buffer of the sink"));
      }
    }
    for (std::size_t in = 0; in < inputs.size(); ++in) {
      if (!inputs[in].overlaps(outputs[out])) continue;
      in_place = may_replace && inputs[in].offset == outputs[out].offset &&
                 size_of(inputs[in].type) == size_of(outputs[out].type) && reader.capture_uses()[in].at_first_input &&
                 writer.capture_uses()[out].at_first_input;
      if (in_place) continue;
      throw ArgumentError(concat(caller, ": an output overlaps an input",
                                 may_replace ? " other than item for item" : "", "; write to another buffer"));
    }
  }
  return in_place;
}

void check_apart(std::string_view caller, const Buffer<>& written, const Function& function) {
  for (const BufferRange& used : function.captures().buffers) {
    if (used.overlaps(written.range())) throw ArgumentError(concat(caller, ": an output overlaps another argument"));
  }
}

void check_unread(std::string_view caller, const Buffer<>& written, const Source& source) {
  check_apart(caller, written, source.reader());
  const auto& count = source.count().on_device();
  if (count && count->range().overlaps(written.range())) {
    throw ArgumentError(concat(caller, ": an output overlaps the source's count"));
  }
}

void check_count_unwritten(std::string_view caller, const Count& count, const Function& writer,
                           const std::optional<Buffer<>>& kept) {
  const std::optional<Buffer<>>& on_device = count.on_device();
  if (!on_device) return;
  for (std::size_t k = 0; k < writer.captures().buffers.size(); ++k) {
    if (writer.capture_uses()[k].written && writer.captures().buffers[k].overlaps(on_device->range())) {
      throw ArgumentError(concat(caller, ": an output overlaps the source's count"));
    }
  }
  if (kept && kept->range().overlaps(on_device->range())) {
    throw ArgumentError(concat(caller, ": the sink's count is the source's own; use another buffer"));
  }
}

void check_fixed_widths(std::string_view caller, const Source& source) {
  if (std::ranges::count(source.types(), DType::UIndex) != 0) {
    throw ArgumentError(concat(caller, ": a UIndex has no fixed width; cast it to u32 or u64"));
  }
}

void check_same_device(std::string_view caller, Stream& stream, const Function& function,
                       const std::optional<Buffer<>>& count) {
  for (const BufferRange& buffer : function.captures().buffers) stream.state().accept(buffer, caller);
  if (count) stream.state().accept(count->range(), caller);
}

}  // namespace treadle::primitives
