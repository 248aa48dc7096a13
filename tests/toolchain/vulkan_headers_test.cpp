// Holds Treadle's own declarations of Vulkan against Khronos's header.
#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <map>

#include "backends/vulkan/api.hpp"
#include "backends/vulkan/features.hpp"

namespace vulkan_headers_test {
namespace {

namespace vk = treadle::vulkan;

#define SAME_FIELD(Ours, Theirs, ours, theirs) \
  static_assert(sizeof(vk::Ours) == sizeof(Vk##Theirs) && offsetof(vk::Ours, ours) == offsetof(Vk##Theirs, theirs))
#define SAME_STRUCTURE(Ours, Theirs, TYPE, ours, theirs) \
  SAME_FIELD(Ours, Theirs, ours, theirs);                \
  static_assert(vk::Ours().link.type == VK_STRUCTURE_TYPE_##TYPE)
#define SAME_NUMBER(ours, THEIRS) static_assert(vk::ours == VK_##THEIRS)

SAME_STRUCTURE(ApplicationInfo, ApplicationInfo, APPLICATION_INFO, api_version, apiVersion);
SAME_STRUCTURE(InstanceCreateInfo, InstanceCreateInfo, INSTANCE_CREATE_INFO, application, pApplicationInfo);
SAME_STRUCTURE(Properties2, PhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, limits, properties.limits);
SAME_STRUCTURE(DriverProperties, PhysicalDeviceDriverProperties, PHYSICAL_DEVICE_DRIVER_PROPERTIES, id, driverID);
SAME_STRUCTURE(SubgroupProperties, PhysicalDeviceSubgroupProperties, PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, operations,
               supportedOperations);
SAME_STRUCTURE(SubgroupSizeControlProperties, PhysicalDeviceSubgroupSizeControlProperties,
               PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, most_in_workgroup, maxComputeWorkgroupSubgroups);
SAME_STRUCTURE(Maintenance3Properties, PhysicalDeviceMaintenance3Properties, PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
               allocation_bytes, maxMemoryAllocationSize);
SAME_STRUCTURE(Maintenance4Properties, PhysicalDeviceMaintenance4Properties, PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
               buffer_bytes, maxBufferSize);
SAME_STRUCTURE(FloatControlsProperties, PhysicalDeviceFloatControlsProperties,
               PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES, rounds_to_nearest, shaderRoundingModeRTEFloat16);
SAME_STRUCTURE(DeviceQueueCreateInfo, DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, family, queueFamilyIndex);
SAME_STRUCTURE(DeviceCreateInfo, DeviceCreateInfo, DEVICE_CREATE_INFO, core_features, pEnabledFeatures);
SAME_STRUCTURE(BufferCreateInfo, BufferCreateInfo, BUFFER_CREATE_INFO, usage, usage);
SAME_STRUCTURE(MemoryAllocateInfo, MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, type, memoryTypeIndex);
SAME_STRUCTURE(MemoryAllocateFlagsInfo, MemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, flags, flags);
SAME_STRUCTURE(MappedMemoryRange, MappedMemoryRange, MAPPED_MEMORY_RANGE, bytes, size);
SAME_STRUCTURE(BufferDeviceAddressInfo, BufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, buffer, buffer);
SAME_STRUCTURE(ShaderModuleCreateInfo, ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, code, pCode);
SAME_STRUCTURE(PipelineCacheCreateInfo, PipelineCacheCreateInfo, PIPELINE_CACHE_CREATE_INFO, data, pInitialData);
SAME_STRUCTURE(PipelineLayoutCreateInfo, PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, ranges,
               pPushConstantRanges);
SAME_STRUCTURE(RequiredSubgroupSizeCreateInfo, PipelineShaderStageRequiredSubgroupSizeCreateInfo,
               PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, size, requiredSubgroupSize);
SAME_STRUCTURE(ShaderStageCreateInfo, PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, entry_point,
               pName);
SAME_STRUCTURE(ComputePipelineCreateInfo, ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, layout, layout);
SAME_STRUCTURE(CommandPoolCreateInfo, CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, family, queueFamilyIndex);
SAME_STRUCTURE(CommandBufferAllocateInfo, CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, count,
               commandBufferCount);
SAME_STRUCTURE(CommandBufferBeginInfo, CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, flags, flags);
SAME_STRUCTURE(GlobalBarrier, MemoryBarrier, MEMORY_BARRIER, later, dstAccessMask);
SAME_STRUCTURE(QueryPoolCreateInfo, QueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, count, queryCount);
SAME_STRUCTURE(SemaphoreCreateInfo, SemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, flags, flags);
SAME_STRUCTURE(SemaphoreTypeCreateInfo, SemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, type, semaphoreType);
SAME_STRUCTURE(SemaphoreWaitInfo, SemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, values, pValues);
SAME_STRUCTURE(TimelineSemaphoreSubmitInfo, TimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, signal_values,
               pSignalSemaphoreValues);
SAME_STRUCTURE(SubmitInfo, SubmitInfo, SUBMIT_INFO, signals, pSignalSemaphores);

SAME_FIELD(ExtensionProperties, ExtensionProperties, version, specVersion);
SAME_FIELD(Limits, PhysicalDeviceLimits, push_constant_bytes, maxPushConstantsSize);
SAME_FIELD(Limits, PhysicalDeviceLimits, shared_bytes, maxComputeSharedMemorySize);
SAME_FIELD(Limits, PhysicalDeviceLimits, workgroup_count, maxComputeWorkGroupCount);
SAME_FIELD(Limits, PhysicalDeviceLimits, workgroup_invocations, maxComputeWorkGroupInvocations);
SAME_FIELD(Limits, PhysicalDeviceLimits, workgroup_size, maxComputeWorkGroupSize);
SAME_FIELD(Limits, PhysicalDeviceLimits, timestamp_period, timestampPeriod);
SAME_FIELD(Properties2, PhysicalDeviceProperties2, vendor, properties.vendorID);
SAME_FIELD(Properties2, PhysicalDeviceProperties2, device_type, properties.deviceType);
SAME_FIELD(FloatControlsProperties, PhysicalDeviceFloatControlsProperties, subnormal_independence,
           denormBehaviorIndependence);
SAME_FIELD(FloatControlsProperties, PhysicalDeviceFloatControlsProperties, keeps_special_values,
           shaderSignedZeroInfNanPreserveFloat16);
SAME_FIELD(FloatControlsProperties, PhysicalDeviceFloatControlsProperties, keeps_subnormals,
           shaderDenormPreserveFloat16);
SAME_FIELD(MemoryProperties, PhysicalDeviceMemoryProperties, heaps, memoryHeaps);
SAME_FIELD(QueueFamilyProperties, QueueFamilyProperties, timestamp_bits, timestampValidBits);
SAME_FIELD(MemoryRequirements, MemoryRequirements, types, memoryTypeBits);
SAME_FIELD(PushConstantRange, PushConstantRange, bytes, size);
SAME_FIELD(BufferCopy, BufferCopy, to, dstOffset);

SAME_NUMBER(version_1_3, API_VERSION_1_3);
SAME_NUMBER(out_of_host_memory, ERROR_OUT_OF_HOST_MEMORY);
SAME_NUMBER(out_of_device_memory, ERROR_OUT_OF_DEVICE_MEMORY);
SAME_NUMBER(initialization_failed, ERROR_INITIALIZATION_FAILED);
SAME_NUMBER(device_lost, ERROR_DEVICE_LOST);
SAME_NUMBER(incompatible_driver, ERROR_INCOMPATIBLE_DRIVER);
SAME_NUMBER(too_many_objects, ERROR_TOO_MANY_OBJECTS);
SAME_NUMBER(integrated_gpu, PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
SAME_NUMBER(discrete_gpu, PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
SAME_NUMBER(cpu_device, PHYSICAL_DEVICE_TYPE_CPU);
SAME_NUMBER(nvidia_driver, DRIVER_ID_NVIDIA_PROPRIETARY);
SAME_NUMBER(lavapipe_driver, DRIVER_ID_MESA_LLVMPIPE);
SAME_NUMBER(independent_32_only, SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY);
SAME_NUMBER(independent_all, SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
SAME_NUMBER(graphics_queue, QUEUE_GRAPHICS_BIT);
SAME_NUMBER(compute_queue, QUEUE_COMPUTE_BIT);
SAME_NUMBER(compute_shader, SHADER_STAGE_COMPUTE_BIT);
SAME_NUMBER(subgroup_ballots, SUBGROUP_FEATURE_BALLOT_BIT);
SAME_NUMBER(subgroup_shuffles, SUBGROUP_FEATURE_SHUFFLE_BIT);
SAME_NUMBER(require_full_subgroups, PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
SAME_NUMBER(compute_bind_point, PIPELINE_BIND_POINT_COMPUTE);
SAME_NUMBER(device_local, MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
SAME_NUMBER(host_visible, MEMORY_PROPERTY_HOST_VISIBLE_BIT);
SAME_NUMBER(host_coherent, MEMORY_PROPERTY_HOST_COHERENT_BIT);
SAME_NUMBER(host_cached, MEMORY_PROPERTY_HOST_CACHED_BIT);
SAME_NUMBER(allocate_with_address, MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
SAME_NUMBER(transfer_source, BUFFER_USAGE_TRANSFER_SRC_BIT);
SAME_NUMBER(transfer_destination, BUFFER_USAGE_TRANSFER_DST_BIT);
SAME_NUMBER(storage_usage, BUFFER_USAGE_STORAGE_BUFFER_BIT);
SAME_NUMBER(address_usage, BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
SAME_NUMBER(whole_size, WHOLE_SIZE);
SAME_NUMBER(compute_stage, PIPELINE_STAGE_COMPUTE_SHADER_BIT);
SAME_NUMBER(transfer_stage, PIPELINE_STAGE_TRANSFER_BIT);
SAME_NUMBER(last_stage, PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
SAME_NUMBER(host_stage, PIPELINE_STAGE_HOST_BIT);
SAME_NUMBER(all_commands, PIPELINE_STAGE_ALL_COMMANDS_BIT);
SAME_NUMBER(shader_read, ACCESS_SHADER_READ_BIT);
SAME_NUMBER(shader_write, ACCESS_SHADER_WRITE_BIT);
SAME_NUMBER(transfer_read, ACCESS_TRANSFER_READ_BIT);
SAME_NUMBER(transfer_write, ACCESS_TRANSFER_WRITE_BIT);
SAME_NUMBER(host_read, ACCESS_HOST_READ_BIT);
SAME_NUMBER(memory_read, ACCESS_MEMORY_READ_BIT);
SAME_NUMBER(memory_write, ACCESS_MEMORY_WRITE_BIT);
SAME_NUMBER(resettable_buffers, COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
SAME_NUMBER(one_time_submit, COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
SAME_NUMBER(simultaneous_use, COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
SAME_NUMBER(timeline_semaphore, SEMAPHORE_TYPE_TIMELINE);
SAME_NUMBER(timestamp_query, QUERY_TYPE_TIMESTAMP);
SAME_NUMBER(wide_results, QUERY_RESULT_64_BIT);
SAME_NUMBER(wait_for_results, QUERY_RESULT_WAIT_BIT);

/// How the result and each argument are passed: by size, with a pointer's negated.
template <class Result, class... Arguments>
std::vector<int> passing_of(Result (* /*function*/)(Arguments...)) {
  const auto of = []<class T>(std::type_identity<T>) {
    if constexpr (std::is_void_v<T>) {
      return 0;
    } else {
      return std::is_pointer_v<T> ? -1 : static_cast<int>(sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    }
  };
  return {of(std::type_identity<Result>()), of(std::type_identity<Arguments>())...};
}

TEST(VulkanHeader, PassesEachFunctionsArgumentsInTheSameWay) {
#define SAME_PASSING(Api, name) EXPECT_EQ(passing_of(decltype(vk::Api::name)()), passing_of(PFN_vk##name())) << #name;
#define OF_INSTANCE(name, ...) SAME_PASSING(InstanceApi, name)
#define OF_DEVICE(name, ...) SAME_PASSING(DeviceApi, name)
  TREADLE_VULKAN_INSTANCE_FUNCTIONS(OF_INSTANCE)
  TREADLE_VULKAN_DEVICE_FUNCTIONS(OF_DEVICE)
}

TEST(VulkanHeader, HasEachFeatureWhereTheTableSays) {
#define FEATURE(Structure, TYPE, name)                                                               \
  {                                                                                                  \
    #name, { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Structure, name) } \
  }
  const std::map<std::string_view, std::pair<std::uint32_t, std::size_t>> theirs = {
#ifdef VK_KHR_cooperative_matrix
      FEATURE(CooperativeMatrixFeaturesKHR, COOPERATIVE_MATRIX_FEATURES_KHR, cooperativeMatrix),
#endif
#ifdef VK_KHR_shader_bfloat16
      FEATURE(ShaderBfloat16FeaturesKHR, SHADER_BFLOAT16_FEATURES_KHR, shaderBFloat16Type),
      FEATURE(ShaderBfloat16FeaturesKHR, SHADER_BFLOAT16_FEATURES_KHR, shaderBFloat16CooperativeMatrix),
#endif
      FEATURE(Features, FEATURES_2, shaderInt64),
      FEATURE(Features, FEATURES_2, shaderInt16),
      FEATURE(Features, FEATURES_2, shaderFloat64),
      FEATURE(Vulkan11Features, VULKAN_1_1_FEATURES, storageBuffer16BitAccess),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, storageBuffer8BitAccess),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, shaderBufferInt64Atomics),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, shaderSharedInt64Atomics),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, shaderFloat16),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, shaderInt8),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, timelineSemaphore),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, bufferDeviceAddress),
      FEATURE(Vulkan12Features, VULKAN_1_2_FEATURES, vulkanMemoryModel),
      FEATURE(Vulkan13Features, VULKAN_1_3_FEATURES, subgroupSizeControl),
      FEATURE(Vulkan13Features, VULKAN_1_3_FEATURES, computeFullSubgroups),
      FEATURE(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, shaderBufferFloat32AtomicAdd),
      FEATURE(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, shaderBufferFloat64AtomicAdd),
      FEATURE(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, shaderSharedFloat32AtomicAdd),
      FEATURE(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, shaderSharedFloat64AtomicAdd),
      FEATURE(ShaderSubgroupUniformControlFlowFeaturesKHR, SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
              shaderSubgroupUniformControlFlow),
  };
  for (const vk::FeaturePlace& place : vk::feature_places()) {
    // Debian's headers are older than these extensions.
    if (place.feature >= vk::Feature::CooperativeMatrices && !theirs.contains(place.name)) continue;
    // The core's features are a structure within the one that starts a chain.
    const std::size_t start = place.structure == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 ? 0 : sizeof(vk::Link<0>);
    EXPECT_EQ(std::pair(place.structure, start + 4 * place.index), theirs.at(place.name)) << place.name;
  }
  static_assert(sizeof(vk::FeatureList) >= sizeof(VkPhysicalDeviceFeatures2));
}

}  // namespace
}  // namespace vulkan_headers_test
