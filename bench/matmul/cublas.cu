#include <cublas_v2.h>

#include <algorithm>
#include <stdexcept>

#include "cublas.hpp"

double cublas_product(const HalfBits& a, const HalfBits& b, HalfBits& c, int side) {
  constexpr int calls = 20;
  const std::size_t items = a.size();
  std::uint16_t* memory = nullptr;
  cublasHandle_t handle = nullptr;
  if (cudaMalloc(&memory, 6 * items) != cudaSuccess || cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error("cuBLAS could not start");
  }
  cudaMemcpy(memory, a.data(), 2 * items, cudaMemcpyHostToDevice);
  cudaMemcpy(memory + items, b.data(), 2 * items, cudaMemcpyHostToDevice);
  cudaEvent_t begin, end;
  cudaEventCreate(&begin);
  cudaEventCreate(&end);

  const float one = 1;
  const float zero = 0;
  std::vector<float> milliseconds(8);
  for (float& sample : milliseconds) {
    cudaEventRecord(begin);
    for (int k = 0; k < calls; ++k) {
      // cuBLAS is column-major, and the transpose of the product is that of b times that of a.
      cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, memory + items, CUDA_R_16F, side, memory,
                   CUDA_R_16F, side, &zero, memory + 2 * items, CUDA_R_16F, side, CUBLAS_COMPUTE_32F,
                   CUBLAS_GEMM_DEFAULT);
    }
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&sample, begin, end);
  }
  c.resize(items);
  cudaMemcpy(c.data(), memory + 2 * items, 2 * items, cudaMemcpyDeviceToHost);
  cudaEventDestroy(begin);
  cudaEventDestroy(end);
  cublasDestroy(handle);
  cudaFree(memory);
  // The first sample is the warm-up.
  std::sort(milliseconds.begin() + 1, milliseconds.end());
  return milliseconds[4] / 1e3 / calls;
}
