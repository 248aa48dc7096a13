// Vulkan's functions, as a loader or an application hands them out.
#pragma once

#include <functional>
#include <string_view>

#include "backends/vulkan/types.hpp"

/// Each row is a function's name after "vk", and its type.
#define TREADLE_VULKAN_INSTANCE_FUNCTIONS(ROW)                                                     \
  ROW(EnumeratePhysicalDevices, Result(Handle, U32*, Handle*))                                     \
  ROW(EnumerateDeviceExtensionProperties, Result(Handle, const char*, U32*, ExtensionProperties*)) \
  ROW(GetPhysicalDeviceProperties2, void(Handle, Properties2*))                                    \
  ROW(GetPhysicalDeviceFeatures2, void(Handle, FeatureList*))                                      \
  ROW(GetPhysicalDeviceMemoryProperties, void(Handle, MemoryProperties*))                          \
  ROW(GetPhysicalDeviceQueueFamilyProperties, void(Handle, U32*, QueueFamilyProperties*))          \
  ROW(CreateDevice, Result(Handle, const DeviceCreateInfo*, const void*, Handle*))                 \
  ROW(GetDeviceProcAddr, AnyFunction(Handle, const char*))

#define TREADLE_VULKAN_DEVICE_FUNCTIONS(ROW)                                                                       \
  ROW(DestroyDevice, void(Handle, const void*))                                                                    \
  ROW(GetDeviceQueue, void(Handle, U32, U32, Handle*))                                                             \
  ROW(QueueSubmit, Result(Handle, U32, const SubmitInfo*, Handle))                                                 \
  ROW(CreateBuffer, Create<BufferCreateInfo>)                                                                      \
  ROW(DestroyBuffer, Destroy)                                                                                      \
  ROW(GetBufferMemoryRequirements, void(Handle, Handle, MemoryRequirements*))                                      \
  ROW(GetBufferDeviceAddress, U64(Handle, const BufferDeviceAddressInfo*))                                         \
  ROW(AllocateMemory, Create<MemoryAllocateInfo>)                                                                  \
  ROW(FreeMemory, Destroy)                                                                                         \
  ROW(BindBufferMemory, Result(Handle, Handle, Handle, U64))                                                       \
  ROW(MapMemory, Result(Handle, Handle, U64, U64, Flags, void**))                                                  \
  ROW(InvalidateMappedMemoryRanges, Result(Handle, U32, const MappedMemoryRange*))                                 \
  ROW(CreateShaderModule, Create<ShaderModuleCreateInfo>)                                                          \
  ROW(DestroyShaderModule, Destroy)                                                                                \
  ROW(CreatePipelineCache, Create<PipelineCacheCreateInfo>)                                                        \
  ROW(DestroyPipelineCache, Destroy)                                                                               \
  ROW(GetPipelineCacheData, Result(Handle, Handle, std::size_t*, void*))                                           \
  ROW(CreatePipelineLayout, Create<PipelineLayoutCreateInfo>)                                                      \
  ROW(DestroyPipelineLayout, Destroy)                                                                              \
  ROW(CreateComputePipelines, Result(Handle, Handle, U32, const ComputePipelineCreateInfo*, const void*, Handle*)) \
  ROW(DestroyPipeline, Destroy)                                                                                    \
  ROW(CreateSemaphore, Create<SemaphoreCreateInfo>)                                                                \
  ROW(DestroySemaphore, Destroy)                                                                                   \
  ROW(WaitSemaphores, Result(Handle, const SemaphoreWaitInfo*, U64))                                               \
  ROW(GetSemaphoreCounterValue, Result(Handle, Handle, U64*))                                                      \
  ROW(CreateQueryPool, Create<QueryPoolCreateInfo>)                                                                \
  ROW(DestroyQueryPool, Destroy)                                                                                   \
  ROW(GetQueryPoolResults, Result(Handle, Handle, U32, U32, std::size_t, void*, U64, Flags))                       \
  ROW(CreateCommandPool, Create<CommandPoolCreateInfo>)                                                            \
  ROW(DestroyCommandPool, Destroy)                                                                                 \
  ROW(AllocateCommandBuffers, Result(Handle, const CommandBufferAllocateInfo*, Handle*))                           \
  ROW(FreeCommandBuffers, void(Handle, Handle, U32, const Handle*))                                                \
  ROW(BeginCommandBuffer, Result(Handle, const CommandBufferBeginInfo*))                                           \
  ROW(EndCommandBuffer, Result(Handle))                                                                            \
  ROW(CmdPipelineBarrier,                                                                                          \
      void(Handle, Flags, Flags, Flags, U32, const GlobalBarrier*, U32, const void*, U32, const void*))            \
  ROW(CmdBindPipeline, void(Handle, U32, Handle))                                                                  \
  ROW(CmdPushConstants, void(Handle, Handle, Flags, U32, U32, const void*))                                        \
  ROW(CmdDispatch, void(Handle, U32, U32, U32))                                                                    \
  ROW(CmdCopyBuffer, void(Handle, Handle, Handle, U32, const BufferCopy*))                                         \
  ROW(CmdUpdateBuffer, void(Handle, Handle, U64, U64, const void*))                                                \
  ROW(CmdResetQueryPool, void(Handle, Handle, U32, U32))                                                           \
  ROW(CmdWriteTimestamp, void(Handle, Flags, Handle, U32))

namespace treadle::vulkan {

using AnyFunction = void (*)();
/// vkGetInstanceProcAddr or vkGetDeviceProcAddr, with its first argument bound.
using FunctionFinder = std::function<AnyFunction(const char* name)>;

template <class Info>
using Create = Result(Handle device, const Info*, const void* allocator, Handle*);
using Destroy = void(Handle device, Handle, const void* allocator);

#define TREADLE_DECLARE_VULKAN_FUNCTION(name, ...) std::add_pointer_t<__VA_ARGS__> name = nullptr;

/// Both constructors throw DeviceError if a function is missing.
struct InstanceApi {
  explicit InstanceApi(const FunctionFinder& find);

  /// It is null if no driver has the extension.
  Result (*GetPhysicalDeviceCooperativeMatrixPropertiesKHR)(Handle, U32*, CooperativeMatrixProperties*) =
      nullptr;  // NOLINT(readability-identifier-naming): Vulkan's name.

  TREADLE_VULKAN_INSTANCE_FUNCTIONS(TREADLE_DECLARE_VULKAN_FUNCTION)
};

struct DeviceApi {
  DeviceApi(const InstanceApi& instance, Handle device);

  TREADLE_VULKAN_DEVICE_FUNCTIONS(TREADLE_DECLARE_VULKAN_FUNCTION)
};

#undef TREADLE_DECLARE_VULKAN_FUNCTION

/// Throws OutOfMemoryError or DeviceError if the result is an error. `doing` follows "Vulkan could not".
void check(Result result, std::string_view doing);

}  // namespace treadle::vulkan
