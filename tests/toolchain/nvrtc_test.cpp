#include <algorithm>

#include "backends/cuda/compiler.hpp"
#include "support/checks.hpp"
#include "toolchain/files.hpp"
#include "treadle/treadle.hpp"

namespace {

std::string for_hopper(const std::string& source) {
  return treadle::cuda::compile_code(treadle::cuda::Platform::Cuda, source, "sm_90");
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
