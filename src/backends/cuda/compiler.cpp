#include "backends/cuda/compiler.hpp"

#include <memory>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cuda {
namespace {

// A product and a sum are fused only where the kernel asks, so that devices agree. HIP's source says so itself.
std::vector<std::string> compile_options(Platform platform, const std::string& architecture) {
  if (platform == Platform::Hip) return {"--offload-arch=" + architecture, "-O3", "-w"};
  return {"--gpu-architecture=" + architecture, "--fmad=false", "--disable-warnings"};
}

std::string fetch(Handle program, Status (*size_of_text)(Handle, std::size_t*), Status (*read)(Handle, char*)) {
  std::size_t size = 0;
  size_of_text(program, &size);
  std::string text(size, '\0');
  read(program, text.data());
  return text;
}

}  // namespace

std::string compile_code(Platform platform, const std::string& source, const std::string& architecture) {
  const CompilerApi& api = compiler(platform);
  const std::string name = platform == Platform::Hip ? "hipRTC" : "NVRTC";
  Handle program = nullptr;
  if (api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
    throw DeviceError(name + " could not start a program");
  }
  const std::unique_ptr<Handle, Status (*)(Handle*)> owner(&program, api.nvrtcDestroyProgram);
  const std::vector<std::string> options = compile_options(platform, architecture);
  const auto pointers = map_list(options, [](const std::string& option) { return option.c_str(); });
  if (api.nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data()) != 0) {
    throw DeviceError(name + " failed:\n" + fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));
  }
  return fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
}

Digest code_key(Platform platform, const std::string& source, const std::string& architecture) {
  int major = 0;
  int minor = 0;
  compiler(platform).nvrtcVersion(&major, &minor);
  // hipRTC gives one version in many releases.
  if (platform == Platform::Hip) driver(platform).cuDriverGetVersion(&minor);
  return Digest().add(concat(major, ".", minor, " ", join(compile_options(platform, architecture)))).add(source);
}

}  // namespace treadle::cuda
