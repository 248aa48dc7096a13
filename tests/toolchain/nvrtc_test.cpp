#include <algorithm>

#include "backends/cuda/compiler.hpp"
#include "base/lists.hpp"
#include "base/system.hpp"
#include "support/checks.hpp"
#include "toolchain/files.hpp"
#include "treadle/treadle.hpp"

namespace {

using treadle::cuda::Compiler;

/// With NVRTC 12.9 in reach too, since 13 has dropped the cards before Turing.
Compiler compiler_for(int capability, int driver_version = 13000) {
  for (const std::string name : {"libnvrtc.so.12", "libnvrtc-builtins.so.12.9"}) {
    treadle::suggest_library(name, TREADLE_SOURCE_FOLDER "/.deps/nvrtc12/" + name);
  }
  return Compiler::for_cuda(capability, driver_version);
}

std::string for_hopper(const std::string& source) {
  static const Compiler compiler = compiler_for(90);
  return compiler.compile(source);
}

TEST(Nvrtc, CompilesACoveringSetOfKernelsFromTheOldestCardToTheNewest) {
  for (const int capability : {treadle::cuda::oldest_capability, 70, 75, 86, 120}) {
    const Compiler compiler = compiler_for(capability);
    const toolchain::Files kernels =
        toolchain::covering(toolchain::files_under(TREADLE_KERNEL_FOLDER, capability < 80 ? ".before_sm80" : ".cu"));
    ASSERT_GT(kernels.size(), 20) << "ctest runs the suite first, which records them";
    for (const auto& [name, source] : kernels) {
      SCOPED_TRACE(name + " for sm_" + std::to_string(capability));
      std::string cubin;
      EXPECT_NO_THROW(cubin = compiler.compile(source));
      EXPECT_NE(cubin.find(".text." + toolchain::entry_point_of(name) + '\0'), std::string::npos);
    }
  }
}

TEST(Nvrtc, MakesPtxForACardThatIsNewerThanItIfTheDriverTakesThat) {
  const std::string source = "extern \"C\" __global__ void empty() {}";
  EXPECT_NE(compiler_for(150).compile(source).find(".target sm_121"), std::string::npos);
  EXPECT_NE(compiler_for(150, 12090).compile(source).find(".version 8.8"), std::string::npos);
  EXPECT_TRUE(support::throws<treadle::DeviceError>("newer driver", [] { compiler_for(150, 12000); }));
  EXPECT_TRUE(support::throws<treadle::DeviceError>("6.0 or later", [] { compiler_for(52); }));
  EXPECT_TRUE(support::throws<treadle::DeviceError>("11.8", [] { compiler_for(86, 11080); }));
}

/// Runs a program of the build with a stand-in for the driver, whose cards have these compute capabilities.
std::string with_cards(const std::string& capabilities, const std::vector<std::string>& command) {
  const std::string preload = "LD_PRELOAD=" TREADLE_MOCK_DRIVER;
  const std::vector<std::string> prefix = {"env", "-u", "TREADLE_DEVICE", preload, "MOCK_CAPABILITIES=" + capabilities};
  return treadle::system::run_process(treadle::joined(prefix, command)).output;
}

TEST(Nvrtc, ACardThatItCannotServeIsListedAsMissingAndKeepsItsIndex) {
  const std::string listed = with_cards("52 86", {TREADLE_COMMAND, "devices"});
  EXPECT_NE(listed.find("cuda:0 is missing: Mock GPU: it has compute capability 5.2"), std::string::npos) << listed;
  EXPECT_LT(listed.find("cuda:1"), listed.find("cpu:0")) << listed;
}

TEST(Nvrtc, AutoPassesOverACardThatCannotLoadAKernel) {
  const std::string expected = treadle::system::run_process({"env", "TREADLE_DEVICE=cpu", TREADLE_EXAMPLE}).output;
  EXPECT_EQ(with_cards("86", {TREADLE_EXAMPLE}), expected);
  const std::string named = with_cards("86", {"TREADLE_DEVICE=cuda", TREADLE_EXAMPLE});
  EXPECT_NE(named.find("could not load a kernel"), std::string::npos) << named;
}

TEST(Nvrtc, CompilesEveryKernelThatTheSuiteMade) {
  const toolchain::Files kernels = toolchain::files_under(TREADLE_KERNEL_FOLDER, ".cu");
  ASSERT_FALSE(kernels.empty()) << "ctest runs the suite first, which records them";
  for (const auto& [name, source] : kernels) {
    SCOPED_TRACE(name);
    std::string cubin;
    EXPECT_NO_THROW(cubin = for_hopper(source));
    EXPECT_NE(cubin.find(".text." + toolchain::entry_point_of(name) + '\0'), std::string::npos);
  }
  std::cout << kernels.size() << " kernels\n";
}

TEST(Nvrtc, IsGivenEachKindOfInstructionByTheSuite) {
  const toolchain::Files kernels = toolchain::files_under(TREADLE_KERNEL_FOLDER, ".cu");
  for (const char* call : {"= multiply_add_f16(", "= multiply_add_bf16(", "= load_matrix(", "= load_matrix_transposed(",
                           "copy_async(&", "= half_to_float(", "= float_to_half("}) {
    EXPECT_TRUE(std::ranges::any_of(kernels, [&](const auto& kernel) {
      return kernel.second.find(call) != std::string::npos;
    })) << call;
  }
}

TEST(Nvrtc, CompilesAKernelWithMoreSharedMemoryThanItsTextCanDeclare) {
  namespace td = treadle;
  const td::Kernel kernel("roomy", [](const td::InOut<std::uint32_t>& items) {
    const td::Shared<std::uint32_t> shared(20 << 10);
    shared.store(items[td::local_index()], 1);
    td::barrier();
    items.store(td::local_index(), shared[td::local_index()]);
  });
  const std::string source = td::source_of(kernel, td::Dialect::Cuda);
  EXPECT_NE(source.find("supplies 81920 bytes of shared memory"), std::string::npos);
  EXPECT_NE(for_hopper(source).find(".text.treadle_roomy"), std::string::npos);
}

TEST(Nvrtc, ReportsBadSourceWithItsLog) {
  EXPECT_TRUE(support::throws<treadle::DeviceError>("no_such_name",
                                                    [] { for_hopper("__global__ void bad() { no_such_name(); }"); }));
}

}  // namespace
