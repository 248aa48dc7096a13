#include "backends/webgpu/api.hpp"

#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {

const Api& wgpu() {
  static const Api loaded = [] {
    const system::Library library({"libwgpu_native.so"});
    decltype(&wgpuGetVersion) get_version = nullptr;
    library.load(get_version, "wgpuGetVersion");
    // The structures change between major versions, with no sign but this.
    const std::uint32_t major = get_version() >> 24;
    if (major != 27) throw DeviceError(concat("libwgpu_native.so is version ", major, ", not 27"));
    library.keep_loaded();
    // A Vulkan driver's exit handlers may wait for its threads, which a forked child does not have.
    system::in_forked_children(system::skip_exit_handlers);

    Api api;
#define TREADLE_LOAD_FUNCTION(name) library.load(api.name, "wgpu" #name);
#define TREADLE_LOAD_RELEASE(type) TREADLE_LOAD_FUNCTION(type##Release)
    TREADLE_WGPU_FUNCTIONS(TREADLE_LOAD_FUNCTION)
    TREADLE_WGPU_OBJECTS(TREADLE_LOAD_RELEASE)
#undef TREADLE_LOAD_RELEASE
#undef TREADLE_LOAD_FUNCTION
    return api;
  }();
  return loaded;
}

}  // namespace treadle::webgpu
