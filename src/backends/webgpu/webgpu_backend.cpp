#include "treadle/base/error.hpp"
#include "treadle/runtime/backend.hpp"

#ifdef TREADLE_HAS_WEBGPU
#include "backends/webgpu/driver.hpp"
#include "base/lists.hpp"
#endif

namespace treadle::webgpu {
namespace {

#ifdef TREADLE_HAS_WEBGPU

std::vector<DeviceInfo> list() {
  return map_list(adapters(), [](const Adapter& adapter) { return adapter.info; });
}

std::unique_ptr<backend::Driver> open(unsigned index, const DeviceOptions& options) {
  const Adapter& adapter = adapters().at(index);
  const Api& wgpu = loaded_api();
  WGPULimits limits{};
  wgpu.AdapterGetLimits(adapter.handle, &limits);
  const auto has_feature = [&](WGPUFeatureName feature) {
    return wgpu.AdapterHasFeature(adapter.handle, feature) != 0;
  };
  const Capabilities wanted = capabilities_of(adapter, limits, has_feature, options);
  return std::make_unique<WebGpuDriver>(std::make_unique<Context>(wgpu, adapter.handle, wanted.limits, wanted.features),
                                        wanted);
}

#else

std::vector<DeviceInfo> list() { throw DeviceError("Treadle was built without wgpu-native's headers"); }
// Never reached, since there is no device to open, but a back end must have it.
std::unique_ptr<backend::Driver> open(unsigned /*index*/, const DeviceOptions& /*options*/) { return nullptr; }

#endif

backend::Backend describe() {
  return {.name = "webgpu",
          .rank = 3,
          .remedy =
              "It needs wgpu-native 29 at build and at run time (make demo fetches it; for Python, install the package "
              "wgpu 0.33) and a Vulkan driver (Debian, Ubuntu: apt install libvulkan1 mesa-vulkan-drivers).",
          .list = list,
          .open = open};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::webgpu
