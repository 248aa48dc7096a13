#include <algorithm>

#include "cli/shell.hpp"
#include "measure/measurement.hpp"
#include "measure/report.hpp"
#include "support/devices.hpp"

namespace cli {
namespace {

TEST(Command, ListsEveryDeviceAndWhatEachMissingBackEndNeeds) {
  const Outcome outcome = Shell().run("treadle devices");
  ASSERT_TRUE(succeeded(outcome));
  const td::DeviceList list = td::list_devices();
  EXPECT_TRUE(outcome.out.starts_with(list.devices[0].name));
  for (const td::DeviceInfo& device : list.devices) EXPECT_TRUE(holds(outcome.out, device.description));
  for (const td::MissingBackend& missing : list.missing) EXPECT_TRUE(holds(outcome.out, missing.remedy));
}

TEST(Command, SaysWhatToInstallWhenThereIsNoVulkanDriver) {
  const Outcome outcome = Shell().run("VK_ICD_FILENAMES=none VK_DRIVER_FILES=none treadle devices");
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_TRUE(holds(outcome.out, "vulkan is missing"));
  EXPECT_TRUE(holds(outcome.out, "webgpu is missing"));
  EXPECT_TRUE(holds(outcome.out, "mesa-vulkan-drivers"));
}

TEST(Command, ExplainsItself) {
  const Shell shell;
  EXPECT_TRUE(failed(shell.run("treadle"), 2, "entropy"));
  EXPECT_TRUE(failed(shell.run("treadle entrophy"), 2, "entrophy"));
  EXPECT_TRUE(failed(shell.run("treadle serach"), 2, "search"));
  EXPECT_TRUE(shell.run("treadle --version").out.starts_with("treadle 0."));
  EXPECT_TRUE(holds(shell.run("treadle entropy --help").out, "--stride"));
  EXPECT_TRUE(failed(shell.run("treadle devices >/dev/full"), 1, "cannot write to standard output"));
}

TEST(Command, BenchChecksEachWorkloadOnTheNamedDevice) {
  const Outcome outcome = Shell().run("treadle bench --device interpreter | grep -v 'right$'");
  EXPECT_TRUE(holds(outcome.out, "interpreter:0"));
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 4) << "only the headings should remain:\n" << outcome.out;
  EXPECT_EQ(Shell().run("treadle bench --device cpu | grep -c 'right$'").out, "4\n");
  EXPECT_TRUE(failed(Shell().run("treadle bench --device abacus"), 1, "there is no device 'abacus'"));
}

TEST(Command, AWrongResultOrAFailingDeviceFailsTheReport) {
  const std::vector<td::DeviceInfo> devices = {{"interpreter", "one"}, {"interpreter", "two"}};
  std::ostringstream out;
  EXPECT_FALSE(td::measure::report_on(out, devices, [](td::Stream&, std::size_t, td::measure::Table& table) {
    table.add({"ones", 2, 8, 1, td::measure::first_fault(std::vector<float>{1, NAN}, [](std::size_t) { return 1; })});
  }));
  EXPECT_TRUE(holds(out.str(), "WRONG: item 1 is nan, not 1"));

  out.str("");
  EXPECT_FALSE(td::measure::report_on(
      out, devices, [](td::Stream&, std::size_t, td::measure::Table&) { throw td::DeviceError("unplugged"); }));
  EXPECT_TRUE(holds(out.str(), "FAILED: unplugged\n\ninterpreter, two"));
}

TEST(Demo, IsRightOnEveryDeviceFound) {
  const Shell shell;
  shell.write("data", noise(5000) + std::string(1001, '\0'));
  const Outcome outcome = shell.run("treadle_demo data");
  ASSERT_TRUE(succeeded(outcome));
  for (const td::DeviceInfo& device : td::list_devices().devices) EXPECT_TRUE(holds(outcome.out, device.name));
  EXPECT_TRUE(failed(shell.run(": >empty; treadle_demo empty"), 1, "empty is empty"));
}

}  // namespace
}  // namespace cli
