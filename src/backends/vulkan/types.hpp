// The part of Vulkan 1.3's interface that Treadle uses, declared here so that building needs no SDK. Each structure has
// the layout of the one whose name it shortens. A toolchain test compares them all with Khronos's header.
#pragma once

#include <array>
#include <cstdint>

namespace treadle::vulkan {

using Handle = void*;
using Result = std::int32_t;
using Flags = std::uint32_t;
using Bool32 = std::uint32_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

inline constexpr U32 version_1_3 = 1 << 22 | 3 << 12;

inline constexpr Result out_of_host_memory = -1;
inline constexpr Result out_of_device_memory = -2;
inline constexpr Result initialization_failed = -3;
inline constexpr Result device_lost = -4;
inline constexpr Result incompatible_driver = -9;
inline constexpr Result too_many_objects = -10;

inline constexpr U32 integrated_gpu = 1;
inline constexpr U32 discrete_gpu = 2;
inline constexpr U32 cpu_device = 4;
inline constexpr U32 nvidia_driver = 4;
inline constexpr U32 lavapipe_driver = 13;
inline constexpr U32 independent_32_only = 0;
inline constexpr U32 independent_all = 1;

inline constexpr Flags graphics_queue = 0x1;
inline constexpr Flags compute_queue = 0x2;
inline constexpr Flags compute_shader = 0x20;
inline constexpr Flags subgroup_ballots = 0x8;
inline constexpr Flags subgroup_shuffles = 0x10;
inline constexpr Flags require_full_subgroups = 0x2;
inline constexpr U32 compute_bind_point = 1;

inline constexpr Flags device_local = 0x1;
inline constexpr Flags host_visible = 0x2;
inline constexpr Flags host_coherent = 0x4;
inline constexpr Flags host_cached = 0x8;
inline constexpr Flags allocate_with_address = 0x2;
inline constexpr Flags transfer_source = 0x1;
inline constexpr Flags transfer_destination = 0x2;
inline constexpr Flags storage_usage = 0x20;
inline constexpr Flags address_usage = 0x20000;
inline constexpr U64 whole_size = ~0ULL;

inline constexpr Flags compute_stage = 0x800;
inline constexpr Flags transfer_stage = 0x1000;
inline constexpr Flags last_stage = 0x2000;
inline constexpr Flags host_stage = 0x4000;
inline constexpr Flags all_commands = 0x10000;
inline constexpr Flags shader_read = 0x20;
inline constexpr Flags shader_write = 0x40;
inline constexpr Flags transfer_read = 0x800;
inline constexpr Flags transfer_write = 0x1000;
inline constexpr Flags host_read = 0x2000;
inline constexpr Flags memory_read = 0x8000;
inline constexpr Flags memory_write = 0x10000;

inline constexpr Flags resettable_buffers = 0x2;
inline constexpr Flags one_time_submit = 0x1;
inline constexpr Flags simultaneous_use = 0x4;
inline constexpr U32 timeline_semaphore = 1;
inline constexpr U32 timestamp_query = 2;
inline constexpr Flags wide_results = 0x1;
inline constexpr Flags wait_for_results = 0x2;

/// How every extensible structure starts.
template <U32 Type>
struct Link {
  U32 type = Type;
  const void* next = nullptr;
};

// Instances and physical devices

struct ApplicationInfo {
  Link<0> link{};
  const char* application_name = nullptr;
  U32 application_version = 0;
  const char* engine_name = nullptr;
  U32 engine_version = 0;
  U32 api_version = 0;
};

struct InstanceCreateInfo {
  Link<1> link{};
  Flags flags = 0;
  const ApplicationInfo* application = nullptr;
  U32 layer_count = 0;
  const char* const* layers = nullptr;
  U32 extension_count = 0;
  const char* const* extensions = nullptr;
};

struct ExtensionProperties {
  std::array<char, 256> name{};
  U32 version = 0;
};

struct alignas(8) Limits {
  std::array<U32, 8> before_push_constants{};
  U32 push_constant_bytes = 0;
  std::array<U32, 45> before_compute{};
  U32 shared_bytes = 0;
  std::array<U32, 3> workgroup_count{};
  U32 workgroup_invocations = 0;
  std::array<U32, 3> workgroup_size{};
  std::array<U32, 44> before_timestamps{};
  float timestamp_period = 0;
  std::array<U32, 19> rest{};
};

struct Properties2 {
  Link<1000059001> link{};
  U32 api_version = 0;
  U32 driver_version = 0;
  U32 vendor = 0;
  U32 device = 0;
  U32 device_type = 0;
  std::array<char, 256> name{};
  std::array<char, 16> pipeline_cache_id{};
  Limits limits{};
  std::array<Bool32, 5> sparse{};
};

struct DriverProperties {
  Link<1000196000> link{};
  U32 id = 0;
  std::array<char, 256> name{};
  std::array<char, 256> info{};
  U32 conformance = 0;
};

struct SubgroupProperties {
  Link<1000094000> link{};
  U32 size = 0;
  Flags stages = 0;
  Flags operations = 0;
  Bool32 quads = 0;
};

struct SubgroupSizeControlProperties {
  Link<1000225000> link{};
  U32 least = 0;
  U32 most = 0;
  U32 most_in_workgroup = 0;
  Flags stages = 0;
};

struct Maintenance3Properties {
  Link<1000168000> link{};
  U32 descriptors = 0;
  U64 allocation_bytes = 0;
};

struct Maintenance4Properties {
  Link<1000413001> link{};
  U64 buffer_bytes = 0;
};

struct FloatControlsProperties {
  /// For 16, 32 and 64 bits.
  using ByWidth = std::array<Bool32, 3>;

  Link<1000197000> link{};
  U32 subnormal_independence = 0;
  U32 rounding_independence = 0;
  ByWidth keeps_special_values{};
  ByWidth keeps_subnormals{};
  ByWidth flushes_subnormals{};
  ByWidth rounds_to_nearest{};
  ByWidth rounds_to_zero{};
};

struct MemoryProperties {
  struct Type {
    Flags flags = 0;
    U32 heap = 0;
  };
  struct Heap {
    U64 bytes = 0;
    Flags flags = 0;
  };

  U32 type_count = 0;
  std::array<Type, 32> types{};
  U32 heap_count = 0;
  std::array<Heap, 16> heaps{};
};

struct QueueFamilyProperties {
  Flags flags = 0;
  U32 count = 0;
  U32 timestamp_bits = 0;
  std::array<U32, 3> image_granularity{};
};

/// Stands for any structure of features, each of which is a list of flags no longer than this.
struct FeatureList {
  Link<0> link{};
  std::array<Bool32, 64> flags{};
};

struct CooperativeMatrixProperties {
  static constexpr U32 float16 = 0;
  static constexpr U32 float32 = 1;
  static constexpr U32 bfloat16 = 1000141000;
  static constexpr U32 subgroup_scope = 3;

  Link<1000506001> link{};
  std::array<U32, 3> sides{};  ///< M, N and K.
  std::array<U32, 4> types{};  ///< Of A, B, C and the result.
  Bool32 saturates = 0;
  U32 scope = 0;
};

// Devices and memory

struct DeviceQueueCreateInfo {
  Link<2> link{};
  Flags flags = 0;
  U32 family = 0;
  U32 count = 0;
  const float* priorities = nullptr;
};

struct DeviceCreateInfo {
  Link<3> link{};
  Flags flags = 0;
  U32 queue_count = 0;
  const DeviceQueueCreateInfo* queues = nullptr;
  U32 layer_count = 0;
  const char* const* layers = nullptr;
  U32 extension_count = 0;
  const char* const* extensions = nullptr;
  const Bool32* core_features = nullptr;
};

struct BufferCreateInfo {
  Link<12> link{};
  Flags flags = 0;
  U64 bytes = 0;
  Flags usage = 0;
  U32 sharing = 0;
  U32 family_count = 0;
  const U32* families = nullptr;
};

struct MemoryRequirements {
  U64 bytes = 0;
  U64 alignment = 0;
  U32 types = 0;
};

struct MemoryAllocateInfo {
  Link<5> link{};
  U64 bytes = 0;
  U32 type = 0;
};

struct MemoryAllocateFlagsInfo {
  Link<1000060000> link{};
  Flags flags = 0;
  U32 devices = 0;
};

struct MappedMemoryRange {
  Link<6> link{};
  Handle memory = nullptr;
  U64 offset = 0;
  U64 bytes = 0;
};

struct BufferDeviceAddressInfo {
  Link<1000244001> link{};
  Handle buffer = nullptr;
};

// Pipelines

struct ShaderModuleCreateInfo {
  Link<16> link{};
  Flags flags = 0;
  std::size_t bytes = 0;
  const U32* code = nullptr;
};

struct PipelineCacheCreateInfo {
  Link<17> link{};
  Flags flags = 0;
  std::size_t bytes = 0;
  const void* data = nullptr;
};

struct PushConstantRange {
  Flags stages = 0;
  U32 offset = 0;
  U32 bytes = 0;
};

struct PipelineLayoutCreateInfo {
  Link<30> link{};
  Flags flags = 0;
  U32 set_count = 0;
  const Handle* sets = nullptr;
  U32 range_count = 0;
  const PushConstantRange* ranges = nullptr;
};

struct RequiredSubgroupSizeCreateInfo {
  Link<1000225001> link{};
  U32 size = 0;
};

struct ShaderStageCreateInfo {
  Link<18> link{};
  Flags flags = 0;
  Flags stage = 0;
  Handle module = nullptr;
  const char* entry_point = nullptr;
  const void* specialization = nullptr;
};

struct ComputePipelineCreateInfo {
  Link<29> link{};
  Flags flags = 0;
  ShaderStageCreateInfo stage{};
  Handle layout = nullptr;
  Handle base = nullptr;
  std::int32_t base_index = -1;
};

// Commands

struct CommandPoolCreateInfo {
  Link<39> link{};
  Flags flags = 0;
  U32 family = 0;
};

struct CommandBufferAllocateInfo {
  Link<40> link{};
  Handle pool = nullptr;
  U32 level = 0;
  U32 count = 0;
};

struct CommandBufferBeginInfo {
  Link<42> link{};
  Flags flags = 0;
  const void* inheritance = nullptr;
};

struct GlobalBarrier {
  Link<46> link{};
  Flags earlier = 0;
  Flags later = 0;
};

struct BufferCopy {
  U64 from = 0;
  U64 to = 0;
  U64 bytes = 0;
};

struct QueryPoolCreateInfo {
  Link<11> link{};
  Flags flags = 0;
  U32 type = 0;
  U32 count = 0;
  Flags statistics = 0;
};

struct SemaphoreCreateInfo {
  Link<9> link{};
  Flags flags = 0;
};

struct SemaphoreTypeCreateInfo {
  Link<1000207002> link{};
  U32 type = 0;
  U64 first_value = 0;
};

struct SemaphoreWaitInfo {
  Link<1000207004> link{};
  Flags flags = 0;
  U32 count = 0;
  const Handle* semaphores = nullptr;
  const U64* values = nullptr;
};

struct TimelineSemaphoreSubmitInfo {
  Link<1000207003> link{};
  U32 wait_count = 0;
  const U64* wait_values = nullptr;
  U32 signal_count = 0;
  const U64* signal_values = nullptr;
};

struct SubmitInfo {
  Link<4> link{};
  U32 wait_count = 0;
  const Handle* waits = nullptr;
  const Flags* wait_stages = nullptr;
  U32 buffer_count = 0;
  const Handle* buffers = nullptr;
  U32 signal_count = 0;
  const Handle* signals = nullptr;
};

}  // namespace treadle::vulkan
