#include "codegen/cuda_helpers.hpp"

#include <array>

namespace treadle::codegen {
namespace {

struct Helper {
  ir::Op first;  ///< It serves the operations from this one to `last`.
  ir::Op last;
  std::string_view text;
};

constexpr std::array helper_table = {
    Helper{ir::Op::AtomicLoad, ir::Op::AtomicStore, R"(
#if __CUDA_ARCH__ >= 700
#define RELAXED ".relaxed.gpu"
#else
#define RELAXED ".volatile"
#endif
)"},
    Helper{ir::Op::AtomicAdd, ir::Op::AtomicCompareExchange, R"(
template <class T> __device__ T* bits(T* item) { return item; }
__device__ inline u64* bits(i64* item) { return (u64*)item; }
)"},
    Helper{ir::Op::Min, ir::Op::Max, R"(
template <class T> __device__ T least(T a, T b) { return a < b ? a : b; }
template <class T> __device__ T greatest(T a, T b) { return a < b ? b : a; }
template <> __device__ inline f32 least(f32 a, f32 b) { asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
template <> __device__ inline f32 greatest(f32 a, f32 b) { asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
)"},
    Helper{ir::Op::Opaque, ir::Op::Opaque, R"(
__device__ inline u32 opaque(u32 word) { asm volatile("" : "+r"(word)); return word; }
)"},
    Helper{ir::Op::UniformLoad, ir::Op::UniformLoad, R"(
template <class T> __device__ T load_uniform(const T* item) {
  __syncthreads();
  const T value = *item;
  __syncthreads();
  return value;
}
)"},
    Helper{ir::Op::Match, ir::Op::Match, R"(
// The instruction for this is slow on many distinct values, and from C++ the compiler spends twice these on each bit.
template <int count> __device__ uint4 match(u32 value) {
  u32 peers = ~0u;
#pragma unroll
  for (int bit = 0; bit < count; ++bit) {
    u32 agree;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 " vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }" : "=r"(agree) : "r"(value), "r"(1u << bit));
    peers &= agree;
  }
  return make_uint4(peers, 0, 0, 0);
}
)"},
    // Each is one instruction. CUDA's own functions spend several more on subnormals.
    Helper{ir::Op::FastSin, ir::Op::FastDivide, R"(
#define APPROXIMATION(name, instruction) \
  __device__ inline f32 name(f32 x) { asm(instruction ".f32 %0, %0;" : "+f"(x)); return x; }
APPROXIMATION(fast_exp2, "ex2.approx.ftz")
APPROXIMATION(fast_log2, "lg2.approx.ftz")
APPROXIMATION(fast_rsqrt, "rsqrt.approx.ftz")
APPROXIMATION(fast_reciprocal, "rcp.approx.ftz")
#if __CUDA_ARCH__ >= 750
APPROXIMATION(fast_tanh, "tanh.approx")
#else
#define fast_tanh tanhf
#endif
)"},
    Helper{ir::Op::HalfToFloat, ir::Op::FloatToHalf, R"(
__device__ inline f32 half_to_float(u32 bits) { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((u16)bits)); return x; }
__device__ inline u32 float_to_half(f32 x) { u16 bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
)"},
    Helper{ir::Op::MatrixLoad, ir::Op::MatrixLoadTransposed, R"(
#define MATRIX_LOAD(name, form) __device__ inline uint4 name(const u16* row) { \
  uint4 m; \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"((u32)__cvta_generic_to_shared(row)) : "memory"); \
  return m; \
}
MATRIX_LOAD(load_matrix, "")
MATRIX_LOAD(load_matrix_transposed, ".trans")
)"},
    Helper{ir::Op::MatrixProduct, ir::Op::MatrixProduct, R"(
struct f32x8 { f32 x, y, z, w, a, b, c, d; };
#define HALF_PRODUCT(type, b0, b1, c0, c1, c2, c3) \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32" \
               " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1))
#define MATRIX_PRODUCT(type) __device__ inline f32x8 multiply_add_##type(uint4 a, uint4 b, f32x8 c) { \
  HALF_PRODUCT(#type, b.x, b.z, c.x, c.y, c.z, c.w); \
  HALF_PRODUCT(#type, b.y, b.w, c.a, c.b, c.c, c.d); \
  return c; \
}
MATRIX_PRODUCT(f16)
MATRIX_PRODUCT(bf16)
)"},
    Helper{ir::Op::AsyncCopy, ir::Op::AsyncCopy, R"(
__device__ inline void copy_async(void* to, u64 from, u32 bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :: "r"((u32)__cvta_generic_to_shared(to)), "l"(from), "r"(bytes) : "memory");
}
)"},
};

}  // namespace

std::string cuda_helpers(const ir::Function& function) {
  std::string text;
  for (const Helper& helper : helper_table) {
    const auto is_served = [&](const ir::Node& node) { return node.op >= helper.first && node.op <= helper.last; };
    if (function.any_node(is_served)) text += helper.text;
  }
  return text;
}

}  // namespace treadle::codegen
