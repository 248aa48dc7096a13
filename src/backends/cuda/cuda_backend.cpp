#include <array>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/objects.hpp"
#include "base/lists.hpp"
#include "treadle/base/error.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::cuda {
namespace {

int device_at(unsigned index) {
  int device = 0;
  check(driver().cuDeviceGet(&device, static_cast<int>(index)), "find a device");
  return device;
}

class CudaDriver : public backend::Driver {
 public:
  // The primary context is the one that the CUDA runtime, and so every other library in the process, uses.
  explicit CudaDriver(unsigned index) : device_(device_at(index)) {
    check(driver().cuDevicePrimaryCtxRetain(&context_, device_), "open the device");
  }
  ~CudaDriver() override { driver().cuDevicePrimaryCtxRelease_v2(device_); }

  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target = {.dialect = Dialect::Cuda,
                         .subgroup_size = attribute(Attribute::WarpSize),
                         .max_workgroup_size = attribute(Attribute::MaxThreadsPerBlock),
                         .shared_bytes = attribute(Attribute::MaxSharedMemoryPerBlockOptin),
                         .has_tensor_cores = attribute(Attribute::ComputeCapabilityMajor) >= 8};
    std::size_t bytes = 0;
    check(driver().cuDeviceTotalMem_v2(&bytes, device_), "describe the device");
    properties.memory_bytes = bytes;
    properties.resident_threads =
        std::uint64_t{attribute(Attribute::MultiprocessorCount)} * attribute(Attribute::MaxThreadsPerMultiprocessor);
    return properties;
  }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    return std::make_unique<CudaStorage>(context_, bytes);
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& cache) override {
    const std::string source = generate_source(lowered, Dialect::Cuda);
    const auto capability = static_cast<int>(10 * attribute(Attribute::ComputeCapabilityMajor) +
                                             attribute(Attribute::ComputeCapabilityMinor));
    const std::string cubin = cache(cubin_key(source, capability), [&] { return compile_cubin(source, capability); });
    return std::make_unique<CudaProgram>(context_, cubin, lowered);
  }

  std::unique_ptr<backend::Queue> make_queue() override { return cuda::make_queue(context_); }

  std::unique_ptr<backend::Sequence> make_sequence(std::span<const backend::Dispatch> dispatches) override {
    return make_graph(context_, dispatches);
  }

 private:
  std::uint32_t attribute(Attribute which) const {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device_), "describe the device");
    return value;
  }

  int device_;
  Handle context_ = nullptr;
};

std::vector<DeviceInfo> list() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "count its devices");
  if (count == 0) throw DeviceError("the driver finds no GPU");
  nvrtc();
  return make_list(count, [](unsigned index) {
    std::array<char, 256> name{};
    check(driver().cuDeviceGetName(name.data(), name.size(), device_at(index)), "name a device");
    return DeviceInfo{"", name.data(), DeviceKind::Gpu};
  });
}

backend::Backend describe() {
  return {.name = "cuda",
          .rank = 0,
          .remedy = "It needs an NVIDIA GPU, its driver (libcuda), and NVRTC 12 or later from the CUDA toolkit.",
          .list = list,
          .open = [](unsigned index, const DeviceOptions&) { return std::make_unique<CudaDriver>(index); }};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::cuda
