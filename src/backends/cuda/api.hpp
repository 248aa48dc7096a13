// The parts of the CUDA driver and NVRTC that Treadle calls, declared here so that building needs no SDK.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace treadle::cuda {

using Status = int;
using Handle = void*;  ///< A context, module, function, stream, event or program.
using DevicePointer = unsigned long long;

constexpr Status out_of_memory = 2;
constexpr Status not_ready = 600;
constexpr unsigned stream_non_blocking = 1;
constexpr int max_dynamic_shared_bytes = 8;  ///< An attribute of a function.
constexpr unsigned event_without_timing = 2;

enum class Attribute : int {  // NOLINT(performance-enum-size): the driver takes an int.
  MaxThreadsPerBlock = 1,
  WarpSize = 10,
  MultiprocessorCount = 16,
  MaxThreadsPerMultiprocessor = 39,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  MaxSharedMemoryPerBlockOptin = 97,
};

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

// Each row is a symbol and its parameters. All return a Status.
#define TREADLE_CUDA_FUNCTIONS(ROW)                                                                                 \
  ROW(cuInit, unsigned)                                                                                             \
  ROW(cuDriverGetVersion, int*)                                                                                     \
  ROW(cuGetErrorString, Status, const char**)                                                                       \
  ROW(cuDeviceGetCount, int*)                                                                                       \
  ROW(cuDeviceGet, int*, int)                                                                                       \
  ROW(cuDeviceGetName, char*, int, int)                                                                             \
  ROW(cuDeviceGetAttribute, int*, Attribute, int)                                                                   \
  ROW(cuDeviceTotalMem_v2, std::size_t*, int)                                                                       \
  ROW(cuDevicePrimaryCtxRetain, Handle*, int)                                                                       \
  ROW(cuDevicePrimaryCtxRelease_v2, int)                                                                            \
  ROW(cuCtxSetCurrent, Handle)                                                                                      \
  ROW(cuCtxGetCurrent, Handle*)                                                                                     \
  ROW(cuCtxSynchronize)                                                                                             \
  ROW(cuMemAlloc_v2, DevicePointer*, std::size_t)                                                                   \
  ROW(cuMemFree_v2, DevicePointer)                                                                                  \
  ROW(cuMemHostGetFlags, unsigned*, void*)                                                                          \
  ROW(cuMemcpyHtoDAsync_v2, DevicePointer, const void*, std::size_t, Handle)                                        \
  ROW(cuMemcpyDtoHAsync_v2, void*, DevicePointer, std::size_t, Handle)                                              \
  ROW(cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, std::size_t, Handle)                                      \
  ROW(cuModuleLoadData, Handle*, const void*)                                                                       \
  ROW(cuModuleUnload, Handle)                                                                                       \
  ROW(cuModuleGetFunction, Handle*, Handle, const char*)                                                            \
  ROW(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, \
      void**)                                                                                                       \
  ROW(cuFuncSetAttribute, Handle, int, int)                                                                         \
  ROW(cuGraphCreate, Handle*, unsigned)                                                                             \
  ROW(cuGraphDestroy, Handle)                                                                                       \
  ROW(cuGraphAddKernelNode_v2, Handle*, Handle, const Handle*, std::size_t, const KernelNodeParams*)                \
  ROW(cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long)                                             \
  ROW(cuGraphExecKernelNodeSetParams_v2, Handle, Handle, const KernelNodeParams*)                                   \
  ROW(cuGraphExecDestroy, Handle)                                                                                   \
  ROW(cuGraphLaunch, Handle, Handle)                                                                                \
  ROW(cuStreamCreate, Handle*, unsigned)                                                                            \
  ROW(cuStreamDestroy_v2, Handle)                                                                                   \
  ROW(cuStreamSynchronize, Handle)                                                                                  \
  ROW(cuStreamWaitEvent, Handle, Handle, unsigned)                                                                  \
  ROW(cuEventCreate, Handle*, unsigned)                                                                             \
  ROW(cuEventDestroy_v2, Handle)                                                                                    \
  ROW(cuEventRecord, Handle, Handle)                                                                                \
  ROW(cuEventQuery, Handle)                                                                                         \
  ROW(cuEventSynchronize, Handle)                                                                                   \
  ROW(cuEventElapsedTime, float*, Handle, Handle)

#define TREADLE_NVRTC_FUNCTIONS(ROW)                                                                      \
  ROW(nvrtcVersion, int*, int*)                                                                           \
  ROW(nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*, const char* const*) \
  ROW(nvrtcDestroyProgram, Handle*)                                                                       \
  ROW(nvrtcCompileProgram, Handle, int, const char* const*)                                               \
  ROW(nvrtcGetProgramLogSize, Handle, std::size_t*)                                                       \
  ROW(nvrtcGetProgramLog, Handle, char*)                                                                  \
  ROW(nvrtcGetCUBINSize, Handle, std::size_t*)                                                            \
  ROW(nvrtcGetCUBIN, Handle, char*)

#define TREADLE_DECLARE_FUNCTION(name, ...) Status (*name)(__VA_ARGS__) = nullptr;
struct DriverApi {
  TREADLE_CUDA_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
};
struct NvrtcApi {
  TREADLE_NVRTC_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
};
#undef TREADLE_DECLARE_FUNCTION

/// These load their library on first use, or throw DeviceError.
const DriverApi& driver();
const NvrtcApi& nvrtc();

/// Throws DeviceError, or OutOfMemoryError, unless a call to the driver succeeded.
void check(Status status, std::string_view doing);

}  // namespace treadle::cuda
