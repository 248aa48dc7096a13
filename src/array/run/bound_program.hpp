#pragma once

#include "array/run/buffer_assignment.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::lazy {

/// A program, with its buffers and scalars as the arguments of a kernel that emits it itself.
class BoundProgram {
 public:
  /// It is of the step with that number in `memory`.
  BoundProgram(const FusedProgram& program, const BufferAssignment& memory, std::size_t step);

  void add_to(KernelCall& call) const;

  /// Calls `visit` with each Load and Store, and its memory.
  template <class Visit>
  void for_each_access(const Visit& visit) {
    std::size_t next = 0;
    for (const Instruction& access : program.instructions) {
      if (access.accesses_memory()) visit(access, memory_[next++]);
    }
  }

  /// As emit_program().
  Tuple emit(const Tuple& inputs, const RowPosition* in_row = nullptr) const;
  /// Whether the program's Locate finds the position.
  Value<bool> locates(const Value<>& position) const;

  const FusedProgram& program;

 private:
  Tuple scalars() const;

  std::vector<Param> scalars_;
  SmallList<AccessedMemory, 8> memory_;
};

}  // namespace treadle::lazy
