// tests/browser runs what is exported.
#include <filesystem>

#include "base/system.hpp"
#include "runtime/sample_kernels.hpp"
#include "support/checks.hpp"

namespace plan_export_test {
namespace {

TEST(PlanExport, KeepsUsersNamesAsText) {
  const td::system::TemporaryFolder folder;
  const td::Kernel kernel("../a\"b", [](td::Out<float> out) { out.store(0, 1); });
  td::export_plan(folder.path() / "new", [&](td::Stream& stream, td::Ports& ports) {
    stream.launch(kernel, 1, ports.buffer<float>("say \"x\"\n", 1));
  });
  EXPECT_NE(td::system::read_file(folder.path() / "new/plan.json")->find(R"("say \u0022x\u0022\u000a")"),
            std::string::npos);
  EXPECT_TRUE(std::filesystem::exists(folder.path() / "new/0-treadle____a_b.wgsl"));
}

TEST(PlanExport, WritesNothingThatABrowserCouldNotRun) {
  const td::system::TemporaryFolder folder;
  const auto exporting = [&](const td::Kernel& kernel, td::DType type, const std::string& second) {
    return [&, type, second] {
      td::export_plan(folder.path(), [&](td::Stream& stream, td::Ports& ports) {
        stream.launch(kernel, 1, ports.buffer("x", type, 1));
        ports.scalar(second, 1);
      });
    };
  };
  const td::Kernel wide("wide", [](td::InOut<double> x) { x.store(0, x[0] * 3); });
  const td::Kernel chatty("chatty", [](td::In<float> x) { td::print("{}", x[0]); });
  EXPECT_TRUE(support::throws<td::UnsupportedError>("f64", exporting(wide, td::DType::F64, "y")));
  EXPECT_TRUE(support::throws<td::UnsupportedError>("cannot print", exporting(chatty, td::DType::F32, "y")));
  EXPECT_TRUE(support::throws<td::ArgumentError>("used twice", exporting(chatty, td::DType::F32, "x")));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace plan_export_test
