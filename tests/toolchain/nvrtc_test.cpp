#include "backends/cuda/compiler.hpp"
#include "support/checks.hpp"
#include "toolchain/files.hpp"
#include "treadle/base/error.hpp"

namespace {

constexpr int hopper = 90;

TEST(Nvrtc, CompilesEveryKernelThatTheSuiteMade) {
  const toolchain::Files kernels = toolchain::files_under(TREADLE_KERNEL_FOLDER, ".cu");
  ASSERT_FALSE(kernels.empty()) << "ctest runs the suite first, which records them";
  for (const auto& [name, source] : kernels) {
    SCOPED_TRACE(name);
    std::string cubin;
    EXPECT_NO_THROW(cubin = treadle::cuda::compile_cubin(source, hopper));
    const std::string entry_point = name.substr(0, name.find('-'));
    EXPECT_NE(cubin.find(".text." + entry_point + '\0'), std::string::npos);
  }
  std::cout << kernels.size() << " kernels\n";
}

TEST(Nvrtc, ReportsBadSourceWithItsLog) {
  EXPECT_TRUE(support::throws<treadle::DeviceError>(
      "no_such_name", [] { treadle::cuda::compile_cubin("__global__ void bad() { no_such_name(); }", hopper); }));
}

}  // namespace
