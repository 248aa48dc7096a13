#include "backends/cuda/api.hpp"

#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cuda {
namespace {

void check_with(const DriverApi& api, Status status, std::string_view doing) {
  if (status == 0) return;
  const char* reason = nullptr;
  api.cuGetErrorString(status, &reason);
  const std::string message =
      concat("CUDA could not ", doing, ": ", reason != nullptr ? reason : concat("error ", status));
  if (status == out_of_memory) throw OutOfMemoryError(message);
  throw DeviceError(message);
}

// A driver runs the code of its own major version and of older ones. Without a driver any version can still compile.
std::vector<std::string> nvrtc_names() {
  int version = 0;
  try {
    driver().cuDriverGetVersion(&version);
  } catch (const DeviceError&) {
    version = 13000;
  }
  std::vector<std::string> names;
  for (int major = std::max(version / 1000, 12); major >= 12; --major) {
    names.push_back(concat("libnvrtc.so.", major));
    names.push_back(concat("/usr/local/cuda/lib64/libnvrtc.so.", major));
  }
  return names;
}

// NVRTC opens its builtins by name alone, and so finds them beside itself only if they are already loaded.
void load_builtins(const NvrtcApi& api) {
  int major = 0;
  int minor = 0;
  api.nvrtcVersion(&major, &minor);
  const std::string name = concat("libnvrtc-builtins.so.", major, ".", minor);
  system::Library({name, "/usr/local/cuda/lib64/" + name}).keep_loaded();
}

}  // namespace

#define TREADLE_LOAD_FUNCTION(name, ...) library.load(api.name, #name);

const DriverApi& driver() {
  static const DriverApi loaded = [] {
    const system::Library library({"libcuda.so.1"});
    library.keep_loaded();
    DriverApi api;
    TREADLE_CUDA_FUNCTIONS(TREADLE_LOAD_FUNCTION)
    check_with(api, api.cuInit(0), "start");
    return api;
  }();
  return loaded;
}

const NvrtcApi& nvrtc() {
  static const NvrtcApi loaded = [] {
    const system::Library library(nvrtc_names());
    library.keep_loaded();
    NvrtcApi api;
    TREADLE_NVRTC_FUNCTIONS(TREADLE_LOAD_FUNCTION)
    load_builtins(api);
    return api;
  }();
  return loaded;
}

#undef TREADLE_LOAD_FUNCTION

void check(Status status, std::string_view doing) {
  if (status != 0) check_with(driver(), status, doing);
}

}  // namespace treadle::cuda
