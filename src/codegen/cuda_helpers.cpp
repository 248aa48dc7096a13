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
#define MATRIX_LOAD(name, form) __device__ inline uint4 name(const void* row) { \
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
struct i32x8 { i32 x, y, z, w, a, b, c, d; };
#define HALF_PRODUCT(form, kind, b0, b1, c0, c1, c2, c3) \
  asm volatile("mma.sync.aligned.m16n8" form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : kind(c0), kind(c1), kind(c2), kind(c3) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1))
#define MATRIX_PRODUCT(type, depth, sums, sum, kind) __device__ inline sums multiply_add_##type(uint4 a, uint4 b, sums c) { \
  HALF_PRODUCT(depth ".row.col." sum "." #type "." #type "." sum, kind, b.x, b.z, c.x, c.y, c.z, c.w); \
  HALF_PRODUCT(depth ".row.col." sum "." #type "." #type "." sum, kind, b.y, b.w, c.a, c.b, c.c, c.d); \
  return c; \
}
MATRIX_PRODUCT(f16, "k16", f32x8, "f32", "+f")
MATRIX_PRODUCT(bf16, "k16", f32x8, "f32", "+f")
MATRIX_PRODUCT(tf32, "k8", f32x8, "f32", "+f")
MATRIX_PRODUCT(e4m3, "k32", f32x8, "f32", "+f")
MATRIX_PRODUCT(e5m2, "k32", f32x8, "f32", "+f")
MATRIX_PRODUCT(s8, "k32", i32x8, "s32", "+r")
MATRIX_PRODUCT(u8, "k32", i32x8, "s32", "+r")
)"},
    Helper{ir::Op::FloatsToHalves, ir::Op::FloatsToBFloats, R"(
#define ROUND_PAIR(type) __device__ inline u32 round_pair_##type(f32 low, f32 high) { \
  u32 bits; asm("cvt.rn." #type "x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low)); return bits; }
ROUND_PAIR(f16)
ROUND_PAIR(bf16)
)"},
    Helper{ir::Op::TensorMap, ir::Op::StageBarrier, R"(
struct __align__(64) TensorMap { u64 words[16]; };
#define BARRIER_ACTION(name, text) __device__ inline void barrier_##name(u64* barrier, u32 number) { \
  asm volatile(text :: "r"((u32)__cvta_generic_to_shared(barrier)), "r"(number) : "memory"); }
BARRIER_ACTION(create, "mbarrier.init.shared::cta.b64 [%0], %1;")
BARRIER_ACTION(destroy, "mbarrier.inval.shared::cta.b64 [%0];")
BARRIER_ACTION(arrive, "mbarrier.arrive.shared::cta.b64 _, [%0];")
BARRIER_ACTION(expect, "mbarrier.expect_tx.shared::cta.b64 [%0], %1;")
BARRIER_ACTION(wait, "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }")
BARRIER_ACTION(meet_all, "bar.sync 0;")
BARRIER_ACTION(meet_pair, "fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;")
BARRIER_ACTION(become_producer, "setmaxnreg.dec.sync.aligned.u32 40;")
BARRIER_ACTION(become_consumer, "setmaxnreg.inc.sync.aligned.u32 232;")
BARRIER_ACTION(arrive_at, "{ .reg .b32 at; mapa.shared::cluster.u32 at, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [at]; }")
__device__ inline void barrier_arrive_in_pair(u64* barrier, u32) {
  __syncwarp();
  if (threadIdx.x % 32 < 2) barrier_arrive_at(barrier, threadIdx.x % 32);
}
__device__ inline void barrier_arrive_as_team(u64* barrier, u32 number) {
  __syncwarp();
  if (threadIdx.x % 32 == 0) barrier_arrive(barrier, number);
}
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
