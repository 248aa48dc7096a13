#include "codegen/cuda_family.hpp"

namespace treadle::codegen {
namespace {

// Atomics are Clang's own, since HIP's functions lack some types in some releases.
Patterns hip_patterns() {
  using enum ir::Op;
  return {
      {FastExp, "__expf($0)"},
      {FastExp2, "exp2f($0)"},
      {FastLog, "__logf($0)"},
      {FastLog2, "__log2f($0)"},
      {FastTanh, "tanhf($0)"},
      {FastRsqrt, "__builtin_amdgcn_rsqf($0)"},
      {FastPow, "exp2f($1 * __log2f($0))"},
      {FastDivide, "$0 * __builtin_amdgcn_rcpf($1)"},
      {AtomicLoad, "__hip_atomic_load(&$m[$0], RELAXED_ON_DEVICE)"},
      {AtomicStore, "__hip_atomic_store(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicAdd, "__hip_atomic_fetch_add(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicMin, "__hip_atomic_fetch_min(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicMax, "__hip_atomic_fetch_max(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicAnd, "__hip_atomic_fetch_and(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicOr, "__hip_atomic_fetch_or(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicXor, "__hip_atomic_fetch_xor(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicExchange, "__hip_atomic_exchange(&$m[$0], $1, RELAXED_ON_DEVICE)"},
      {AtomicCompareExchange, "compare_exchange<$t>(&$m[$0], $1, $2)"},
      {Shuffle, "__shfl($0, $1)"},
      {Ballot, "ballot($0)"},
  };
}

constexpr std::string_view hip_start = R"(#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif
// A product and a sum are fused only where the kernel asks, so that devices agree.
#pragma clang fp contract(off)
)";

constexpr std::string_view hip_words = R"(
typedef u32 __attribute__((may_alias)) u32x1;
typedef u32 __attribute__((may_alias, ext_vector_type(2))) u32x2;
typedef u32 __attribute__((may_alias, ext_vector_type(4))) u32x4;
)";

constexpr std::string_view hip_atomics = R"(
#define RELAXED_ON_DEVICE __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT
template <class T> __device__ T compare_exchange(T* item, T expected, T desired) {
  __hip_atomic_compare_exchange_strong(item, &expected, desired, __ATOMIC_RELAXED, RELAXED_ON_DEVICE);
  return expected;
}
)";

constexpr std::string_view hip_ballot = R"(
__device__ inline u32x4 ballot(bool vote) {
  const u64 votes = __ballot(vote);
  return u32x4{(u32)votes, (u32)(votes >> 32), 0, 0};
}
)";

constexpr std::string_view hip_uniform_load = R"(
template <class T> __device__ T load_uniform(const T* item) {
  __syncthreads();
  const T value = *item;
  __syncthreads();
  return value;
}
)";

class HipPrinter : public CudaFamilyPrinter {
 public:
  HipPrinter(const ir::Function& function, SourceLines lines) : CudaFamilyPrinter(function, hip_patterns(), lines) {}

  std::string print() {
    line(hip_start);
    print_prelude("__device__ inline");
    const bool votes = uses_op({ir::Op::Ballot});
    if (votes || function.any_node([&](const ir::Node& node) { return moves_words(node); })) text += hip_words;
    if (function.any_node([](const ir::Node& node) { return ir::is_atomic(node.op); })) text += hip_atomics;
    if (votes) text += hip_ballot;
    if (uses_op({ir::Op::UniformLoad})) text += hip_uniform_load;
    line();
    // HIP's second bound counts wavefronts, not workgroups, so the hint of residents is left out.
    print_kernel(concat(function.workgroup_size));
    return std::move(text);
  }

 private:
  std::string type_name(DType type, unsigned lanes) const override {
    return lanes == 1 ? std::string(name_of(type)) : concat(name_of(type), "x", lanes);
  }

  std::string expression(const ir::Node& node) const override {
    if (!moves_words(node)) return CudaFamilyPrinter::expression(node);
    const std::string words = concat("u32x", node.lanes);
    if (node.op == ir::Op::Load) return fill(concat("*(const ", words, "*)&$m[$0]"), node);
    const std::string values = node.lanes == 1 ? stored_values(node) : concat(words, "{", stored_values(node), "}");
    return fill(concat("*(", words, "*)&$m[$0] = "), node) + values;
  }
};

}  // namespace

std::string print_hip(const ir::Function& function, SourceLines lines) { return HipPrinter(function, lines).print(); }

}  // namespace treadle::codegen
