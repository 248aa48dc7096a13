// Holds Treadle's own declarations of HIP and hipRTC against AMD's headers.
#include <gtest/gtest.h>

#include <regex>

#include "backends/cuda/api.hpp"
#include "toolchain/signatures.hpp"

// It keeps the headers' overloads for C++ from hiding the functions that the library exports.
#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

namespace hip_headers_test {
namespace {

namespace cuda = treadle::cuda;

/// HIP's address on a device is a void* where CUDA's is an integer, and its releases differ on what is const.
template <class Function>
std::string call_of(Function* function) {
  const std::string shapes =
      std::regex_replace(treadle::join(toolchain::signature_of(function)), std::regex("const "), "");
  return std::regex_replace(shapes, std::regex("pointer to void"), "integer64");
}

// The calls on contexts are marked as deprecated, and are what lets the two drivers share their code.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
TEST(HipHeaders, GiveEachFunctionTheSameSignature) {
#define TREADLE_COMPARE_CALLS(cuda_name, name, ...) \
  EXPECT_EQ(call_of(std::add_pointer_t<cuda::Status(__VA_ARGS__)>{}), call_of(decltype(&::name){})) << #name;
  using namespace cuda;
  TREADLE_DRIVER_FUNCTIONS(TREADLE_COMPARE_CALLS)
  TREADLE_COMPILER_FUNCTIONS(TREADLE_COMPARE_CALLS)
  EXPECT_EQ(call_of(DriverApi().hipGetErrorString), call_of(decltype(&::hipGetErrorString){}));
}
#pragma GCC diagnostic pop

TEST(HipHeaders, PutTheArchitectureInTheSamePlace) {
  EXPECT_EQ(call_of(cuda::DriverApi().hipGetDeviceProperties), call_of(decltype(&::hipGetDeviceProperties){}));
  EXPECT_EQ(sizeof(cuda::HipDeviceProperties), sizeof(hipDeviceProp_t));
  EXPECT_EQ(offsetof(cuda::HipDeviceProperties, architecture), offsetof(hipDeviceProp_t, gcnArchName));
  EXPECT_EQ(sizeof(cuda::HipDeviceProperties::architecture), sizeof(hipDeviceProp_t::gcnArchName));
}

TEST(HipHeaders, GiveEachConstantTheSameValue) {
  EXPECT_EQ(hipSuccess, 0);
  EXPECT_EQ(HIPRTC_SUCCESS, 0);
  EXPECT_EQ(cuda::out_of_memory, hipErrorOutOfMemory);
  EXPECT_EQ(cuda::not_ready, hipErrorNotReady);
  EXPECT_EQ(cuda::stream_non_blocking, hipStreamNonBlocking);
  EXPECT_EQ(cuda::event_without_timing, hipEventDisableTiming);
  EXPECT_EQ(cuda::threads_per_block.hip, hipDeviceAttributeMaxThreadsPerBlock);
  EXPECT_EQ(cuda::shared_bytes_per_block.hip, hipDeviceAttributeMaxSharedMemoryPerBlock);
  EXPECT_EQ(cuda::warp_size.hip, hipDeviceAttributeWarpSize);
  EXPECT_EQ(cuda::multiprocessor_count.hip, hipDeviceAttributeMultiprocessorCount);
  EXPECT_EQ(cuda::threads_per_multiprocessor.hip, hipDeviceAttributeMaxThreadsPerMultiProcessor);
  EXPECT_EQ(cuda::capability_major.hip, hipDeviceAttributeComputeCapabilityMajor);
  EXPECT_EQ(cuda::capability_minor.hip, hipDeviceAttributeComputeCapabilityMinor);
}

TEST(HipHeaders, NameOnlySymbolsThatTheLibraryHas) {
  EXPECT_NE(cuda::driver(cuda::Platform::Hip).hipGetErrorString(0), nullptr);
}

}  // namespace
}  // namespace hip_headers_test
