#include "codegen/spirv/memories.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::spirv {
namespace {

StorageClass storage_class_of(ir::Space space) {
  return space == ir::Space::Shared ? StorageClass::Workgroup : StorageClass::Function;
}

Code atomic_code(const ir::Node& node) {
  switch (node.op) {
    case ir::Op::AtomicAdd: return is_float(node.type) ? Code::AtomicFAddEXT : Code::AtomicIAdd;
    case ir::Op::AtomicMin: return is_signed(node.type) ? Code::AtomicSMin : Code::AtomicUMin;
    case ir::Op::AtomicMax: return is_signed(node.type) ? Code::AtomicSMax : Code::AtomicUMax;
    case ir::Op::AtomicAnd: return Code::AtomicAnd;
    case ir::Op::AtomicOr: return Code::AtomicOr;
    case ir::Op::AtomicXor: return Code::AtomicXor;
    default: return Code::AtomicExchange;
  }
}

}  // namespace

ArgumentLayout::ArgumentLayout(const ir::Function& lowered, std::uint32_t push_bytes) {
  const auto add = [&](DType type) {
    fields.push_back({static_cast<std::uint32_t>(round_up(bytes, size_of(type))), type});
    bytes = fields.back().offset + size_of(type);
  };
  for (const ir::Memory& memory : lowered.memories) {
    if (memory.space == ir::Space::Buffer) add(DType::U64);
  }
  buffers = fields.size();
  for (const ir::Parameter& parameter : lowered.parameters) add(parameter.type);
  pushed_bytes = bytes <= push_bytes ? bytes : push_bytes - 8;
}

Memories::Memories(Module& module, const ir::Function& function, std::uint32_t push_bytes)
    : module_(module), function_(function), uses_(ir::memory_uses(function)), layout_(function, push_bytes) {
  declare_arguments();
  holds_vectors_.resize(function.memories.size());
  for (const ir::Node& node : function.nodes) {
    if (ir::is_access(node.op) && node.lanes == 4 && function.memory_of(node).space == ir::Space::Shared)
      holds_vectors_[node.immediate] = true;
  }
  std::uint32_t buffers = 0;
  for (const ir::Memory& memory : function.memories) {
    places_.push_back(memory.space == ir::Space::Buffer ? buffers++
                                                        : declare_array(memory, holds_vectors_[places_.size()]));
  }
}

void Memories::declare_arguments() {
  Words members;
  Words offsets;
  for (const auto& [offset, type] : layout_.fields) {
    if (offset >= layout_.pushed_bytes) break;
    members.push_back(module_.type(type));
    offsets.push_back(offset);
  }
  pushed_fields_ = members.size();
  if (layout_.spills()) {
    members.push_back(module_.type(DType::U64));
    offsets.push_back(layout_.pushed_bytes);
  }
  if (members.empty()) return;
  push_constants_ = module_.variable(StorageClass::PushConstant, module_.block_type(members, offsets));
  module_.name(push_constants_, "arguments");
}

Id Memories::declare_array(const ir::Memory& memory, bool holds_vectors) {
  const unsigned lanes = holds_vectors ? 4 : 1;
  const Id type =
      module_.array_type(module_.type(memory.type, lanes), static_cast<std::uint32_t>(ceil_div(memory.count, lanes)));
  if (memory.space != ir::Space::Table) return module_.variable(storage_class_of(memory.space), type);
  constexpr std::size_t most_constituents = 0xffff - 3;
  if (memory.data.size() > most_constituents) {
    throw UnsupportedError(concat("kernel ", function_.name, " has a table of ", memory.data.size(),
                                  " items, and SPIR-V allows ", most_constituents, "; pass it as a buffer"));
  }
  const Words items = map_list(memory.data, [&](std::uint64_t bits) { return module_.constant({memory.type, bits}); });
  const Id table = module_.variable(StorageClass::Function, type, {module_.composite(type, items)});
  // A driver can then keep one copy for all threads.
  module_.decorate(table, Decoration::NonWritable);
  return table;
}

Id Memories::pushed(std::size_t member, DType type) {
  const Id pointer =
      module_.value(Code::AccessChain, module_.pointer_type(StorageClass::PushConstant, module_.type(type)),
                    {push_constants_, module_.constant(word(member))});
  return module_.value(Code::Load, module_.type(type), {pointer});
}

// It is loaded at each use, so that a kernel with many arguments does not hold them all in registers.
Id Memories::argument(std::size_t field) {
  const auto [offset, type] = layout_.fields[field];
  if (field < pushed_fields_) return pushed(field, type);
  const Id spilled = pushed(pushed_fields_, DType::U64);
  const Id pointer =
      pointer_at(spilled, module_.constant(std::uint64_t{offset - layout_.pushed_bytes}), module_.type(type), true);
  return module_.value(Code::Load, module_.type(type), {pointer, memory_operand::aligned, size_of(type)});
}

// The sum is spelt out because a driver may work out the offset of an access chain in 32 bits.
Id Memories::pointer_at(Id address, Id offset, Id type, bool is_constant) {
  constexpr StorageClass storage = StorageClass::PhysicalStorageBuffer;
  Id& block = block_types_[{type, is_constant}];
  if (block == 0) {
    block = module_.block_type({type}, {0});
    if (is_constant) module_.decorate_member(block, 0, Decoration::NonWritable);
  }
  const Id sum = module_.value(Code::IAdd, module_.type(DType::U64), {address, offset});
  const Id pointer = module_.value(Code::ConvertUToPtr, module_.pointer_type(storage, block), {sum});
  return module_.value(Code::AccessChain, module_.pointer_type(storage, type), {pointer, module_.constant(0U)});
}

bool Memories::is_constant(std::size_t memory) const {
  return !uses_[memory].written && !uses_[memory].atomic && !function_.memories[memory].aliased;
}

Id Memories::vector_index(Id index) {
  return module_.value(Code::ShiftRightLogical, module_.type(DType::U32), {index, module_.constant(2U)});
}

Id Memories::shared_pointer(std::size_t memory, Id index, unsigned lanes) {
  Words chain = {places_[memory], holds_vectors_[memory] ? vector_index(index) : index};
  if (holds_vectors_[memory] && lanes == 1)
    chain.push_back(module_.value(Code::BitwiseAnd, module_.type(DType::U32), {index, module_.constant(3U)}));
  const Id type = module_.type(function_.memories[memory].type, lanes);
  return module_.value(Code::AccessChain, module_.pointer_type(StorageClass::Workgroup, type), chain);
}

std::pair<Id, Id> Memories::rows_at(std::size_t memory, Id index, std::uint32_t stride) {
  const unsigned lanes = holds_vectors_[memory] ? 4 : 1;
  return {shared_pointer(memory, index, lanes), module_.constant(stride / lanes)};
}

Id Memories::access_pair(const ir::Node& node, const Words& operands) {
  ir::Node single = node;
  single.lanes = 1;
  const Id second = module_.value(Code::IAdd, module_.type(DType::U32), {operands[0], module_.constant(1U)});
  const Words loaded = make_list(2, [&](std::size_t k) {
    return access(single,
                  joined({k == 0 ? operands[0] : second}, node.op == ir::Op::Store ? Words{operands[1 + k]} : Words()));
  });
  return node.op == ir::Op::Store ? 0 : module_.value(Code::CompositeConstruct, module_.type(node.type, 2), loaded);
}

Id Memories::pointer_for(const ir::Node& node, Id index) {
  const ir::Memory& memory = function_.memory_of(node);
  const bool is_buffer = memory.space == ir::Space::Buffer;
  const DType index_type = is_buffer ? DType::U64 : DType::U32;
  if (size_of(function_[node.operands[0]].type) != size_of(index_type)) {
    index = module_.value(Code::UConvert, module_.type(index_type), {index});
  }
  if (memory.space == ir::Space::Shared) return shared_pointer(node.immediate, index, node.lanes);
  const Id type = module_.type(node.type, node.lanes);
  if (!is_buffer) {
    return module_.value(Code::AccessChain, module_.pointer_type(storage_class_of(memory.space), type),
                         {places_[node.immediate], index});
  }
  if (size_of(node.type) == 1) module_.require(Capability::StorageBuffer8BitAccess);
  if (size_of(node.type) == 2) module_.require(Capability::StorageBuffer16BitAccess);
  const Id shift = module_.constant(word(std::countr_zero(size_of(memory.type))));
  const Id offset = module_.value(Code::ShiftLeftLogical, module_.type(DType::U64), {index, shift});
  return pointer_at(argument(places_[node.immediate]), offset, type, is_constant(node.immediate));
}

// A barrier orders only the accesses that are marked as not private.
Words Memories::memory_operands(const ir::Node& node) const {
  const ir::Space space = function_.memory_of(node).space;
  if (space == ir::Space::Shared) return {memory_operand::non_private_pointer};
  if (space != ir::Space::Buffer) return {};
  return {memory_operand::aligned | (is_constant(node.immediate) ? 0 : memory_operand::non_private_pointer),
          node.lanes * size_of(node.type)};
}

Id Memories::access(const ir::Node& node, const Words& operands) {
  if (node.lanes == 2 && function_.memory_of(node).space == ir::Space::Shared) return access_pair(node, operands);
  const Id pointer = pointer_for(node, operands[0]);
  if (ir::is_atomic(node.op)) return atomic(node, pointer, operands);
  const Id type = module_.type(node.type, node.lanes);
  if (node.op == ir::Op::Store) {
    const Id value =
        node.lanes == 1 ? operands[1] : module_.value(Code::CompositeConstruct, type, sublist(operands, 1));
    module_.statement(Code::Store, joined({pointer, value}, memory_operands(node)));
    return 0;
  }
  if (node.op == ir::Op::UniformLoad) barrier(ir::Fence::SharedMemory);
  const Id loaded = module_.value(Code::Load, type, joined({pointer}, memory_operands(node)));
  if (node.op == ir::Op::UniformLoad) barrier(ir::Fence::SharedMemory);
  return loaded;
}

Id Memories::atomic(const ir::Node& node, Id pointer, const Words& operands) {
  if (is_float(node.type)) {
    module_.require("SPV_EXT_shader_atomic_float_add");
    module_.require(node.type == DType::F32 ? Capability::AtomicFloat32AddEXT : Capability::AtomicFloat64AddEXT);
  } else if (size_of(node.type) == 8) {
    module_.require(Capability::Int64Atomics);
  }
  const bool is_shared = function_.memory_of(node).space == ir::Space::Shared;
  const Id scope = module_.constant(word(is_shared ? Scope::Workgroup : Scope::QueueFamily));
  const Id relaxed = module_.constant(0U);
  const Id type = module_.type(node.type);
  switch (node.op) {
    // A loop that waits for another workgroup must load on every turn.
    case ir::Op::AtomicLoad:
      return module_.value(Code::AtomicLoad, type, {pointer, scope, module_.constant(semantics::is_volatile)});
    case ir::Op::AtomicStore: module_.statement(Code::AtomicStore, {pointer, scope, relaxed, operands[1]}); return 0;
    case ir::Op::AtomicCompareExchange:
      return module_.value(Code::AtomicCompareExchange, type,
                           {pointer, scope, relaxed, relaxed, operands[2], operands[1]});
    default: return module_.value(atomic_code(node), type, {pointer, scope, relaxed, operands[1]});
  }
}

void Memories::barrier(ir::Fence fence) {
  const std::uint32_t order = semantics::acquire_release | semantics::make_available | semantics::make_visible;
  const std::uint32_t memory =
      semantics::workgroup_memory | (fence == ir::Fence::AllMemory ? semantics::uniform_memory : 0);
  const Id workgroup = module_.constant(word(Scope::Workgroup));
  module_.statement(Code::ControlBarrier, {workgroup, workgroup, module_.constant(order | memory)});
}

}  // namespace treadle::spirv
