// A user's kernel on arrays and references.
#include <deque>

#include "array/record/reference.hpp"
#include "array/record/writes.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

/// One launch, as a stage that overwrites the bases of the arguments that the kernel stores to.
class KernelLaunch {
 public:
  KernelLaunch(const Kernel& kernel, const std::vector<KernelArgument>& arguments)
      : kernel_(kernel),
        stage_{.name = kernel.code().name, .work = nullptr, .may_fail = !kernel.code().messages.empty(), .passes = 4} {
    const std::vector<ir::MemoryUse>& uses = kernel.traced().uses;
    std::size_t buffers = 0;
    for (const KernelArgument& argument : arguments) {
      if (const Scalar* number = std::get_if<Scalar>(&argument)) {
        slots_.push_back({.number = *number});
        continue;
      }
      const bool is_written = buffers < uses.size() && uses[buffers].written;
      ++buffers;
      const ArrayRef* reference = std::get_if<ArrayRef>(&argument);
      if (!is_written) {
        add_read(reference != nullptr ? reference->value() : *std::get<Array*>(argument));
      } else if (reference != nullptr) {
        add_written(*reference);
      } else {
        add_written(*std::get<Array*>(argument));
      }
    }
  }

  void run(const Count& count) {
    stage_.work = [kernel = kernel_, count, slots = slots_](Stream& stream, const StageData& data) {
      lazy::note_unknown_work(stream.device());
      // An Argument only points to its buffer.
      std::deque<Buffer<>> ranges;
      stream.launch_with(kernel, count, map_list(slots, [&](const Slot& slot) -> Stream::Argument {
                           if (slot.number) return *slot.number;
                           if (!slot.is_written) return data.inputs[slot.place];
                           return ranges.emplace_back(data.outputs[slot.place].slice(slot.first, slot.size));
                         }));
    };
    // A kernel that only checks or prints must run too.
    Array unused = Array::constant({Scalar(false), Scalar(false)}, bool_);
    if (bases_.empty()) bases_.push_back(&unused);
    lazy::write_by_stage(bases_, lazy::call_of(std::move(stage_)), true);
    for (const auto& [reference, packed] : written_back_) reference.assign(packed.value());
  }

 private:
  /// An argument is a number, one of the stage's inputs, or a range of one of its outputs.
  struct Slot {
    std::optional<Scalar> number{};
    bool is_written = false;
    std::size_t place = 0;
    std::uint64_t first = 0;
    std::uint64_t size = 0;
  };

  void add_read(const Array& array) {
    slots_.push_back({.place = stage_.inputs.size()});
    stage_.inputs.emplace_back(lazy::resolved(array));
  }

  void add_range(Array& base, std::int64_t first, std::int64_t size) {
    const std::uint64_t parts = base.dtype().parts();
    slots_.push_back(
        {.is_written = true, .place = find_or_append(bases_, &base), .first = first * parts, .size = size * parts});
  }

  void add_written(Array& array) {
    if (std::ranges::count(bases_, &array) != 0) {
      throw ArgumentError(concat(stage_.name, ": one array is given for two arguments that the kernel writes"));
    }
    array = detach(array);
    add_range(array, 0, array.size());
  }

  void add_written(const ArrayRef& reference) {
    reference.require_writable(stage_.name);
    const ArrayLayout layout = reference.layout();
    if (reference.has_items_of_base() && layout.is_contiguous()) {
      return add_range(reference.base()->value(), layout.size() == 0 ? 0 : layout.offset, layout.size());
    }
    // A kernel takes consecutive items, so these are gathered first and written back after.
    add_written(written_back_.emplace_back(reference, ArrayRef(detach(reference.value()))).second);
  }

  const Kernel& kernel_;
  Stage stage_;
  std::vector<Slot> slots_;
  std::vector<Array*> bases_;
  std::vector<std::pair<ArrayRef, ArrayRef>> written_back_;
};

}  // namespace

void launch(const Kernel& kernel, const Count& count, const std::vector<KernelArgument>& arguments) {
  const auto lock = lazy::lock_graph();
  KernelLaunch(kernel, arguments).run(count);
}

}  // namespace treadle
