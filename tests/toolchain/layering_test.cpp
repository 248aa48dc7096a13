#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "toolchain/files.hpp"

namespace {

using Faults = std::vector<std::string>;

/// The height of the layer that a path such as "ir/op.hpp" is in, or -1.
int layer_of(const std::string& path) {
  static const std::vector<std::string> from_the_bottom = {
      "base",       "ir",     "lang",  "passes", "codegen",     "runtime",   "kernels.hpp", "backends", "primitives",
      "algorithms", "vendor", "array", "ops",    "treadle.hpp", "treadle.h", "capi",        "cli"};
  const auto found = std::ranges::find(from_the_bottom, path.substr(0, path.find('/')));
  return found == from_the_bottom.end() ? -1 : static_cast<int>(found - from_the_bottom.begin());
}

/// Public headers and private sources alike, by paths that start with their layer.
toolchain::Files layered_sources() {
  const std::filesystem::path root = TREADLE_SOURCE_FOLDER;
  toolchain::Files files;
  for (const std::string folder : {"src", "include/treadle", "cli"}) {
    for (const auto& [path, text] : toolchain::files_under(root / folder, "pp")) {
      files[folder == "cli" ? "cli/" + path : path] += text;
    }
  }
  files.merge(toolchain::files_under(root / "include/treadle", ".h"));
  return files;
}

Faults upward_includes(const toolchain::Files& files) {
  const std::regex include(R"(#\s*include\s*(?:["<]treadle/|")([^">]+)[">].*)");
  Faults faults;
  for (const auto& [path, text] : files) {
    if (layer_of(path) < 0) faults.push_back(path + " is in no layer");
    std::istringstream lines(text);
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with('#') || !std::regex_match(line, match, include)) continue;
      // The build writes these, and they hold only data.
      if (match.str(1).ends_with(".inc")) continue;
      // The command's own headers are named from its folder.
      const std::string target = files.contains("cli/" + match.str(1)) ? "cli/" + match.str(1) : match.str(1);
      if (!files.contains(target) || layer_of(target) > layer_of(path)) {
        faults.push_back(std::string(path).append(" includes ").append(target));
      }
    }
  }
  return faults;
}

Faults stray_target_source(const toolchain::Files& files) {
  Faults faults;
  for (const auto& [path, text] : files) {
    for (const char* mark : {"__global__", "__device__", "__shared__", "threadIdx", "@compute", "@group(", "var<"}) {
      if (!path.starts_with("codegen/") && text.find(mark) != std::string::npos)
        faults.push_back(path + " has " + mark);
    }
  }
  return faults;
}

/// Whoever makes a Target names its dialect, and nothing but the code generator asks which one it is.
Faults uses_of_dialects(const toolchain::Files& files) {
  const std::regex tests_one(
      R"([=!]= *(\w+::)*Dialect::|Dialect::\w+ *[=!]=|case (\w+::)*Dialect::|using enum (\w+::)*Dialect|(\.|->)dialect *[=!]= *[^" ])");
  Faults faults;
  for (const auto& [path, text] : files) {
    if (path.starts_with("codegen/") || path == "passes/target.hpp") continue;
    const bool makes_targets =
        path.starts_with("runtime/") || path.starts_with("backends/") || path.starts_with("cli/");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const bool names_one = line.find("Dialect::") != std::string::npos || line.find(".dialect") != std::string::npos;
      if (!names_one && line.find("ialect") == std::string::npos) continue;
      if (std::regex_search(line, tests_one) || (names_one && !makes_targets))
        faults.push_back(std::string(path).append(": ").append(line));
    }
  }
  return faults;
}

TEST(Layering, IncludesPointOnlyDown) {
  const toolchain::Files files = layered_sources();
  ASSERT_TRUE(files.contains("runtime/stream.hpp"));
  EXPECT_EQ(upward_includes(files), Faults());
}

TEST(Layering, TargetSourceIsOnlyInTheCodeGenerator) { EXPECT_EQ(stray_target_source(layered_sources()), Faults()); }

TEST(Layering, OnlyTheCodeGeneratorTellsDialectsApart) { EXPECT_EQ(uses_of_dialects(layered_sources()), Faults()); }

TEST(Layering, PublicHeadersIncludeNoPrivateOnes) {
  const std::regex private_include(R"(#include "(?!treadle/))");
  for (const auto& [path, text] : toolchain::files_under(TREADLE_SOURCE_FOLDER "/include", ".hpp")) {
    EXPECT_FALSE(std::regex_search(text, private_include)) << path;
  }
}

TEST(Layering, ChecksCatchBreaches) {
  const toolchain::Files files = {{"ir/a.hpp", "#include <vector>\n#include \"treadle/lang/b.hpp\"\n"},
                                  {"lang/b.hpp", "#include \"ir/a.hpp\"\n#include \"../runtime/c.hpp\"\n"},
                                  {"misc/d.cpp", "__global__ void d() {}"}};
  EXPECT_EQ(upward_includes(files), (Faults{"ir/a.hpp includes lang/b.hpp", "lang/b.hpp includes ../runtime/c.hpp",
                                            "misc/d.cpp is in no layer"}));
  EXPECT_EQ(stray_target_source(files), Faults{"misc/d.cpp has __global__"});
  EXPECT_EQ(uses_of_dialects({{"backends/e.cpp", "f(Dialect::C);\nif (Dialect::C != own)"},
                              {"codegen/f.cpp", "case Dialect::C:"},
                              {"passes/g.cpp", "g(target.dialect);"}}),
            (Faults{"backends/e.cpp: if (Dialect::C != own)", "passes/g.cpp: g(target.dialect);"}));
}

}  // namespace
