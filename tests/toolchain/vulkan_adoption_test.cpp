// Treadle on an application's device. The application hands out the functions, so it can also count calls and fail
// them.
#include <algorithm>
#include <map>

#include "support/checks.hpp"
#include "toolchain/vulkan_application.hpp"
#include "treadle/treadle.hpp"

namespace vulkan_adoption_test {
namespace {

namespace td = treadle;
using support::throws;
using Words = std::vector<std::uint32_t>;

constexpr VkBufferUsageFlags copyable =
    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

struct Watch {
  unsigned calls = 0;
  VkResult failure = VK_SUCCESS;
};
Watch submissions;
Watch waits;
Watch allocations;
Watch recordings;

template <auto function, Watch& watch>
constexpr auto watched = []<class... Arguments>(VkResult (*)(Arguments...)) {
  return +[](Arguments... arguments) {
    ++watch.calls;
    return watch.failure != VK_SUCCESS ? watch.failure : function(arguments...);
  };
}(function);

/// The work does finish, since a mock must not leave it running.
VkResult wait_and_then_fail(VkDevice device, const VkSemaphoreWaitInfo* info, std::uint64_t timeout) {
  ++waits.calls;
  const VkResult result = vkWaitSemaphores(device, info, timeout);
  return waits.failure != VK_SUCCESS ? waits.failure : result;
}

/// Work that has finished already is not waited for, and then this is what meets the failure.
VkResult poll_or_fail(VkDevice device, VkSemaphore semaphore, std::uint64_t* value) {
  return waits.failure != VK_SUCCESS ? waits.failure : vkGetSemaphoreCounterValue(device, semaphore, value);
}

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name) {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::map<std::string_view, PFN_vkVoidFunction> replaced = {
      {"vkQueueSubmit", any(watched<vkQueueSubmit, submissions>)},
      {"vkAllocateMemory", any(watched<vkAllocateMemory, allocations>)},
      {"vkBeginCommandBuffer", any(watched<vkBeginCommandBuffer, recordings>)},
      {"vkGetSemaphoreCounterValue", any(poll_or_fail)},
      {"vkWaitSemaphores", any(wait_and_then_fail)}};
  return replaced.contains(name) ? replaced.at(name) : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction find_watched(VkInstance instance, const char* name) {
  return name == std::string_view("vkGetDeviceProcAddr") ? reinterpret_cast<PFN_vkVoidFunction>(find_on_device)
                                                         : vkGetInstanceProcAddr(instance, name);
}

class AdoptedVulkan : public testing::Test {
 protected:
  td::Device adopt() {
    submissions = waits = allocations = recordings = {};
    application.handles.find_function = find_watched;
    return td::vulkan::adopt(application.handles);
  }

  toolchain::VulkanApplication application;
  td::Device device = adopt();
  td::Stream stream{device};
  td::Kernel add{"add", [](const td::InOut<std::uint32_t>& items, const td::Value<std::uint32_t>& amount) {
                   td::check(amount != 13, "thirteen is unlucky");
                   items.store(td::global_index(), items[td::global_index()] + amount);
                 }};
};

TEST_F(AdoptedVulkan, APlanRunsInTheApplicationsFrameWithNoSubmitOrWait) {
  const Words items = support::random_items<std::uint32_t>(20'000);
  const auto keys = application.make_buffer(items.size(), copyable);
  const auto snapshot = application.make_buffer(items.size(), copyable);
  std::ranges::copy(items, keys.words.begin());
  EXPECT_FALSE(device.properties().target.has_f64);
  const auto wrapped = td::vulkan::wrap<std::uint32_t>(device, keys.buffer, keys.info);
  const td::Param amount(0U);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    recorder.launch(add, items.size(), wrapped, amount);
    td::sort(recorder, wrapped);
  });
  stream.flush();

  submissions = waits = {};
  application.frame([&](VkCommandBuffer commands) {
    td::vulkan::encode(plan, stream, commands, {{amount, 1U << 31}});
    const VkBufferCopy all = {0, 0, keys.info.size};
    vkCmdCopyBuffer(commands, keys.buffer, snapshot.buffer, 1, &all);
    td::vulkan::encode(plan, stream, commands, {{amount, 1U << 30}});
  });
  EXPECT_EQ(submissions.calls + waits.calls, 0);

  Words expected = items;
  for (const auto& [words, added] : {std::pair(snapshot.words, 1U << 31), {keys.words, 1U << 30}}) {
    std::ranges::transform(expected, expected.begin(), [by = added](std::uint32_t item) { return item + by; });
    std::ranges::sort(expected);
    EXPECT_TRUE(support::same_items(Words(words.begin(), words.end()), expected));
  }
  application.frame([&](VkCommandBuffer commands) { td::vulkan::encode(plan, stream, commands, {{amount, 13U}}); });
  EXPECT_TRUE(throws<td::ExecutionError>("thirteen", [&] { stream.synchronize(); }));
}

TEST_F(AdoptedVulkan, APlanIsRecordedAgainOnlyWhenAnArgumentChanges) {
  const auto items = stream.upload(Words(5, 0));
  const td::Param amount(1U);
  const td::Plan plan(device, [&](td::Stream& recorder) { recorder.launch(add, 5, items, amount); });
  recordings = {};
  for (const std::uint32_t value : {2, 2, 2, 7, 7}) plan.replay(stream, {{amount, value}});
  EXPECT_EQ(recordings.calls, 2);
  EXPECT_EQ(stream.download(items), Words(5, 20));
}

// The system's time limit is for a whole submission, and a kernel that loops may be slow however few its workgroups.
TEST_F(AdoptedVulkan, ASubmissionHoldsFewKernelsThatLoop) {
  if (device.properties().forward_progress) GTEST_SKIP() << "NVIDIA's driver preempts a long submission";
  const td::Kernel count("count", [](const td::InOut<std::uint32_t>& items, const td::Value<std::uint32_t>& turns) {
    td::for_(0U, turns, [&](const td::Value<>&) { items.atomic_add(td::global_index(), 1); });
  });
  const auto items = stream.upload(Words(5, 0));
  const td::Param turns(1U);
  const auto forty = [&](td::Stream& on, const td::Kernel& kernel) {
    for (int k = 0; k < 40; ++k) on.launch(kernel, 5, items, turns);
  };
  const td::Plan plan(device, [&](td::Stream& recorder) { forty(recorder, count); });
  const auto submissions_of = [&](const std::function<void()>& work) {
    stream.synchronize();
    submissions = {};
    work();
    stream.flush();
    return submissions.calls;
  };
  EXPECT_EQ(submissions_of([&] { forty(stream, add); }), 1);
  EXPECT_GE(submissions_of([&] { forty(stream, count); }), 5);
  for (const std::uint32_t value : {2, 2, 3}) {
    EXPECT_GE(submissions_of([&] { plan.replay(stream, {{turns, value}}); }), 5);
  }
  EXPECT_EQ(stream.download(items), Words(5, 40 * 9));
}

TEST_F(AdoptedVulkan, RefusesWhatItCannotUse) {
  const auto plain = application.make_buffer(4, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  const auto sealed = application.make_buffer(4, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  const auto wrap = [&](const td::Device& on, const auto& one) {
    return td::vulkan::wrap<float>(on, one.buffer, one.info);
  };
  EXPECT_TRUE(throws<td::ArgumentError>("SHADER_DEVICE_ADDRESS", [&] { wrap(device, plain); }));
  EXPECT_TRUE(throws<td::ArgumentError>("TRANSFER_SRC", [&] { stream.download(wrap(device, sealed)); }));
  EXPECT_TRUE(throws<td::ArgumentError>("did not come from", [&] { wrap(td::Device("interpreter"), sealed); }));
  EXPECT_TRUE(throws<td::ArgumentError>("overlap", [&] { stream.copy(wrap(device, sealed), wrap(device, sealed)); }));
  EXPECT_TRUE(throws<td::ArgumentError>("may be null", [] { td::vulkan::adopt({}); }));
  application.handles.queue_family = 99;
  EXPECT_TRUE(throws<td::ArgumentError>("family 99", [&] { adopt(); }));
  application.features_1_2.bufferDeviceAddress = VK_FALSE;
  EXPECT_TRUE(throws<td::UnsupportedError>("lacks bufferDeviceAddress", [&] { adopt(); }));
}

TEST_F(AdoptedVulkan, SmallBuffersShareAllocations) {
  allocations = {};
  std::vector<td::Buffer<std::uint32_t>> buffers(5000);
  for (std::uint32_t k = 0; k < 5000; ++k) buffers[k] = stream.upload(Words(1 + k % 300, k));
  EXPECT_LE(allocations.calls, 2);
  for (std::size_t k = 0; k < buffers.size(); k += 2) buffers[k] = {};
  device.trim();
  for (std::uint32_t k = 0; k < 5000; k += 2) buffers[k] = stream.upload(Words(1 + k % 300, k));
  for (std::uint32_t k = 0; k < 5000; k += 37) ASSERT_EQ(stream.download(buffers[k]), Words(1 + k % 300, k));
}

TEST_F(AdoptedVulkan, ExhaustedMemoryIsAnErrorThatWorkGoesOnAfter) {
  const auto items = stream.upload(Words(5, 1));
  allocations.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  EXPECT_TRUE(throws<td::OutOfMemoryError>("no more", [&] { td::Buffer<float>(device, 1 << 24); }));
  EXPECT_TRUE(throws<td::OutOfMemoryError>("out of memory", [&] { stream.download(items); }));
  allocations.failure = VK_SUCCESS;
  stream.launch(add, 5, items, 2U);
  EXPECT_EQ(stream.download(items), Words(5, 3));
}

TEST_F(AdoptedVulkan, AfterALostDeviceOrBatchEveryUseIsAnError) {
  for (const auto& [watch, failure, words] : {std::tuple(&submissions, VK_ERROR_DEVICE_LOST, "was lost"),
                                              {&waits, VK_ERROR_DEVICE_LOST, "was lost"},
                                              {&submissions, VK_ERROR_OUT_OF_HOST_MEMORY, "out of memory"}}) {
    td::Stream own(adopt());
    const auto items = own.upload(Words(5, 1));
    own.launch(add, 5, items, 2U);
    watch->failure = failure;
    EXPECT_TRUE(throws<td::DeviceError>(words, [&] { own.synchronize(); }));
    watch->failure = VK_SUCCESS;
    EXPECT_TRUE(throws<td::DeviceError>(words, [&] { own.download(items); }));
    EXPECT_TRUE(throws<td::DeviceError>(words, [&] { own.launch(add, 5, items, 2U); }));
  }
}

}  // namespace
}  // namespace vulkan_adoption_test
