#include "treadle/lang/memory.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"

namespace treadle::lang {
namespace {

constexpr std::uint64_t most_array_items = 1 << 24;

Trace& trace_of(const MemoryRef& memory, const Where& where) {
  Trace& trace = Trace::current(where);
  if (trace.serial() != memory.trace) ir::reject(where, "memory of another kernel or function is used");
  return trace;
}

MemoryRef declare_array(ir::Memory memory, const Where& where) {
  if (memory.count == 0 || memory.count > most_array_items) {
    ir::reject(where, concat("an array in a kernel holds 1 to ", most_array_items, " items, not ", memory.count));
  }
  return Trace::current(where).add_memory(std::move(memory));
}

ir::Node access(const MemoryRef& memory, ir::Op op, DType type, std::size_t lanes, const Where& where) {
  if (!std::has_single_bit(lanes) || lanes > 16) {
    ir::reject(where, concat("a run is 1, 2, 4, 8 or 16 items, not ", lanes));
  }
  return {.op = op,
          .type = ir::stored_type(type),
          .lanes = static_cast<std::uint8_t>(lanes),
          .bounds = memory.bounds,
          .immediate = memory.memory,
          .where = where};
}

/// A signed index is left to narrow_indices(), which knows the launch's width and the index's range.
Value<> access_index(const MemoryRef& memory, const Operand& index, unsigned run) {
  if (index.is_literal || unsigned_position(index).type() != DType::Index) return index_into(memory, index, run);
  return run > 1 && memory.bounds != Bounds::Unchecked ? index.value & ~cast(run - 1, DType::Index) : index.value;
}

}  // namespace

// Buffers are indexed by UIndex and other memory by u32. A wider index must not wrap back into range.
Value<> index_into(const MemoryRef& memory, const Operand& index, unsigned run) {
  const bool in_buffer = trace_of(memory, index.where).function.memories[memory.memory].space == ir::Space::Buffer;
  const DType type = in_buffer ? DType::UIndex : DType::U32;
  if (!is_integer(index.type())) {
    ir::reject(index.where, concat("the index is ", name_of(index.type()), ", not an integer"));
  }
  Value<> position = index.is_literal ? index.as(type) : cast(index, type);
  if (memory.bounds == Bounds::Unchecked) return position;
  if (!index.is_literal && size_of(index.type()) == 8) {
    const Value<> given = unsigned_position(index);
    if (given.type() != type) position = select(cast(position, given.type()) == given, position, cast(-1, type));
  }
  return run > 1 ? position & ~cast(run - 1, type) : position;
}

MemoryRef MemoryRef::shared(DType type, std::uint64_t count, const Where& where) {
  return declare_array({.space = ir::Space::Shared, .type = type, .count = count}, where);
}

MemoryRef MemoryRef::local(DType type, std::uint64_t count, const Where& where) {
  return declare_array({.space = ir::Space::Local, .type = type, .count = count}, where);
}

MemoryRef MemoryRef::table(const std::vector<Scalar>& items, const Where& where) {
  const DType type = items.empty() ? DType::U32 : items[0].type;
  const std::vector<std::uint64_t> data = map_list(items, [](Scalar item) { return item.bits; });
  const Trace& trace = Trace::current(where);
  for (std::size_t k = 0; k < trace.function.memories.size(); ++k) {
    const ir::Memory& known = trace.function.memories[k];
    if (known.space == ir::Space::Table && known.type == type && known.data == data) return trace.memory(k);
  }
  return declare_array({.space = ir::Space::Table, .type = type, .count = items.size(), .data = data}, where);
}

Value<> MemoryRef::size(const Where& where) const {
  return trace_of(*this, where).emit({.op = ir::Op::Size, .type = DType::UIndex, .immediate = memory, .where = where});
}

Tuple MemoryRef::load(ir::Op op, const Operand& index, DType as, unsigned lanes) const {
  const ir::Node node = access(*this, op, as, lanes, index.where);
  const Value<> position = access_index(*this, index, lanes * size_of(as) / size_of(type));
  return map_list(trace_of(*this, index.where).emit_lanes(node, {position}),
                  [&](const Value<>& value) { return cast({value, index.where}, as); });
}

void MemoryRef::store(ir::Op op, const Operand& index, const Tuple& values) const {
  const ir::Node node = access(*this, op, type, values.size(), index.where);
  Tuple operands = {access_index(*this, index, node.lanes)};
  for (const Value<>& value : values) operands.push_back(cast(Operand(value, index.where).as(type), node.type));
  trace_of(*this, index.where).emit(node, operands);
}

Value<> MemoryRef::update(ir::Op op, const Operand& index, const Tuple& values) const {
  const Tuple operands = joined({access_index(*this, index, 1)}, values);
  return trace_of(*this, index.where).emit(access(*this, op, type, 1, index.where), operands);
}

}  // namespace treadle::lang
