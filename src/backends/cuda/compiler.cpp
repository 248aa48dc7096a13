#include "backends/cuda/compiler.hpp"

#include <algorithm>
#include <memory>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/kernel_source.hpp"

namespace treadle::cuda {
namespace {

/// In the form of a driver's, such as 12040 for 12.4.
int version_of(const CompilerApi& api) {
  int major = 0;
  int minor = 0;
  api.nvrtcVersion(&major, &minor);
  return 1000 * major + 10 * minor;
}

std::string version_text(int version) { return concat(version / 1000, ".", version % 1000 / 10); }

std::string capability_text(int capability) {
  return concat("compute capability ", capability / 10, ".", capability % 10);
}

/// In ascending order.
std::vector<int> capabilities_of(const CompilerApi& api) {
  int count = 0;
  api.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> capabilities(count);
  if (count == 0 || api.nvrtcGetSupportedArchs(capabilities.data()) != 0) throw DeviceError("NVRTC lists no GPU");
  return capabilities;
}

void require_usable_ptx(const CompilerApi& api, int capability, int driver_version) {
  const std::string refusal =
      concat("NVRTC ", version_text(version_of(api)), " does not compile for ", capability_text(capability));
  if (capability < capabilities_of(api).front())
    throw DeviceError(refusal + "; install NVRTC 12 (nvidia-cuda-nvrtc-cu12)");
  if (version_of(api) > driver_version) throw DeviceError(refusal + ", and its PTX needs a newer driver");
}

std::string fetch(Handle program, Status (*size_of_text)(Handle, std::size_t*), Status (*read)(Handle, char*)) {
  std::size_t size = 0;
  size_of_text(program, &size);
  std::string text(size, '\0');
  read(program, text.data());
  return text;
}

}  // namespace

Compiler Compiler::for_cuda(int capability, int driver_version) {
  if (capability < oldest_capability) {
    throw DeviceError(
        concat("it has ", capability_text(capability), ", and Treadle needs ", oldest_capability / 10, ".0 or later"));
  }
  // A driver runs the machine code of its own major version and of older ones, but only PTX that is no newer than it.
  const int newest = driver_version / 1000;
  if (newest < 12)
    throw DeviceError(concat("the driver runs CUDA ", version_text(driver_version), ", not 12 or later"));
  const auto knows_the_card = [&](const CompilerApi& api) {
    return std::ranges::count(capabilities_of(api), capability) != 0;
  };
  if (const auto api = find_nvrtc(newest, knows_the_card))
    return {*api, concat("sm_", capability, capability == 90 ? "a" : "")};

  // The driver can compile PTX that was made for an older card.
  const CompilerApi api =
      load_nvrtc(newest, [&](const CompilerApi& found) { require_usable_ptx(found, capability, driver_version); });
  const std::vector<int> known = capabilities_of(api);
  return {api, concat("compute_", *std::prev(std::ranges::upper_bound(known, capability)))};
}

Compiler Compiler::for_hip(std::string architecture) { return {hiprtc(), std::move(architecture)}; }

MatrixUnits Compiler::matrix_units() const {
  if (api_.platform == Platform::Hip) return {};
  const int capability = std::stoi(architecture_.substr(architecture_.find('_') + 1));
  return {.warpgroups = architecture_ == "sm_90a", .fp8 = capability >= 89 && version_of(api_) >= 12040};
}

// A product and a sum are fused only where the kernel asks, so that devices agree. HIP's source says so itself.
std::vector<std::string> Compiler::options() const {
  if (api_.platform == Platform::Hip) return {"--offload-arch=" + architecture_, "-O3", "-w"};
  std::vector<std::string> options = {"--gpu-architecture=" + architecture_, "--fmad=false", "--disable-warnings"};
  // It leaves out the declarations of textures and of the device runtime, which take 5 ms to read.
  if (version_of(api_) >= 12040) options.emplace_back("--minimal");
  return options;
}

void Compiler::warm_up() const {
  if (api_.platform == Platform::Cuda) compile(source_of(Kernel({}, "warm_up", Workgroup(), [] {}), Dialect::Cuda));
}

std::string Compiler::compile(const std::string& source) const {
  const CompilerApi& api = api_;
  const std::string name = api.platform == Platform::Hip ? "hipRTC" : "NVRTC";
  Handle program = nullptr;
  if (api.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
    throw DeviceError(name + " could not start a program");
  }
  const std::unique_ptr<Handle, Status (*)(Handle*)> owner(&program, api.nvrtcDestroyProgram);
  const std::vector<std::string> texts = options();
  const auto pointers = map_list(texts, [](const std::string& option) { return option.c_str(); });
  if (api.nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data()) != 0) {
    throw DeviceError(name + " failed:\n" + fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog));
  }
  if (architecture_.starts_with("compute_")) return fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
  return fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
}

Digest Compiler::key_of(const std::string& source) const {
  int release = 0;
  // hipRTC gives one version in many releases.
  if (api_.platform == Platform::Hip) driver(Platform::Hip).cuDriverGetVersion(&release);
  return Digest().add(concat(version_of(api_), " ", release, " ", join(options()))).add(source);
}

}  // namespace treadle::cuda
