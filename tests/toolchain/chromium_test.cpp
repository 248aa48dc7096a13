#include <gtest/gtest.h>

#include "base/text.hpp"
#include "toolchain/files.hpp"

namespace {

namespace td = treadle;

/// What headless Chromium logs when validate_wgsl.js has run on the shaders.
std::string browser_log(const toolchain::Files& shaders) {
  std::string page = "<!doctype html><meta charset=utf-8>\n";
  for (const auto& [name, source] : shaders) {
    page += td::concat("<script type='text/wgsl' id='", name, "'>", source, "</script>\n");
  }
  page +=
      td::concat("<script>", td::system::read_file(TREADLE_SOURCE_FOLDER "/tests/toolchain/validate_wgsl.js").value(),
                 "</script>\n");

  // In the build tree, since a browser that is packaged as a snap has a /tmp of its own.
  const td::system::TemporaryFolder folder(std::filesystem::path(TREADLE_KERNEL_FOLDER).parent_path());
  td::system::write_file(folder.path() / "page.html", page);
  // The sandbox cannot start as root or in most containers, and the browser sees this one page and no network.
  const td::system::ProcessResult result =
      td::system::run_process({"timeout", "--kill-after=10", "1200", TREADLE_BROWSER, "--headless", "--no-sandbox",
                               "--no-first-run", "--disable-background-networking", "--disable-component-update",
                               "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage",
                               "--disable-gpu-watchdog", "--enable-logging=stderr", "--enable-unsafe-webgpu",
                               "--use-webgpu-adapter=swiftshader", "--enable-unsafe-swiftshader",
                               "--user-data-dir=" + (folder.path() / "profile").string(), folder.path() / "page.html"});
  EXPECT_TRUE(result.succeeded) << result.output;
  return result.output;
}

testing::AssertionResult logged(const std::string& log, const std::string& words) {
  if (log.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << words << "' is not in the browser's log:\n" << log;
}

TEST(Chromium, AcceptsEveryKernelThatTheSuiteMade) {
  const toolchain::Files shaders = toolchain::files_under(TREADLE_KERNEL_FOLDER, ".wgsl");
  ASSERT_FALSE(shaders.empty()) << "ctest runs the suite first, which records them";
  const std::string log = browser_log(shaders);
  ASSERT_TRUE(logged(log, td::concat("totals: ", shaders.size(), " of ", shaders.size(), " valid")));
  const std::size_t totals = log.find("totals: ");
  std::cout << log.substr(totals, log.find('"', totals) - totals) << '\n';
}

TEST(Chromium, CatchesBadShadersAndBadPipelines) {
  const auto shader = [](const std::string& threads, const std::string& body) {
    return "// {}\n@compute @workgroup_size(" + threads + ") fn main(@builtin(local_invocation_index) i: u32) {" +
           body + "}";
  };
  const std::string log = browser_log({{"good", shader("64", "workgroupBarrier();")},
                                       {"divergent", shader("64", "if (i == 0u) { workgroupBarrier(); }")},
                                       {"oversized", shader("65536", "")}});
  EXPECT_TRUE(logged(log, "fault in divergent"));
  EXPECT_TRUE(logged(log, "fault in oversized"));
  EXPECT_TRUE(logged(log, "totals: 1 of 3 valid, 1 with a pipeline"));
}

}  // namespace
