// HIP source is compiled for AMD's GPUs here, and run on none.
#include "backends/cuda/compiler.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"
#include "toolchain/files.hpp"
#include "treadle/treadle.hpp"

namespace hip_test {
namespace {

namespace td = treadle;

/// Compiles the kernels as one unit, since reading HIP's headers takes longer than most kernels do.
void expect_hipcc_compiles(const toolchain::Files& kernels) {
  std::string unit = "#include <hip/hip_runtime.h>\n";
  std::vector<std::string> symbols;
  for (const auto& [name, source] : kernels) {
    const std::string entry = toolchain::entry_point_of(name);
    symbols.push_back(td::concat(entry, "_", symbols.size()));
    unit += td::concat("namespace unit", symbols.size(), " {\n#define ", entry, " ", symbols.back(), "\n#line 1 \"",
                       name, "\"\n", source, "#undef ", entry, "\n}\n");
  }
  const td::system::TemporaryFolder folder;
  td::system::write_file(folder.path() / "unit.hip", unit);
  const td::system::ProcessResult result =
      td::system::run_process({"hipcc", "--genco", "--offload-arch=gfx90a", "-O1", "-w", "-o",
                               folder.path() / "unit.co", folder.path() / "unit.hip"});
  ASSERT_TRUE(result.succeeded) << result.output;
  const std::string code = td::system::read_file(folder.path() / "unit.co").value();
  for (const std::string& symbol : symbols) EXPECT_NE(code.find(symbol + ".kd"), std::string::npos) << symbol;
}

// NVRTC compiles every variant, and the two dialects differ only in their calls.
TEST(Hipcc, CompilesEachKernelAndEachCallThatTheSuiteMade) {
  constexpr std::size_t batch_bytes = 2 << 20;
  const toolchain::Files kernels = toolchain::covering(toolchain::files_under(TREADLE_KERNEL_FOLDER, ".hip"), true);
  ASSERT_FALSE(kernels.empty()) << "ctest runs the suite first, which records them";
  toolchain::Files batch;
  std::size_t bytes = 0;
  for (const auto& kernel : kernels) {
    batch.insert(kernel);
    bytes += kernel.second.size();
    if (bytes < batch_bytes && &kernel != &*kernels.rbegin()) continue;
    expect_hipcc_compiles(std::exchange(batch, {}));
    bytes = 0;
  }
  std::cout << kernels.size() << " kernels\n";
}

TEST(HipRtc, CompilesForWavefrontsOf64And32) {
  const td::Kernel kernel("votes", [](const td::InOut<std::uint32_t>& words, const td::InOut<float>& sums) {
    const td::Shared<std::uint32_t> shared(15 << 10);
    const auto thread = td::local_index();
    shared.store(words[thread], td::subgroup_ballot(words[thread] > 1).count());
    td::barrier();
    words.atomic_min(0, td::subgroup_shuffle(shared[thread], thread + 1));
    sums.atomic_add(0, td::sqrt(sums[1]));
  });
  for (const auto& [architecture, lanes] : {std::pair("gfx90a:sramecc+:xnack-", 64U), std::pair("gfx1030", 32U)}) {
    td::Target target = td::typical_target(td::Dialect::Hip);
    target.subgroup_size = lanes;
    const std::string code = td::cuda::Compiler::for_hip(architecture).compile(td::source_of(kernel, target));
    EXPECT_NE(code.find("treadle_votes.kd"), std::string::npos);
    EXPECT_NE(code.find(td::concat("amdgcn-amd-amdhsa--", architecture)), std::string::npos);
    EXPECT_NE(code.find(".wavefront_size" + std::string(1, static_cast<char>(lanes))), std::string::npos);
  }
}

TEST(HipRtc, ReportsBadSourceWithItsLog) {
  EXPECT_TRUE(support::throws<td::DeviceError>("no_such_name", [] {
    td::cuda::Compiler::for_hip("gfx90a").compile("__global__ void bad() { no_such_name(); }");
  }));
}

}  // namespace
}  // namespace hip_test
