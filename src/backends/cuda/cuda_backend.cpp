// The cuda and hip back ends.
#include <algorithm>
#include <array>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/staging.hpp"
#include "base/background.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::cuda {
namespace {

int device_at(const DriverApi& api, unsigned index) {
  int device = 0;
  api.check(api.cuDeviceGet(&device, static_cast<int>(index)), "find a device");
  return device;
}

int attribute_of(const DriverApi& api, int device, Attribute which) {
  int value = 0;
  api.check(api.cuDeviceGetAttribute(&value, api.platform == Platform::Hip ? which.hip : which.cuda, device),
            "describe the device");
  return value;
}

Compiler compiler_for(const DriverApi& api, int device) {
  if (api.platform == Platform::Hip) {
    HipDeviceProperties properties{};
    api.check(api.hipGetDeviceProperties(&properties, device), "describe the device");
    return Compiler::for_hip(properties.architecture.data());
  }
  int version = 0;
  api.check(api.cuDriverGetVersion(&version), "give its version");
  return Compiler::for_cuda(
      10 * attribute_of(api, device, capability_major) + attribute_of(api, device, capability_minor), version);
}

class CudaDriver : public backend::Driver {
 public:
  // The primary context is the one that the vendor's runtime, and so every other library in the process, uses.
  CudaDriver(Platform platform, unsigned index) : api_(started_driver(platform)), device_(device_at(api_, index)) {
    // The compiler's first call takes several times as long as later ones, and opening the context longer still.
    BackgroundTask warming([this] { compiler_.warm_up(); });
    warming.start();
    api_.check(api_.cuDevicePrimaryCtxRetain(&context_.handle, device_), "open the device");
    if (!is_hip()) staging_ = std::make_unique<Staging>(context_);
  }
  ~CudaDriver() override {
    staging_.reset();
    api_.cuDevicePrimaryCtxRelease_v2(device_);
  }

  DeviceProperties properties() const override {
    DeviceProperties properties;
    properties.target = {.dialect = dialect(),
                         .subgroup_size = attribute(warp_size),
                         .max_workgroup_size = attribute(threads_per_block),
                         .shared_bytes = attribute(shared_bytes_per_block),
                         .has_tensor_cores = !is_hip() && attribute(capability_major) >= 8,
                         .has_shortcuts = !is_hip(),
                         .matrices = compiler_.matrix_units()};
    std::size_t bytes = 0;
    api_.check(api_.cuDeviceTotalMem_v2(&bytes, device_), "describe the device");
    properties.memory_bytes = bytes;
    properties.resident_threads =
        std::uint64_t{attribute(multiprocessor_count)} * attribute(threads_per_multiprocessor);
    if (is_hip()) {
      // HIP counts a launch's threads in 32 bits, and does not promise that a waiting workgroup lets others run.
      properties.max_dispatch = UINT32_MAX / properties.target.max_workgroup_size;
      properties.forward_progress = false;
    }
    return properties;
  }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    return std::make_unique<CudaStorage>(context_, bytes);
  }

  std::unique_ptr<backend::Storage> wrap(void* address, std::shared_ptr<void> owner) override {
    return std::make_unique<CudaStorage>(context_, address, std::move(owner));
  }

  std::shared_ptr<std::byte> allocate_staging(std::uint64_t bytes) override {
    return staging_ ? staging_->allocate(bytes) : nullptr;
  }

  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& cache) override {
    const std::string source = generate_source(lowered, dialect());
    const std::string code = cache(compiler_.key_of(source), [&] { return compiler_.compile(source); });
    return std::make_unique<CudaProgram>(context_, code, lowered);
  }

  std::unique_ptr<backend::Queue> make_queue() override { return cuda::make_queue(context_, staging_.get()); }

  std::unique_ptr<backend::Queue> adopt_queue(void* stream) override {
    if (stream == nullptr && is_hip()) return nullptr;
    return cuda::make_queue(context_, staging_.get(),
                            stream == nullptr ? std::bit_cast<Handle>(legacy_stream) : stream);
  }

  std::unique_ptr<backend::Sequence> make_sequence(std::span<const backend::Dispatch> dispatches) override {
    return is_hip() ? Driver::make_sequence(dispatches) : make_graph(context_, dispatches);
  }

  double seconds_to_rebind() const override { return is_hip() ? 0 : 1.5e-6; }

 private:
  bool is_hip() const { return api_.platform == Platform::Hip; }
  Dialect dialect() const { return is_hip() ? Dialect::Hip : Dialect::Cuda; }

  std::uint32_t attribute(Attribute which) const { return attribute_of(api_, device_, which); }

  const DriverApi& api_;
  int device_;
  Compiler compiler_ = compiler_for(api_, device_);
  Context context_ = {api_};
  std::unique_ptr<Staging> staging_;
};

template <Platform platform>
std::vector<DeviceInfo> list_gpus() {
  const DriverApi& api = started_driver(platform);
  int count = 0;
  api.check(api.cuDeviceGetCount(&count), "count its devices");
  if (count == 0) throw DeviceError("the driver finds no GPU");
  std::vector<DeviceInfo> devices = make_list(count, [&](unsigned index) {
    std::array<char, 256> name{};
    api.check(api.cuDeviceGetName(name.data(), name.size(), device_at(api, index)), "name a device");
    DeviceInfo info = {.description = name.data()};
    try {
      compiler_for(api, device_at(api, index));
    } catch (const DeviceError& error) {
      info.obstacle = concat(info.description, ": ", error.what());
    }
    return info;
  });
  const auto is_usable = [](const DeviceInfo& device) { return device.obstacle.empty(); };
  if (std::ranges::none_of(devices, is_usable)) throw DeviceError(devices[0].obstacle);
  return devices;
}

template <Platform platform>
std::unique_ptr<backend::Driver> open_gpu(unsigned index, const DeviceOptions& /*options*/) {
  return std::make_unique<CudaDriver>(platform, index);
}

backend::Backend describe_cuda() {
  return {
      .name = "cuda",
      .rank = 0,
      .remedy =
          "It needs an NVIDIA GPU of compute capability 6.0 or later, its driver (libcuda), and NVRTC 12 or later: "
          "from the CUDA toolkit, or for Python "
          "the package nvidia-cuda-nvrtc (nvidia-cuda-nvrtc-cu12 with a CUDA 12 driver, or a card older than Turing).",
      .list = list_gpus<Platform::Cuda>,
      .open = open_gpu<Platform::Cuda>};
}

// It has never run on a GPU, so "auto" does not pick it.
backend::Backend describe_hip() {
  return {.name = "hip",
          .rank = 0,
          .remedy = "It needs an AMD GPU, its driver, and libamdhip64 and hipRTC from ROCm 5 to 7.",
          .list = list_gpus<Platform::Hip>,
          .open = open_gpu<Platform::Hip>,
          .automatic = false};
}

const backend::Registration cuda_registration(describe_cuda);
const backend::Registration hip_registration(describe_hip);

}  // namespace
}  // namespace treadle::cuda
