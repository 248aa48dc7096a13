#include "treadle/lang/arguments.hpp"

#include <atomic>

#include "base/lists.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {
namespace {

std::uint64_t next_param_identity() {
  static std::atomic<std::uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

Param::Param(Scalar number) : number_(number), identity_(next_param_identity()) {}

Value<> Param::get(const Where& where) const {
  Trace& trace = Trace::current(where);
  return trace.parameter({.type = number_.type, .argument = trace.arguments.position_of(*this)}, where);
}

std::uint32_t Arguments::position_of(const BufferRange& buffer) { return find_or_append(buffers, buffer); }
std::uint32_t Arguments::position_of(const Param& scalar) { return find_or_append(scalars, scalar); }

namespace lang {

MemoryRef capture(const BufferRange& buffer, const Where& where) {
  if (!buffer.allocation) ir::reject(where, "a Buffer is used before it was allocated");
  Trace& trace = Trace::current(where);
  const std::uint32_t argument = trace.arguments.position_of(buffer);
  for (std::size_t k = 0; k < trace.function.memories.size(); ++k) {
    const ir::Memory& memory = trace.function.memories[k];
    if (memory.space == ir::Space::Buffer && memory.argument == argument) return trace.memory(k);
  }
  return trace.add_memory({.type = buffer.type, .argument = argument});
}

Declared declare(const ir::Argument& argument, const Where& where) {
  using enum ir::Argument::Kind;
  Trace& trace = Trace::current(where);
  trace.function.signature.push_back(argument);
  Declared declared;
  if (argument.kind != Scalar) {
    if (argument.type == DType::UIndex) ir::reject(where, "no buffer holds UIndex; use Index");
    const auto position = static_cast<std::uint32_t>(trace.arguments.buffers.size());
    trace.arguments.buffers.push_back({.allocation = nullptr, .type = argument.type});
    declared.memory = trace.add_memory({.type = argument.type, .argument = position});
  }
  for (const DType type : argument.scalar_types()) declared.scalars.push_back(Param({type, 0}).get(where));
  return declared;
}

}  // namespace lang
}  // namespace treadle
