#include "backends/cuda/api.hpp"

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cuda {
namespace {

std::vector<std::string> nvrtc_names(int newest) {
  std::vector<std::string> names;
  for (int major = newest; major >= 12; --major) {
    names.push_back(concat("libnvrtc.so.", major));
    names.push_back(concat("/usr/local/cuda/lib64/libnvrtc.so.", major));
  }
  return names;
}

// NVRTC opens its builtins by name alone, and so finds them beside itself only if they are already loaded.
void load_builtins(const CompilerApi& api) {
  int major = 0;
  int minor = 0;
  api.nvrtcVersion(&major, &minor);
  const std::string name = concat("libnvrtc-builtins.so.", major, ".", minor);
  system::Library({name, "/usr/local/cuda/lib64/" + name}).keep_loaded();
}

/// The names of a library of ROCm, the newest first.
std::vector<std::string> rocm_names(std::string_view library, int newest, int oldest) {
  std::vector<std::string> names;
  for (int major = newest; major >= oldest; --major) {
    names.push_back(concat(library, ".so.", major));
    names.push_back(concat("/opt/rocm/lib/", library, ".so.", major));
  }
  return names;
}

std::vector<std::string> hip_names() { return rocm_names("libamdhip64", 7, 5); }

// The compiler is of the driver's own release. Early ones have it inside the driver's library.
std::vector<std::string> hiprtc_names() {
  int version = 0;
  // Without a GPU some releases give no version, and any can still compile.
  const bool known = driver(Platform::Hip).cuDriverGetVersion(&version) == 0;
  const int major = version / 10'000'000;
  return joined(rocm_names("libhiprtc", known ? major : 7, known ? major : 5), hip_names());
}

#define TREADLE_LOAD_FUNCTION(name, ...) library.load(api.name, #name);
#define TREADLE_LOAD_SHARED_FUNCTION(name, hip_name, ...) library.load(api.name, hip ? #hip_name : #name);

DriverApi load_driver(Platform platform) {
  const bool hip = platform == Platform::Hip;
  const system::Library library(hip ? hip_names() : std::vector<std::string>{"libcuda.so.1"});
  library.keep_loaded();
  DriverApi api = {platform};
  TREADLE_DRIVER_FUNCTIONS(TREADLE_LOAD_SHARED_FUNCTION)
  if (hip) {
    TREADLE_LOAD_FUNCTION(hipGetErrorString)
    TREADLE_LOAD_FUNCTION(hipGetDeviceProperties)
  } else {
    TREADLE_CUDA_ONLY_FUNCTIONS(TREADLE_LOAD_FUNCTION)
  }
  return api;
}

CompilerApi compiler_in(const system::Library& library, Platform platform) {
  const bool hip = platform == Platform::Hip;
  CompilerApi api = {platform};
  TREADLE_COMPILER_FUNCTIONS(TREADLE_LOAD_SHARED_FUNCTION)
  if (!hip) {
    TREADLE_NVRTC_ONLY_FUNCTIONS(TREADLE_LOAD_FUNCTION)
  }
  return api;
}

#undef TREADLE_LOAD_SHARED_FUNCTION
#undef TREADLE_LOAD_FUNCTION

template <Platform platform>
const DriverApi& driver_loaded_once() {
  static const DriverApi api = load_driver(platform);
  return api;
}

}  // namespace

void DriverApi::fail(Status status, std::string_view doing) const {
  const bool hip = platform == Platform::Hip;
  const char* reason = hip ? hipGetErrorString(status) : nullptr;
  if (!hip) cuGetErrorString(status, &reason);
  const std::string message =
      concat(hip ? "HIP" : "CUDA", " could not ", doing, ": ", reason != nullptr ? reason : concat("error ", status));
  if (status == out_of_memory) throw OutOfMemoryError(message);
  throw DeviceError(message);
}

const DriverApi& driver(Platform platform) {
  return platform == Platform::Hip ? driver_loaded_once<Platform::Hip>() : driver_loaded_once<Platform::Cuda>();
}

const DriverApi& started_driver(Platform platform) {
  const DriverApi& api = driver(platform);
  api.check(api.cuInit(0), "start");
  return api;
}

const CompilerApi& hiprtc() {
  static const CompilerApi api = [] {
    const system::Library library(hiprtc_names());
    library.keep_loaded();
    return compiler_in(library, Platform::Hip);
  }();
  return api;
}

std::optional<CompilerApi> find_nvrtc(int newest, const std::function<bool(const CompilerApi&)>& suits) {
  CompilerApi api;
  const auto chosen = system::Library::find(nvrtc_names(newest), [&](const system::Library& library) {
    api = compiler_in(library, Platform::Cuda);
    if (!suits(api)) return false;
    load_builtins(api);
    return true;
  });
  if (!chosen) return std::nullopt;
  chosen->keep_loaded();
  return api;
}

CompilerApi load_nvrtc(int newest, const std::function<void(const CompilerApi&)>& accept) {
  CompilerApi api;
  const system::Library chosen(nvrtc_names(newest), [&](const system::Library& library) {
    api = compiler_in(library, Platform::Cuda);
    accept(api);
    load_builtins(api);
  });
  chosen.keep_loaded();
  return api;
}

}  // namespace treadle::cuda
