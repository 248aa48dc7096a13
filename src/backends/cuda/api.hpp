// The parts of CUDA's and HIP's drivers and compilers that Treadle calls, declared here so that building needs no SDK.
// HIP mirrors CUDA's driver, so one table serves both, under CUDA's names.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace treadle::cuda {

enum class Platform : std::uint8_t { Cuda, Hip };

using Status = int;
using Handle = void*;  ///< A context, module, function, stream, event or program.
using DevicePointer = unsigned long long;

// The same in both.
constexpr Status out_of_memory = 2;
constexpr Status not_ready = 600;
constexpr unsigned stream_non_blocking = 1;
constexpr std::uintptr_t legacy_stream = 1;
constexpr unsigned event_without_timing = 2;

/// The number of a device's attribute in each.
struct Attribute {
  int cuda;
  int hip;
};
constexpr Attribute threads_per_block = {1, 56};
constexpr Attribute warp_size = {10, 87};
constexpr Attribute multiprocessor_count = {16, 63};
constexpr Attribute threads_per_multiprocessor = {39, 57};
constexpr Attribute capability_major = {75, 23};
constexpr Attribute capability_minor = {76, 61};
constexpr Attribute shared_bytes_per_block = {97, 74};

constexpr int max_dynamic_shared_bytes = 8;  ///< An attribute of a CUDA function.

/// CUDA_KERNEL_NODE_PARAMS_v2.
struct KernelNodeParams {
  Handle function;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void** arguments;
  void** extra = nullptr;
  Handle kernel = nullptr;
  Handle context = nullptr;
};

/// hipDeviceProp_t as HIP 5 has it. Later releases keep that layout under the same symbol.
struct alignas(8) HipDeviceProperties {
  std::array<char, 396> before;
  std::array<char, 256> architecture;  ///< Such as "gfx90a:sramecc+:xnack-".
  std::array<char, 140> after;
};

// Each row is CUDA's symbol, HIP's, and the parameters. All return a Status.
#define TREADLE_DRIVER_FUNCTIONS(ROW)                                                                            \
  ROW(cuInit, hipInit, unsigned)                                                                                 \
  ROW(cuDriverGetVersion, hipDriverGetVersion, int*)                                                             \
  ROW(cuDeviceGetCount, hipGetDeviceCount, int*)                                                                 \
  ROW(cuDeviceGet, hipDeviceGet, int*, int)                                                                      \
  ROW(cuDeviceGetName, hipDeviceGetName, char*, int, int)                                                        \
  ROW(cuDeviceGetAttribute, hipDeviceGetAttribute, int*, int, int)                                               \
  ROW(cuDeviceTotalMem_v2, hipDeviceTotalMem, std::size_t*, int)                                                 \
  ROW(cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain, Handle*, int)                                         \
  ROW(cuDevicePrimaryCtxRelease_v2, hipDevicePrimaryCtxRelease, int)                                             \
  ROW(cuCtxSetCurrent, hipCtxSetCurrent, Handle)                                                                 \
  ROW(cuCtxGetCurrent, hipCtxGetCurrent, Handle*)                                                                \
  ROW(cuCtxSynchronize, hipDeviceSynchronize)                                                                    \
  ROW(cuMemAlloc_v2, hipMalloc, DevicePointer*, std::size_t)                                                     \
  ROW(cuMemFree_v2, hipFree, DevicePointer)                                                                      \
  ROW(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, DevicePointer, const void*, std::size_t, Handle)                 \
  ROW(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, void*, DevicePointer, std::size_t, Handle)                       \
  ROW(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, DevicePointer, DevicePointer, std::size_t, Handle)               \
  ROW(cuModuleLoadData, hipModuleLoadData, Handle*, const void*)                                                 \
  ROW(cuModuleUnload, hipModuleUnload, Handle)                                                                   \
  ROW(cuModuleGetFunction, hipModuleGetFunction, Handle*, Handle, const char*)                                   \
  ROW(cuLaunchKernel, hipModuleLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, Handle, void**, void**)                                                                          \
  ROW(cuStreamCreate, hipStreamCreateWithFlags, Handle*, unsigned)                                               \
  ROW(cuStreamDestroy_v2, hipStreamDestroy, Handle)                                                              \
  ROW(cuStreamSynchronize, hipStreamSynchronize, Handle)                                                         \
  ROW(cuStreamWaitEvent, hipStreamWaitEvent, Handle, Handle, unsigned)                                           \
  ROW(cuEventCreate, hipEventCreateWithFlags, Handle*, unsigned)                                                 \
  ROW(cuEventDestroy_v2, hipEventDestroy, Handle)                                                                \
  ROW(cuEventRecord, hipEventRecord, Handle, Handle)                                                             \
  ROW(cuEventQuery, hipEventQuery, Handle)                                                                       \
  ROW(cuEventSynchronize, hipEventSynchronize, Handle)                                                           \
  ROW(cuEventElapsedTime, hipEventElapsedTime, float*, Handle, Handle)

#define TREADLE_COMPILER_FUNCTIONS(ROW)                                                                    \
  ROW(nvrtcVersion, hiprtcVersion, int*, int*)                                                             \
  ROW(nvrtcCreateProgram, hiprtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, \
      const char* const*)                                                                                  \
  ROW(nvrtcDestroyProgram, hiprtcDestroyProgram, Handle*)                                                  \
  ROW(nvrtcCompileProgram, hiprtcCompileProgram, Handle, int, const char* const*)                          \
  ROW(nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, Handle, std::size_t*)                               \
  ROW(nvrtcGetProgramLog, hiprtcGetProgramLog, Handle, char*)                                              \
  ROW(nvrtcGetCUBINSize, hiprtcGetCodeSize, Handle, std::size_t*)                                          \
  ROW(nvrtcGetCUBIN, hiprtcGetCode, Handle, char*)

// These have one symbol. HIP's graphs take no kernels of modules in some releases.
#define TREADLE_CUDA_ONLY_FUNCTIONS(ROW)                                                               \
  ROW(cuGetErrorString, Status, const char**)                                                          \
  ROW(cuStreamGetCtx, Handle, Handle*)                                                                 \
  ROW(cuMemHostAlloc, void**, std::size_t, unsigned)                                                   \
  ROW(cuMemFreeHost, void*)                                                                            \
  ROW(cuFuncSetAttribute, Handle, int, int)                                                            \
  ROW(cuTensorMapEncodeTiled, void*, int, unsigned, void*, const std::uint64_t*, const std::uint64_t*, \
      const unsigned*, const unsigned*, int, int, int, int)                                            \
  ROW(cuGraphCreate, Handle*, unsigned)                                                                \
  ROW(cuGraphDestroy, Handle)                                                                          \
  ROW(cuGraphAddKernelNode_v2, Handle*, Handle, const Handle*, std::size_t, const KernelNodeParams*)   \
  ROW(cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long)                                \
  ROW(cuGraphExecKernelNodeSetParams_v2, Handle, Handle, const KernelNodeParams*)                      \
  ROW(cuGraphExecDestroy, Handle)                                                                      \
  ROW(cuGraphLaunch, Handle, Handle)

#define TREADLE_NVRTC_ONLY_FUNCTIONS(ROW)    \
  ROW(nvrtcGetNumSupportedArchs, int*)       \
  ROW(nvrtcGetSupportedArchs, int*)          \
  ROW(nvrtcGetPTXSize, Handle, std::size_t*) \
  ROW(nvrtcGetPTX, Handle, char*)

#define TREADLE_DECLARE_FUNCTION(name, ...) Status (*name)(__VA_ARGS__) = nullptr;
#define TREADLE_DECLARE_SHARED_FUNCTION(name, hip_name, ...) TREADLE_DECLARE_FUNCTION(name, __VA_ARGS__)
/// The other platform's own functions are null.
struct DriverApi {
  Platform platform = Platform::Cuda;
  TREADLE_DRIVER_FUNCTIONS(TREADLE_DECLARE_SHARED_FUNCTION)
  TREADLE_CUDA_ONLY_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
  const char* (*hipGetErrorString)(Status) = nullptr;
  Status (*hipGetDeviceProperties)(HipDeviceProperties*, int) = nullptr;

  /// Throws DeviceError, or OutOfMemoryError, unless a call succeeded.
  void check(Status status, std::string_view doing) const {
    if (status != 0) fail(status, doing);
  }
  [[noreturn]] void fail(Status status, std::string_view doing) const;
};
struct CompilerApi {
  Platform platform = Platform::Cuda;
  TREADLE_COMPILER_FUNCTIONS(TREADLE_DECLARE_SHARED_FUNCTION)
  TREADLE_NVRTC_ONLY_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
};
#undef TREADLE_DECLARE_SHARED_FUNCTION
#undef TREADLE_DECLARE_FUNCTION

/// These load their library on first use, or throw DeviceError. A driver must be started before any other call.
const DriverApi& driver(Platform platform);
const DriverApi& started_driver(Platform platform);
const CompilerApi& hiprtc();

/// The newest NVRTC, of major version `newest` or an older one, that `suits`.
std::optional<CompilerApi> find_nvrtc(int newest, const std::function<bool(const CompilerApi&)>& suits);
/// The same for one that must exist. `accept` refuses one by throwing DeviceError, and if it refuses all, the first
/// refusal is thrown.
CompilerApi load_nvrtc(int newest, const std::function<void(const CompilerApi&)>& accept);

}  // namespace treadle::cuda
