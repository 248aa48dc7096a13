#pragma once

#include "backends/host/host_driver.hpp"
#include "runtime/device/device_state.hpp"

namespace treadle::lazy::eager {

/// A kernel of one thread that the caller runs itself, on memory that no queue is using. It is interpreted until that
/// has cost enough to be worth a compile, and then until the compiler has finished in the background. Both forms give
/// the same bits. The graph's lock guards it.
class HostKernel {
 public:
  /// The kernel declares its buffers and `numbers` u64s, and reports nothing.
  HostKernel(Kernel kernel, std::size_t numbers);

  /// `items` is about how many turns its loops take.
  void run(void* const* buffers, const std::uint64_t* numbers, std::int64_t items);
  /// The same without the lock, for a kernel that uses all its buffers and has no numbers. Gives false until it has
  /// been compiled.
  bool run_if_compiled(void* const* buffers) const {
    const host::HostProgram::Entry entry = entry_.load(std::memory_order_acquire);
    if (entry != nullptr) entry(buffers, dispatch_.parameters.data(), 0, 1, 1);
    return entry != nullptr;
  }

 private:
  void prepare(std::int64_t items);
  void use(std::shared_ptr<const CompiledKernel> form);

  Kernel kernel_;
  std::size_t numbers_;
  Variant variant_;
  double interpreted_seconds_ = 0;
  std::shared_ptr<const CompiledKernel> compiled_;
  std::shared_ptr<const CompiledKernel> in_use_;
  host::HostDispatch dispatch_;
  std::atomic<host::HostProgram::Entry> entry_ = nullptr;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> number_places_;  ///< A parameter, and the number that it takes.
};

}  // namespace treadle::lazy::eager
