#pragma once

#include "base/lists.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// The dispatch's bindings that hold a memory's segments, in order. Only a buffer has any.
inline std::vector<std::uint16_t> bindings_of(const ir::Memory& memory, const Variant& variant) {
  if (memory.space != ir::Space::Buffer) return {};
  const Variant::Buffer& buffer = variant.buffers[memory.argument];
  return sublist(variant.bindings, buffer.first_binding, buffer.bindings);
}

/// The position of an item of a buffer, from the start of its first segment.
inline Value<> position_in_segments(const ir::Memory& buffer, const Value<>& index) {
  return index + Trace::current().parameter(
                     {.type = index.type(), .origin = ir::Origin::BufferStart, .argument = buffer.argument});
}

/// Branches to the one of `segments` that holds `position`, does `access(segment, item)` there, and gives what that
/// loads. `node` is the access that this stands for.
template <class Access>
Tuple access_in_segment(const ir::Node& node, const Value<>& position, std::uint64_t segment_items,
                        std::size_t segments, const Access& access) {
  const Value<std::uint32_t> segment = cast<std::uint32_t>(position / segment_items);
  const Value<> item = position % segment_items;
  TupleVar loaded(constants(std::vector(ir::is_store(node.op) ? 0 : node.lanes, Scalar(node.type, 0))));
  for (unsigned k = 0; k < segments; ++k) if_(segment == k, [&] { loaded.set(access(k, item)); });
  return loaded.get();
}

}  // namespace treadle::passes
