#include <cstring>

#include "backends/interpreter/program.hpp"
#include "backends/interpreter/shadow.hpp"
#include "base/system.hpp"

namespace treadle::interpreter {
namespace {

class InterpreterDriver : public host::HostDriver {
 public:
  explicit InterpreterDriver(const DeviceOptions& options) : checking_(options.checking) {
    const std::uint32_t wanted = options.subgroup_size.value_or(subgroup_size_);
    if (std::has_single_bit(wanted) && wanted <= 128) subgroup_size_ = wanted;
  }

  // It has a CUDA device's shape, so that by default it runs the very kernels that one would.
  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target.subgroup_size = subgroup_size_;
    properties.memory_bytes = system::physical_memory();
    properties.resident_threads = 1024ULL * system::core_count();
    properties.finds_faults = true;
    return properties;
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& /*cache*/) override {
    return make_program(lowered, subgroup_size_, checking_);
  }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    if (!checking_) return HostDriver::allocate(bytes);
    std::unique_ptr<backend::Storage> shadow = HostDriver::allocate(bytes);
    std::memset(host::bytes_of(*shadow), 0, bytes);
    return shadowed(HostDriver::allocate(bytes), std::move(shadow));
  }

  std::unique_ptr<backend::Queue> make_queue() override {
    return checking_ ? shadowing(HostDriver::make_queue()) : HostDriver::make_queue();
  }

 private:
  std::uint32_t subgroup_size_ = 32;
  bool checking_;
};

backend::Backend describe() {
  return {.name = "interpreter",
          .rank = 1,
          .remedy = "",
          .list = []() -> std::vector<DeviceInfo> { return {{"", "Treadle's interpreter", DeviceKind::EmulatedGpu}}; },
          .open = [](unsigned, const DeviceOptions& options) { return std::make_unique<InterpreterDriver>(options); },
          .survives_fork = true};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::interpreter
