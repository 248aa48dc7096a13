#include "backends/interpreter/machine.hpp"
#include "base/system.hpp"

namespace treadle::interpreter {
namespace {

class InterpretedProgram : public host::HostProgram {
 public:
  InterpretedProgram(ir::Function function, std::uint32_t subgroup_size)
      : function_(std::move(function)), subgroup_size_(subgroup_size) {}

  void run(const host::HostDispatch& dispatch, std::uint32_t first, std::uint32_t end) const override {
    run_workgroups(function_, subgroup_size_, dispatch, first, end);
  }

 private:
  ir::Function function_;
  std::uint32_t subgroup_size_;
};

class InterpreterDriver : public host::HostDriver {
 public:
  explicit InterpreterDriver(const DeviceOptions& options) {
    const std::uint32_t wanted = options.subgroup_size.value_or(subgroup_size_);
    if (std::has_single_bit(wanted) && wanted <= 128) subgroup_size_ = wanted;
  }

  // It has a CUDA device's shape, so that by default it runs the very kernels that one would.
  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target.subgroup_size = subgroup_size_;
    properties.memory_bytes = system::physical_memory();
    properties.resident_threads = 1024ULL * system::core_count();
    return properties;
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& /*cache*/) override {
    return std::make_unique<InterpretedProgram>(lowered, subgroup_size_);
  }

 private:
  std::uint32_t subgroup_size_ = 32;
};

backend::Backend describe() {
  return {.name = "interpreter",
          .rank = 1,
          .remedy = "",
          .list = []() -> std::vector<DeviceInfo> { return {{"", "Treadle's interpreter", DeviceKind::EmulatedGpu}}; },
          .open = [](unsigned, const DeviceOptions& options) { return std::make_unique<InterpreterDriver>(options); }};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::interpreter
