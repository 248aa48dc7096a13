#include <gtest/gtest.h>

#include <set>

#include "base/text.hpp"
#include "toolchain/files.hpp"
#include "treadle/treadle.hpp"

namespace {

namespace td = treadle;

/// The shortest shader of each kernel name. A pipeline takes the browser far longer than a module does.
std::set<std::string> chosen_for_pipelines(const toolchain::Files& shaders) {
  std::map<std::string, std::pair<std::size_t, std::string>> shortest;
  for (const auto& [name, source] : shaders) {
    const std::pair entry(source.size(), name);
    std::string kernel = toolchain::entry_point_of(name);
    // Generated kernels are numbered, and count as one.
    kernel.erase(kernel.find_last_not_of("0123456789") + 1);
    auto& best = shortest.try_emplace(kernel, entry).first->second;
    best = std::min(best, entry);
  }
  std::set<std::string> chosen;
  for (const auto& [kernel, best] : shortest) chosen.insert(best.second);
  return chosen;
}

/// What headless Chromium logs when validate_wgsl.js has run on the shaders.
std::string browser_log(const toolchain::Files& shaders) {
  const std::set<std::string> chosen = chosen_for_pipelines(shaders);
  std::string page = "<!doctype html><meta charset=utf-8>\n";
  for (const auto& [name, source] : shaders) {
    page += td::concat("<script type='text/wgsl' id='", name, chosen.contains(name) ? "' class='pipeline'>" : "'>",
                       source, "</script>\n");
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

TEST(Chromium, AcceptsTheDeepestNestingThatTreadleDoes) {
  std::string deepest;
  for (unsigned returns = 50;; ++returns) {
    const td::Kernel kernel("deep", [&](const td::InOut<std::uint32_t>& items) {
      for (unsigned k = 0; k < returns; ++k) td::if_(items[k] == 0, [] { td::return_(); });
      items.store(0, 1);
    });
    try {
      deepest = td::source_of(kernel, td::Dialect::StandardWgsl);
    } catch (const td::UnsupportedError&) {
      break;
    }
  }
  EXPECT_TRUE(logged(browser_log({{"deep", "// {}\n" + deepest}}), "totals: 1 of 1 valid, 1 with a pipeline"));
}

TEST(Chromium, CatchesBadShadersAndBadPipelines) {
  const auto shader = [](const std::string& threads, const std::string& body) {
    return "// {}\n@compute @workgroup_size(" + threads + ") fn main(@builtin(local_invocation_index) i: u32) {" +
           body + "}";
  };
  const std::string log = browser_log({{"good", shader("64", "workgroupBarrier();")},
                                       {"good-again", shader("64", "workgroupBarrier(); workgroupBarrier();")},
                                       {"divergent", shader("64", "if (i == 0u) { workgroupBarrier(); }")},
                                       {"oversized", shader("65536", "")}});
  EXPECT_TRUE(logged(log, "fault in divergent"));
  EXPECT_TRUE(logged(log, "fault in oversized"));
  EXPECT_TRUE(logged(log, "totals: 2 of 4 valid, 1 with a pipeline"));
}

}  // namespace
