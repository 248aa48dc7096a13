// Runs Treadle on an application's own wgpu-native device, buffers and command encoder. docs/guides/embedding.md says
// which features and limits to request. This header needs wgpu-native 29's, and treadle.hpp leaves it out.
#pragma once

#include <wgpu.h>

#include "treadle/runtime/native.hpp"

/// The functions that Treadle calls, each by its name after "wgpu".
#define TREADLE_WGPU_FUNCTIONS(ROW)         \
  ROW(GetVersion)                           \
  ROW(CreateInstance)                       \
  ROW(InstanceEnumerateAdapters)            \
  ROW(AdapterGetInfo)                       \
  ROW(AdapterInfoFreeMembers)               \
  ROW(AdapterGetLimits)                     \
  ROW(AdapterHasFeature)                    \
  ROW(AdapterRequestDevice)                 \
  ROW(DeviceAddRef)                         \
  ROW(DeviceGetLimits)                      \
  ROW(DeviceHasFeature)                     \
  ROW(DeviceGetQueue)                       \
  ROW(DevicePoll)                           \
  ROW(DevicePushErrorScope)                 \
  ROW(DevicePopErrorScope)                  \
  ROW(DeviceCreateBuffer)                   \
  ROW(DeviceCreateShaderModuleTrusted)      \
  ROW(DeviceCreateBindGroupLayout)          \
  ROW(DeviceCreatePipelineLayout)           \
  ROW(DeviceCreateComputePipeline)          \
  ROW(DeviceCreateBindGroup)                \
  ROW(DeviceCreateCommandEncoder)           \
  ROW(DeviceCreateQuerySet)                 \
  ROW(BufferAddRef)                         \
  ROW(BufferGetSize)                        \
  ROW(BufferGetUsage)                       \
  ROW(BufferMapAsync)                       \
  ROW(BufferGetMappedRange)                 \
  ROW(BufferUnmap)                          \
  ROW(CommandEncoderBeginComputePass)       \
  ROW(CommandEncoderCopyBufferToBuffer)     \
  ROW(CommandEncoderResolveQuerySet)        \
  ROW(CommandEncoderFinish)                 \
  ROW(ComputePassEncoderSetPipeline)        \
  ROW(ComputePassEncoderSetBindGroup)       \
  ROW(ComputePassEncoderDispatchWorkgroups) \
  ROW(ComputePassEncoderEnd)                \
  ROW(QueueWriteBuffer)                     \
  ROW(QueueSubmitForIndex)                  \
  ROW(QueueOnSubmittedWorkDone)             \
  ROW(QueueGetTimestampPeriod)              \
  ROW(DeviceRelease)                        \
  ROW(QueueRelease)                         \
  ROW(BufferRelease)                        \
  ROW(ShaderModuleRelease)                  \
  ROW(BindGroupLayoutRelease)               \
  ROW(PipelineLayoutRelease)                \
  ROW(ComputePipelineRelease)               \
  ROW(BindGroupRelease)                     \
  ROW(CommandEncoderRelease)                \
  ROW(CommandBufferRelease)                 \
  ROW(ComputePassEncoderRelease)            \
  ROW(QuerySetRelease)

namespace treadle::webgpu {

/// Gives the function of a name such as "wgpuDevicePoll", or null.
using EntryPoints = std::function<WGPUProc(std::string_view name)>;

/// A device that works on `device`, which came from `adapter`, and calls only the given functions. It holds a
/// reference, and leaves the application's error callbacks in place. Throws DeviceError for another version of
/// wgpu-native, and UnsupportedError if a limit is below the standard's default.
Device adopt(WGPUAdapter adapter, WGPUDevice device, const EntryPoints& functions, const DeviceOptions& options = {});

/// The same with the functions that the caller is linked with.
inline Device adopt(WGPUAdapter adapter, WGPUDevice device, const DeviceOptions& options = {}) {
  const auto linked = [](std::string_view name) -> WGPUProc {
#define TREADLE_FIND_FUNCTION(function) \
  if (name == "wgpu" #function) return reinterpret_cast<WGPUProc>(&wgpu##function);
    TREADLE_WGPU_FUNCTIONS(TREADLE_FIND_FUNCTION)
#undef TREADLE_FIND_FUNCTION
    return nullptr;
  };
  return adopt(adapter, device, linked, options);
}

/// All of one of the application's buffers, as items of a type. Nothing is copied, and it holds a reference. The
/// buffer has Storage usage, and a size that is a multiple of 16 and fits one binding; else this throws ArgumentError.
Buffer<> wrap(const Device& device, WGPUBuffer buffer, DType type);
template <class T>
Buffer<T> wrap(const Device& device, WGPUBuffer buffer) {
  return Buffer<T>(wrap(device, buffer, dtype_of<T>));
}

/// Adds a plan to the application's encoder, as one compute pass. It submits nothing and waits for nothing. Keep the
/// plan until those commands are submitted. After that, the stream's next read or wait throws if a kernel has failed.
inline void encode(const Plan& plan, Stream& stream, WGPUCommandEncoder encoder,
                   const std::vector<Plan::Setting>& settings = {}) {
  native::encode(plan, stream, encoder, settings);
}

}  // namespace treadle::webgpu
