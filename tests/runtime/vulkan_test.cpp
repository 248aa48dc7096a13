// What is particular to the Vulkan back end. GPUs that are not at hand appear as the figures that their drivers report.
#include <algorithm>

#include "backends/vulkan/capabilities.hpp"
#include "base/lists.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/sample_kernels.hpp"

namespace vulkan_test {
namespace {

namespace vk = td::vulkan;
using namespace sample_kernels;
using Types = std::vector<std::uint32_t>;

constexpr std::uint64_t gib = 1 << 30;
constexpr vk::Flags mappable = vk::host_visible | vk::host_coherent;

/// Like a card under RADV, whose host can map only 256 MiB of it.
vk::Adapter card() {
  vk::Adapter adapter;
  adapter.properties = {.api_version = vk::version_1_3, .vendor = 0x1002, .device_type = vk::discrete_gpu};
  adapter.properties.limits = {.push_constant_bytes = 256,
                               .shared_bytes = 64 << 10,
                               .workgroup_count = {65535},
                               .workgroup_invocations = 1024,
                               .workgroup_size = {1024}};
  adapter.subgroups = {.size = 64, .operations = 0xff};
  adapter.subgroup_sizes = {.least = 32, .most = 64, .most_in_workgroup = UINT32_MAX, .stages = vk::compute_shader};
  adapter.allocations.allocation_bytes = adapter.buffers.buffer_bytes = 4 * gib - 4;
  adapter.floats = {.keeps_special_values = {1, 1, 1}, .keeps_subnormals = {1, 1, 1}, .rounds_to_nearest = {1, 1, 1}};
  constexpr vk::Flags uncached_on_device = 0xc0;
  adapter.memory = {5,
                    {{{vk::device_local | mappable, 2},
                      {vk::device_local, 0},
                      {mappable, 1},
                      {mappable | vk::host_cached, 1},
                      {vk::device_local | uncached_on_device, 0}}},
                    3,
                    {{{16 * gib}, {8 * gib}, {gib / 4}}}};
  adapter.queue_families = {{vk::graphics_queue | vk::compute_queue, 1, 64}, {vk::compute_queue, 4, 64}};
  for (const vk::FeaturePlace& place : vk::feature_places()) adapter.features.insert(place.feature);
  return adapter;
}

td::Target target_of(const vk::Adapter& adapter, const td::DeviceOptions& options = {}) {
  return vk::capabilities_of(adapter, options).properties.target;
}

TEST(VulkanAdapters, ArraysGoToTheCardsOwnMemoryAndStagingToTheHosts) {
  vk::Adapter adapter = card();
  EXPECT_EQ(vk::memory_types_for(adapter, vk::MemoryUse::Device), Types{1});
  EXPECT_EQ(vk::memory_types_for(adapter, vk::MemoryUse::Upload), (Types{2, 3, 0}));
  EXPECT_EQ(vk::memory_types_for(adapter, vk::MemoryUse::Download), (Types{3, 2, 0}));
  EXPECT_EQ(vk::capabilities_of(adapter, {}).properties.memory_bytes, 16 * gib);
  EXPECT_EQ(target_of(adapter).binding.segment_bytes, 2 * gib);
  EXPECT_EQ(adapter.queue_family(), 1U);

  adapter.properties.device_type = vk::integrated_gpu;
  EXPECT_EQ(vk::memory_types_for(adapter, vk::MemoryUse::Device), (Types{0, 1, 2, 3}));
}

TEST(VulkanAdapters, TheSubgroupSizeBoundsTheWorkgroup) {
  vk::Adapter adapter = card();
  EXPECT_EQ(target_of(adapter).subgroup_size, 32);
  EXPECT_EQ(target_of(adapter, {.subgroup_size = 64}).subgroup_size, 64);
  EXPECT_FALSE(vk::capabilities_of(adapter, {}).properties.forward_progress);

  adapter.properties.vendor = 0x8086;
  adapter.subgroup_sizes = {.least = 8, .most = 32, .most_in_workgroup = 56, .stages = vk::compute_shader};
  EXPECT_EQ(target_of(adapter).subgroup_size, 32);
  EXPECT_EQ(target_of(adapter, {.subgroup_size = 8}).max_workgroup_size, 448);
  adapter.subgroup_sizes.most_in_workgroup = 64;
  EXPECT_EQ(target_of(adapter).subgroup_size, 16);

  adapter.subgroups.size = adapter.subgroup_sizes.least = adapter.subgroup_sizes.most = 4;
  EXPECT_EQ(target_of(adapter).max_workgroup_size, 1024);

  adapter = card();
  adapter.subgroup_sizes.stages = 0;
  EXPECT_EQ(target_of(adapter).subgroup_size, 64);
  adapter.subgroups.operations = vk::subgroup_ballots;
  EXPECT_EQ(target_of(adapter).subgroup_size, 1);
}

TEST(VulkanAdapters, FloatModesAreSetOnlyAsTheDeviceAllows) {
  vk::Adapter adapter = card();
  EXPECT_TRUE(target_of(adapter).instructions.half_conversions);
  EXPECT_FALSE(target_of(adapter).quirks.ignores_nan);

  adapter.floats.keeps_subnormals = {0, 1, 1};
  for (const auto& [independence, widths] :
       {std::pair(vk::independent_32_only, 32), {vk::independent_all, 96}, {2, 0}}) {
    adapter.floats.subnormal_independence = independence;
    EXPECT_EQ(vk::capabilities_of(adapter, {}).spirv.keeps_subnormals, widths);
  }
  adapter.floats.keeps_special_values = {1, 1, 0};
  EXPECT_FALSE(target_of(adapter).instructions.half_conversions);
  EXPECT_TRUE(target_of(adapter).quirks.ignores_nan);
}

TEST(VulkanAdapters, OneThatLacksSomethingSaysWhat) {
  vk::Adapter adapter = card();
  adapter.features.erase(vk::Feature::Float64);
  EXPECT_EQ(adapter.info().obstacle, "");
  adapter.driver.id = vk::lavapipe_driver;
  EXPECT_TRUE(adapter.info().obstacle.ends_with("set LP_NATIVE_VECTOR_WIDTH to 512 or less"));
  adapter.properties.limits.workgroup_invocations = 128;
  EXPECT_TRUE(adapter.info().obstacle.ends_with("256 threads"));
  adapter.features.erase(vk::Feature::Int64);
  EXPECT_TRUE(adapter.info().obstacle.ends_with("lacks shaderInt64"));
  adapter.properties.api_version = 1 << 22 | 2 << 12;
  EXPECT_TRUE(adapter.info().obstacle.ends_with("Vulkan 1.2, not 1.3"));
}

TEST(VulkanDevice, ComesAfterTheCpuIfItIsSoftwareAndBeforeWebGpu) {
  const std::vector<td::DeviceInfo> devices = td::list_devices().devices;
  const auto place = [&](std::string_view name) { return std::ranges::find(devices, name, &td::DeviceInfo::name); };
  ASSERT_TRUE(place("vulkan:0") < place("webgpu:0"));
  EXPECT_EQ(place("vulkan:0") < place("cpu:0"), place("vulkan:0")->kind == td::DeviceKind::Gpu);
}

TEST(VulkanDevice, ArgumentsPastThePushConstantsReachEachDispatch) {
  td::Stream stream(support::test_device("vulkan"));
  const auto numbers =
      td::make_list(90, [](std::uint32_t k) { return k % 2 == 0 ? td::Param(k) : td::Param(std::uint64_t{k} << 32); });
  const td::Kernel weigh("weigh", [&](const td::InOut<std::uint64_t>& total) {
    td::Value<std::uint64_t> sum = 3 * total[0];
    for (std::uint32_t k = 0; k < numbers.size(); ++k) sum = sum + (k + 1) * td::cast<std::uint64_t>(numbers[k].get());
    td::if_(td::global_index() == 0, [&] { total.store(0, sum); });
  });
  const auto total = stream.upload(std::vector<std::uint64_t>{0});
  const td::Plan plan(stream.device(), [&](td::Stream& recorder) {
    for (int k = 0; k < 3; ++k) recorder.launch(weigh, 1, total);
  });
  std::uint64_t expected = 0;
  for (const std::uint32_t changed : {5, 1000}) {
    plan.replay(stream, {{numbers[88], changed}});
    std::uint64_t sum = 89 * changed;
    for (std::uint64_t k = 0; k < 90; ++k) sum += k == 88 ? 0 : (k + 1) * (k % 2 == 0 ? k : k << 32);
    expected = 27 * expected + 13 * sum;
  }
  EXPECT_EQ(stream.download(total)[0], expected);
}

TEST(VulkanDevice, AnArrayOfSeveralSegmentsWorksWithAnyAccess) {
  const td::Device device = support::open_device("vulkan", {.segment_bytes = 1 << 14});
  td::Stream stream(device);
  Words items = support::random_items<std::uint32_t>(15'000);
  const auto buffer = stream.upload(items);
  td::sort(stream, buffer.slice(4001, 10'000));
  std::sort(items.begin() + 4001, items.begin() + 14'001);
  EXPECT_TRUE(support::same_items(stream.download(buffer), items));

  const auto bytes = support::random_items<std::uint8_t>(200 * 300);
  const td::Array turned = td::transpose(td::reshape(td::asarray(bytes, device), {200, 300}));
  const auto expected = td::make_list(bytes.size(), [&](std::size_t k) { return bytes[k % 200 * 300 + k / 200]; });
  EXPECT_TRUE(support::same_items(turned.to_vector<std::uint8_t>(), expected));
}

TEST(VulkanDevice, OneBufferCanSpanAllAllocations) {
  const td::Device device = support::test_device("vulkan");
  td::Stream stream(device);
  constexpr std::uint64_t first = 16;
  td::Block block = {.segments = {device.state()->driver->span_memory(first)}, .bytes = 1ULL << 60, .last_queue = {}};
  const td::Buffer<std::uint32_t> all(td::Buffer<>(
      {std::make_shared<td::Allocation>(device.state(), std::move(block)), td::DType::U32, 0, 1ULL << 58}));
  const auto place_of = [&](const td::Buffer<>& buffer) {
    return (buffer.range().allocation->block.segments[0]->device_address() - first) / 4;
  };
  const auto from = stream.upload(ramp(5, 7));
  const td::Buffer<std::uint32_t> to(device, 5 << 20);
  const td::Kernel move("move", [](const td::InOut<std::uint32_t>& words, const td::Value<std::uint64_t>& target,
                                   const td::Value<std::uint64_t>& source) {
    const auto own = td::cast<std::uint64_t>(td::global_index());
    words.store(target + own, words[source + own]);
  });
  stream.launch(move, 5, all, place_of(to), place_of(from));
  EXPECT_EQ(stream.download(to.slice(0, 5)), ramp(5, 7));
}

TEST(VulkanDevice, TransfersLongerThanAllItsStagesArriveWhole) {
  td::Stream stream(support::test_device("vulkan"));
  const auto small = stream.upload(std::vector<std::uint8_t>{1, 2, 3});
  // The second makes the stages grow, and the third fills part of each.
  for (const std::uint32_t mebiwords : {5, 17, 7}) {
    const Words items = ramp((mebiwords << 20) + 3, mebiwords);
    EXPECT_TRUE(stream.download(stream.upload(items)) == items);
  }
  EXPECT_EQ(stream.download(small.slice(1, 2)), (std::vector<std::uint8_t>{2, 3}));
}

}  // namespace
}  // namespace vulkan_test
