#include <gtest/gtest.h>

#include "toolchain/files.hpp"

namespace spirv_test {
namespace {

TEST(SpirvVal, AcceptsEveryKernelThatTheSuiteMade) {
  std::size_t kernels = 0;
  for (const auto& file : std::filesystem::directory_iterator(TREADLE_KERNEL_FOLDER)) {
    if (file.path().extension() != ".spv") continue;
    const auto result = treadle::system::run_process({"spirv-val", "--target-env", "vulkan1.3", file.path().string()});
    EXPECT_TRUE(result.succeeded && result.output.empty()) << file.path() << ": " << result.output;
    ++kernels;
  }
  ASSERT_NE(kernels, 0) << "ctest runs the suite first, which records them";
  std::cout << kernels << " kernels\n";
}

}  // namespace
}  // namespace spirv_test
