#include "backends/cuda/compiler.hpp"

#include <memory>

#include "backends/cuda/api.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cuda {
namespace {

// A product and a sum are fused only where the kernel asks, so that devices agree.
std::vector<std::string> compile_options(int capability) {
  return {concat("--gpu-architecture=sm_", capability), "--fmad=false", "--disable-warnings"};
}

std::string fetch(Handle program, Status (*size_of_text)(Handle, std::size_t*), Status (*read)(Handle, char*)) {
  std::size_t size = 0;
  size_of_text(program, &size);
  std::string text(size, '\0');
  read(program, text.data());
  return text;
}

}  // namespace

std::string compile_cubin(const std::string& source, int capability) {
  const NvrtcApi& api = nvrtc();
  Handle program = nullptr;
  if (api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
    throw DeviceError("NVRTC could not start a program");
  }
  const std::unique_ptr<Handle, Status (*)(Handle*)> owner(&program, api.nvrtcDestroyProgram);
  const std::vector<std::string> options = compile_options(capability);
  const auto pointers = map_list(options, [](const std::string& option) { return option.c_str(); });
  if (api.nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data()) != 0) {
    throw DeviceError("NVRTC failed:\n" + fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));
  }
  return fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
}

Digest cubin_key(const std::string& source, int capability) {
  int major = 0;
  int minor = 0;
  nvrtc().nvrtcVersion(&major, &minor);
  return Digest().add(concat("nvrtc ", major, ".", minor, " ", join(compile_options(capability)))).add(source);
}

}  // namespace treadle::cuda
