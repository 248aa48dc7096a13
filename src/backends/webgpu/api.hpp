// wgpu-native's functions, loaded at run time, and owners of its objects.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <wgpu.h>

namespace treadle::webgpu {

#define TREADLE_WGPU_FUNCTIONS(ROW)         \
  ROW(CreateInstance)                       \
  ROW(InstanceEnumerateAdapters)            \
  ROW(AdapterGetInfo)                       \
  ROW(AdapterInfoFreeMembers)               \
  ROW(AdapterGetLimits)                     \
  ROW(AdapterHasFeature)                    \
  ROW(AdapterRequestDevice)                 \
  ROW(DeviceGetQueue)                       \
  ROW(DevicePoll)                           \
  ROW(DeviceCreateBuffer)                   \
  ROW(DeviceCreateShaderModule)             \
  ROW(DeviceCreateBindGroupLayout)          \
  ROW(DeviceCreatePipelineLayout)           \
  ROW(DeviceCreateComputePipeline)          \
  ROW(DeviceCreateBindGroup)                \
  ROW(DeviceCreateCommandEncoder)           \
  ROW(DeviceCreateQuerySet)                 \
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
  ROW(QueueGetTimestampPeriod)

#define TREADLE_WGPU_OBJECTS(ROW) \
  ROW(Adapter)                    \
  ROW(Device)                     \
  ROW(Queue)                      \
  ROW(Buffer)                     \
  ROW(ShaderModule)               \
  ROW(BindGroupLayout)            \
  ROW(PipelineLayout)             \
  ROW(ComputePipeline)            \
  ROW(BindGroup)                  \
  ROW(CommandEncoder)             \
  ROW(CommandBuffer)              \
  ROW(ComputePassEncoder)         \
  ROW(QuerySet)

/// Each member is the function of that name behind "wgpu".
struct Api {
#define TREADLE_DECLARE_FUNCTION(name) decltype(&wgpu##name) name = nullptr;
#define TREADLE_DECLARE_RELEASE(type) TREADLE_DECLARE_FUNCTION(type##Release)
  TREADLE_WGPU_FUNCTIONS(TREADLE_DECLARE_FUNCTION)
  TREADLE_WGPU_OBJECTS(TREADLE_DECLARE_RELEASE)
#undef TREADLE_DECLARE_RELEASE
#undef TREADLE_DECLARE_FUNCTION
};

/// Loads the library on first use, or throws DeviceError.
const Api& wgpu();

struct Release {
#define TREADLE_RELEASE(type) \
  void operator()(WGPU##type object) const { wgpu().type##Release(object); }
  TREADLE_WGPU_OBJECTS(TREADLE_RELEASE)
#undef TREADLE_RELEASE
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }
inline std::string text_of(WGPUStringView view) {
  return view.data == nullptr ? "" : std::string(view.data, view.length);
}

}  // namespace treadle::webgpu
