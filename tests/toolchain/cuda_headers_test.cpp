// Holds Treadle's own declarations of the driver and NVRTC against NVIDIA's headers.
#include <gtest/gtest.h>

#include "backends/cuda/api.hpp"
#include "toolchain/signatures.hpp"

// After the table, whose names the vendor's macros would change.
#include <cuda.h>
#include <nvrtc.h>

namespace {

namespace cuda = treadle::cuda;
using toolchain::signature_of;

TEST(CudaHeaders, GiveEachFunctionTheSameSignature) {
#define TREADLE_COMPARE_SIGNATURES(name, ...) \
  EXPECT_EQ(signature_of(std::add_pointer_t<cuda::Status(__VA_ARGS__)>{}), signature_of(decltype(&::name){})) << #name;
#define TREADLE_COMPARE_SHARED(name, hip_name, ...) TREADLE_COMPARE_SIGNATURES(name, __VA_ARGS__)
  using namespace cuda;
  TREADLE_CUDA_ONLY_FUNCTIONS(TREADLE_COMPARE_SIGNATURES)
  TREADLE_DRIVER_FUNCTIONS(TREADLE_COMPARE_SHARED)
  TREADLE_COMPILER_FUNCTIONS(TREADLE_COMPARE_SHARED)
  TREADLE_NVRTC_ONLY_FUNCTIONS(TREADLE_COMPARE_SIGNATURES)
}

// A symbol that the header renames is an older version, whose signature may be another.
TEST(CudaHeaders, RenameNoSymbolButTheOneThatOlderDriversNeed) {
  std::vector<std::string> renamed;
#define TREADLE_SPELLING(name) #name
#define TREADLE_NOTE_RENAMED(name, ...) \
  if (std::string(#name) != TREADLE_SPELLING(name)) renamed.emplace_back(#name);
  TREADLE_CUDA_ONLY_FUNCTIONS(TREADLE_NOTE_RENAMED)
  TREADLE_DRIVER_FUNCTIONS(TREADLE_NOTE_RENAMED)
  TREADLE_COMPILER_FUNCTIONS(TREADLE_NOTE_RENAMED)
  TREADLE_NVRTC_ONLY_FUNCTIONS(TREADLE_NOTE_RENAMED)
  std::erase(renamed, "cuEventElapsedTime");
  EXPECT_EQ(renamed, std::vector<std::string>());
}

TEST(CudaHeaders, LayOutAKernelNodeTheSameWay) {
  EXPECT_EQ(sizeof(cuda::KernelNodeParams), sizeof(CUDA_KERNEL_NODE_PARAMS));
  EXPECT_EQ(offsetof(cuda::KernelNodeParams, block), offsetof(CUDA_KERNEL_NODE_PARAMS, blockDimX));
  EXPECT_EQ(offsetof(cuda::KernelNodeParams, shared_bytes), offsetof(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes));
  EXPECT_EQ(offsetof(cuda::KernelNodeParams, arguments), offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams));
}

TEST(CudaHeaders, GiveEachConstantTheSameValue) {
  EXPECT_EQ(CUDA_SUCCESS, 0);
  EXPECT_EQ(NVRTC_SUCCESS, 0);
  EXPECT_EQ(cuda::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(cuda::not_ready, CUDA_ERROR_NOT_READY);
  EXPECT_EQ(cuda::stream_non_blocking, CU_STREAM_NON_BLOCKING);
  EXPECT_EQ(cuda::legacy_stream, reinterpret_cast<std::uintptr_t>(CU_STREAM_LEGACY));
  EXPECT_EQ(cuda::max_dynamic_shared_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  EXPECT_EQ(cuda::event_without_timing, CU_EVENT_DISABLE_TIMING);

  const std::vector<std::pair<cuda::Attribute, int>> attributes = {
      {cuda::threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {cuda::shared_bytes_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
      {cuda::warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
      {cuda::multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {cuda::threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
      {cuda::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {cuda::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}};
  for (const auto& [ours, theirs] : attributes) EXPECT_EQ(ours.cuda, theirs);
}

}  // namespace
