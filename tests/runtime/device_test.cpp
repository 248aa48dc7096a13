#include <algorithm>

#include "runtime/sample_kernels.hpp"

namespace device_test {
namespace {

using support::throws;

DEVICE_SUITE(Devices);

TEST_P(Devices, AreListedUnderTheNameThatOpensThem) {
  const std::vector<td::DeviceInfo> listed = td::list_devices().devices;
  EXPECT_EQ(std::ranges::count(listed, device.name(), &td::DeviceInfo::name), 1);
  EXPECT_EQ(td::Device(device.name()).properties().description, device.properties().description);
}

TEST_P(Devices, RefuseOptionsThatTheyCannotMeet) {
  EXPECT_TRUE(
      throws<td::ArgumentError>("subgroups of 3", [] { support::open_device(GetParam(), {.subgroup_size = 3}); }));
  EXPECT_TRUE(
      throws<td::ArgumentError>("segment_bytes", [] { support::open_device(GetParam(), {.segment_bytes = 5000}); }));
}

TEST_P(Devices, RunTheirLargestWorkgroupAndNameTheLimitOfALargerOne) {
  const td::Buffer<std::uint32_t> out(device, 1024);
  const auto launch = [&](std::uint32_t threads) {
    const auto body = [](const td::Out<std::uint32_t>& items) { items.store(td::global_index(), td::local_index()); };
    stream.launch(td::Kernel("largest", {threads}, body), threads, out);
  };
  const std::uint32_t most = std::min(target.max_workgroup_size, 1024U);
  launch(most);
  EXPECT_EQ(stream.download(out.slice(0, most)), sample_kernels::ramp(most));
  EXPECT_TRUE(throws<td::Error>(std::to_string(most), [&] { launch(most + 1); }));
}

TEST(DeviceNames, OneNameAlwaysGivesOneDevice) {
  EXPECT_EQ(td::Device("interpreter"), td::Device("interpreter:0"));
  EXPECT_NE(td::Device("interpreter"), td::Device("interpreter", {}));
  EXPECT_EQ(td::Device("auto").name(), td::list_devices().devices.at(0).name);
}

TEST(DeviceNames, AWrongOneIsAnsweredWithTheRightOnes) {
  for (const char* name : {"", "gpu", "CPU", "cpu:", "cpu:x", "cpu:-1", "cpu:0:0"}) {
    EXPECT_TRUE(throws<td::ArgumentError>("use auto or one of", [&] { td::Device{name}; })) << name;
  }
  EXPECT_TRUE(throws<td::DeviceError>("the last of its kind is interpreter:0", [] { td::Device("interpreter:1"); }));
}

TEST(DeviceNames, EachBackEndIsThereOrSaysWhatToInstall) {
  const td::DeviceList list = td::list_devices();
  for (const std::string name : {"cuda", "vulkan", "webgpu", "cpu", "interpreter"}) {
    const auto missing = std::ranges::find(list.missing, name, &td::MissingBackend::name);
    if (missing == list.missing.end()) {
      EXPECT_EQ(td::Device(name).name(), name + ":0");
    } else {
      EXPECT_FALSE(missing->reason.empty() || missing->remedy.empty());
      EXPECT_TRUE(throws<td::DeviceError>(missing->remedy, [&] { td::Device{name}; }));
    }
  }
}

}  // namespace
}  // namespace device_test
