#include "treadle/ir/function.hpp"

#include <algorithm>

namespace treadle::ir {

std::vector<DType> Argument::scalar_types() const {
  if (kind != Kind::Tensor) return std::vector(kind == Kind::Scalar ? 1 : 0, type);
  std::vector<DType> types = {DType::UIndex};
  for (std::uint32_t axis = 0; axis < rank; ++axis) types.insert(types.end(), {DType::UIndex, DType::I64});
  return types;
}

std::optional<Scalar> Function::constant(Id id) const {
  if (nodes[id].op != Op::Constant) return std::nullopt;
  return Scalar(nodes[id].type, nodes[id].immediate);
}

unsigned Function::items_of(const Node& access) const {
  if (access.op == Op::Address || access.op == Op::AsyncCopy) return 16 / size_of(memory_of(access).type);
  return access.lanes * size_of(access.type) / size_of(memory_of(access).type);
}

bool Function::jumps_out(Id id) const {
  const Node& node = nodes[id];
  if (node.op != Op::If) return node.op == Op::Break || node.op == Op::Continue;
  return std::ranges::any_of(node.blocks, [&](const Block& block) {
    return std::ranges::any_of(block, [&](Id inner) { return jumps_out(inner); });
  });
}

std::vector<MemoryUse> memory_uses(const Function& function) {
  std::vector<MemoryUse> uses(function.memories.size());
  for (const Node& node : function.nodes) {
    if (!is_access(node.op)) continue;
    MemoryUse& use = uses[node.immediate];
    use.read |= !is_store(node.op) && node.op != Op::TilePlace;
    use.written |= writes_memory(node.op);
    use.atomic |= is_atomic(node.op);
    use.wide |= function.items_of(node) > 1;
  }
  return uses;
}

std::uint64_t bytes_in(const Function& function, Space space) {
  std::uint64_t bytes = 0;
  for (const Memory& memory : function.memories) {
    if (memory.space == space) bytes += padded_bytes(memory);
  }
  return bytes;
}

Digest digest_of(const Function& function) {
  Digest digest;
  const auto add_fields = [&](auto... fields) { (digest.add(static_cast<std::uint64_t>(fields)), ...); };
  const auto add_list = [&](const auto& list) {
    digest.add(list.size());
    for (const auto& entry : list) digest.add(entry);
  };
  add_fields(function.workgroup_size, function.workgroup_items, function.residents, function.workgroup_rows,
             function.workgroup_layers, function.exact_count, function.memories.size(), function.parameters.size());
  for (const Memory& memory : function.memories) {
    add_fields(memory.space, memory.type, memory.count, memory.argument, memory.aliased);
    add_list(memory.data);
  }
  for (const Parameter& parameter : function.parameters) {
    add_fields(parameter.type, parameter.origin, parameter.argument, parameter.upper_half);
  }
  for (const Node& node : function.nodes) {
    add_fields(node.op, node.type, node.lanes, node.bounds, node.immediate);
    add_list(node.operands);
    for (const Block& block : node.blocks) add_list(block);
  }
  add_list(function.messages);
  add_list(function.body);
  add_list(function.results);
  return digest;
}

std::uint32_t error_code(const std::string& message) {
  return static_cast<std::uint32_t>(Digest().add(message).low) | 1U;
}

}  // namespace treadle::ir
