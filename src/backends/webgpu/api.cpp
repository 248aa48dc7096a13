#include "backends/webgpu/api.hpp"

#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {

Api::Api(const EntryPoints& functions) {
  const auto load = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(functions(name));
    if (function == nullptr) throw DeviceError(concat("wgpu-native has no ", name));
  };
  load(GetVersion, "wgpuGetVersion");
  // The structures change between major versions, with no sign but this.
  const std::uint32_t major = GetVersion() >> 24;
  if (major != 29) throw DeviceError(concat("wgpu-native is version ", major, ", not 29"));
#define TREADLE_LOAD_FUNCTION(name) load(name, "wgpu" #name);
  TREADLE_WGPU_FUNCTIONS(TREADLE_LOAD_FUNCTION)
#undef TREADLE_LOAD_FUNCTION
}

const Api& loaded_api() {
  static const Api loaded = [] {
    std::optional<Api> api;
    // Another version may be installed for other programs.
    const auto load_from = [&](const system::Library& library) {
      api.emplace([&](std::string_view name) {
        WGPUProc function = nullptr;
        library.load(function, std::string(name).c_str());
        return function;
      });
    };
    system::Library({"libwgpu_native.so"}, load_from).keep_loaded();
    // A Vulkan driver's exit handlers may wait for its threads, which a forked child does not have.
    system::at_fork(nullptr, nullptr, system::skip_exit_handlers);
    return api.value();
  }();
  return loaded;
}

}  // namespace treadle::webgpu
