#pragma once

#include "codegen/spirv/emit.hpp"
#include "codegen/spirv/module.hpp"

namespace treadle::spirv {

/// Declares a kernel's arguments and arrays, and emits its accesses and barriers under the Vulkan memory model.
class Memories {
 public:
  Memories(Module& module, const ir::Function& function, std::uint32_t push_bytes);

  Id parameter(std::uint64_t number) { return argument(layout_.buffers + number); }
  /// Gives what it loads, or 0.
  Id access(const ir::Node& node, const Words& operands);
  void barrier(ir::Fence fence);
  /// A pointer to an item of a Shared array, and a stride in that pointer's units. Both are multiples of 16 bytes.
  std::pair<Id, Id> rows_at(std::size_t memory, Id index, std::uint32_t stride);

 private:
  void declare_arguments();
  Id declare_array(const ir::Memory& memory, bool holds_vectors);
  Id vector_index(Id index);
  Id shared_pointer(std::size_t memory, Id index, unsigned lanes);
  Id access_pair(const ir::Node& node, const Words& operands);
  Id argument(std::size_t field);
  Id pushed(std::size_t member, DType type);
  /// A pointer to a value of `type` at `address` + `offset`.
  Id pointer_at(Id address, Id offset, Id type, bool is_constant);
  Id pointer_for(const ir::Node& node, Id index);
  Id atomic(const ir::Node& node, Id pointer, const Words& operands);
  Words memory_operands(const ir::Node& node) const;
  /// Whether nothing writes to the buffer while the kernel runs.
  bool is_constant(std::size_t memory) const;

  Module& module_;
  const ir::Function& function_;
  const std::vector<ir::MemoryUse> uses_;
  const ArgumentLayout layout_;
  std::size_t pushed_fields_ = 0;
  Id push_constants_ = 0;
  /// For each memory: an array's variable, or a buffer's field among the arguments.
  std::vector<std::uint32_t> places_;
  /// Whether a Shared array of words is declared as vectors of four, since nothing else moves several at once.
  std::vector<bool> holds_vectors_;
  std::map<std::pair<Id, bool>, Id> block_types_;
};

}  // namespace treadle::spirv
