#include "array/eager/host_kernel.hpp"

#include "array/placement/placement.hpp"
#include "runtime/kernel/kernel_traced.hpp"

namespace treadle::lazy::eager {
namespace {

/// What the interpreter takes for a call, and for each node of a loop.
constexpr double call_seconds = 2e-6;
constexpr double node_seconds = 10e-9;
/// About what loading a kernel from the disk cache takes.
constexpr double seconds_before_compiling = 0.5e-3;

}  // namespace

HostKernel::HostKernel(Kernel kernel, std::size_t numbers) : kernel_(std::move(kernel)), numbers_(numbers) {
  // The last is the report.
  const auto buffers = static_cast<std::uint16_t>(kernel_.traced().arguments.buffers.size());
  for (std::uint16_t k = 0; k <= buffers; ++k) {
    variant_.buffers.push_back({.aligned = false, .first_binding = k});
    variant_.bindings.push_back(k);
  }
  variant_.wide_index = true;
}

void HostKernel::use(std::shared_ptr<const CompiledKernel> form) {
  in_use_ = std::move(form);
  dispatch_ = {std::vector<void*>(in_use_->bindings.size()), {}, 1, true};
  number_places_.clear();
  for (const ir::Parameter& parameter : in_use_->parameters) {
    std::uint64_t value = parameter.origin == ir::Origin::FirstWorkgroup ? 0 : 1;
    if (parameter.origin == ir::Origin::BufferSize) value = UINT64_MAX;
    if (parameter.origin == ir::Origin::Argument) {
      value = kernel_.traced().arguments.scalars[parameter.argument].number().bits;
      if (parameter.argument < numbers_) number_places_.emplace_back(dispatch_.parameters.size(), parameter.argument);
    }
    dispatch_.parameters.push_back(value);
  }
  entry_ = static_cast<const host::HostProgram&>(*in_use_->program).entry();
}

void HostKernel::prepare(std::int64_t items) {
  DeviceState& host = *host_device().state();
  interpreted_seconds_ += call_seconds + static_cast<double>(items * kernel_.code().nodes.size()) * node_seconds;
  if (!compiled_ && interpreted_seconds_ > seconds_before_compiling) {
    about_to_block();
    compiled_ = host.compiled(kernel_, variant_);
    compiled_->building->start();
  }
  if (compiled_ && compiled_->building->has_failed()) compiled_->building->finish();
  if (compiled_ && compiled_->building->is_done()) return use(compiled_);
  if (!in_use_) use(host.interpreted(kernel_, variant_));
}

void HostKernel::run(void* const* buffers, const std::uint64_t* numbers, std::int64_t items) {
  if (entry_.load(std::memory_order_relaxed) == nullptr) prepare(items);
  for (std::size_t k = 0; k < dispatch_.buffers.size(); ++k) dispatch_.buffers[k] = buffers[in_use_->bindings[k]];
  for (const auto& [parameter, number] : number_places_) dispatch_.parameters[parameter] = numbers[number];
  if (!run_if_compiled(dispatch_.buffers.data()))
    static_cast<const host::HostProgram&>(*in_use_->program).run(dispatch_);
}

}  // namespace treadle::lazy::eager
