#include "array/run/bound_program.hpp"

#include "array/schedule/axes.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {

BoundProgram::BoundProgram(const FusedProgram& program, const BufferAssignment& memory, std::size_t step)
    : program(program), scalars_(program.scalars_for(memory.slots())) {
  const auto buffers = memory.buffers_of(program, step);
  for (const Instruction& access : program.instructions) {
    if (access.accesses_memory()) memory_.push_back({as_accessed(buffers[memory_.size()], access.type)});
  }
}

void BoundProgram::add_to(KernelCall& call) const {
  const Digest key = program.key();
  call.with(key.low, key.high, scalars_);
  for (const AccessedMemory& accessed : memory_) call.with(accessed.buffer);
  for (const Instruction& instruction : program.instructions) {
    if (instruction.step) call.with(step_class(*instruction.step));
  }
}

Tuple BoundProgram::emit(const Tuple& inputs, const RowPosition* in_row) const {
  return emit_program(program, scalars(), memory_, inputs, in_row);
}

Value<bool> BoundProgram::locates(const Value<>& position) const {
  const Instruction& locate = program.instructions[program.rows.locate.value()];
  return emit_located(position, locate.axes, sublist(scalars(), locate.first_scalar))[0];
}

Tuple BoundProgram::scalars() const {
  return map_list(scalars_, [](const Param& scalar) { return scalar.get(); });
}

}  // namespace treadle::lazy
