// One test body runs on every device that --devices names.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "treadle/treadle.hpp"

namespace td = treadle;

namespace support {

/// Each is a device's name, "webgpu_standard" for WebGPU held to the standard's default limits, or
/// "interpreter_checking".
std::vector<std::string>& device_names();

/// How the names of a device's tests end: "cuda_1" for "cuda:1".
std::string test_suffix(std::string name);

/// Opens a test device anew, with these options beside its own.
td::Device open_device(const std::string& name, td::DeviceOptions options);
/// The same, where --record keeps nothing.
td::Device open_unrecorded(const std::string& name, td::DeviceOptions options);

/// The one shared opening of a test device. A missing device fails the test.
td::Device test_device(const std::string& name);

/// Whether the device's arithmetic may take a subnormal for 0. Through WebGPU, the tests hold software to more.
inline bool may_flush(const td::Device& device) {
  const td::Target& target = device.properties().target;
  if (device.properties().kind == td::DeviceKind::Gpu) return target.quirks.approximates_division;
  return target.quirks.flushes_subnormals && !target.binding.by_words;
}

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  td::Device device = test_device(GetParam());
  td::Stream stream{device};
  const td::Target& target = device.properties().target;
};

}  // namespace support

/// Runs the TEST_P bodies of a fixture on every device, whose name is the parameter.
#define ON_EVERY_DEVICE(Suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(support::device_names()), \
                           [](const auto& instance) { return support::test_suffix(instance.param); })

/// Declares such a suite, with `device`, `stream` and `target` at hand.
#define DEVICE_SUITE(Suite)                  \
  class Suite : public support::OnDevice {}; \
  ON_EVERY_DEVICE(Suite)
