#include "array/record/node.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

void launch(const Kernel& kernel, const Count& count, const std::vector<KernelArgument>& arguments) {
  const std::string& name = kernel.code().name;
  const std::vector<ir::MemoryUse>& uses = kernel.traced().uses;
  // An argument is one of the stage's outputs, one of its inputs or a number.
  struct Slot {
    bool is_written = false;
    std::size_t place = 0;
    std::optional<Scalar> number{};
  };
  std::vector<Slot> slots;
  std::vector<Array*> written;
  Stage stage = {.name = name, .work = nullptr, .passes = 4};
  std::size_t buffers = 0;
  for (const KernelArgument& argument : arguments) {
    if (const Scalar* number = std::get_if<Scalar>(&argument)) {
      slots.push_back({.number = *number});
      continue;
    }
    Array* array = std::get<Array*>(argument);  // NOLINT(misc-const-correctness): it may be written.
    const std::size_t buffer = buffers++;
    if (buffer >= uses.size() || !uses[buffer].written) {
      slots.push_back({false, stage.inputs.size()});
      stage.inputs.emplace_back(lazy::resolved(*array));
    } else if (std::ranges::count(written, array) != 0) {
      throw ArgumentError(concat(name, ": one array is given for two arguments that the kernel writes"));
    } else {
      slots.push_back({true, written.size()});
      written.push_back(array);
    }
  }
  // Only the first is written where it lies. The others start as copies.
  const std::size_t first_copied = stage.inputs.size();
  for (std::size_t k = 1; k < written.size(); ++k) {
    stage.inputs.emplace_back(lazy::resolved(*written[k]));
    stage.outputs.push_back({written[k]->shape(), written[k]->dtype()});
  }
  stage.work = [=](Stream& stream, const StageData& data) {
    for (std::size_t k = 1; k < data.outputs.size(); ++k)
      stream.copy(data.outputs[k], data.inputs[first_copied + k - 1]);
    stream.launch_with(kernel, count, map_list(slots, [&](const Slot& slot) {
                         return slot.number ? Stream::Argument(*slot.number)
                                            : (slot.is_written ? data.outputs : data.inputs)[slot.place];
                       }));
  };
  // A kernel that only checks or prints must run too.
  Array unused = Array::constant({Scalar(false), Scalar(false)}, bool_);
  const std::vector<Array> others = update(written.empty() ? unused : *written[0], std::move(stage));
  for (std::size_t k = 1; k < written.size(); ++k) *written[k] = others[k - 1];
}

}  // namespace treadle
