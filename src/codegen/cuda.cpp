#include "base/lists.hpp"
#include "codegen/c_family.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::codegen {
namespace {

Patterns cuda_patterns() {
  using enum ir::Op;
  return {
      {LocalIndex, "threadIdx.x"},
      {DispatchIndex, "blockIdx.x"},
      {DispatchSize, "gridDim.x"},
      {Abs, "fabs$f($0)"},
      {Sqrt, "sqrt$f($0)"},
      {Floor, "floor$f($0)"},
      {Ceil, "ceil$f($0)"},
      {Trunc, "trunc$f($0)"},
      {Rint, "rint$f($0)"},
      {MultiplyAdd, "fma$f($0, $1, $2)"},
      {PopCount, "__popc($0)"},
      {LeadingZeros, "__clz($0)"},
      {TrailingZeros, "__clz(__brev($0))"},
      {ReverseBits, "__brev($0)"},
      {FastSin, "__sinf($0)"},
      {FastCos, "__cosf($0)"},
      {FastExp, "fast_exp2($0 * 1.44269504f)"},
      {FastExp2, "fast_exp2($0)"},
      {FastLog, "fast_log2($0) * 0.693147181f"},
      {FastLog2, "fast_log2($0)"},
      {FastTanh, "fast_tanh($0)"},
      {FastRsqrt, "fast_rsqrt($0)"},
      {FastPow, "fast_exp2($1 * fast_log2($0))"},
      {FastDivide, "$0 * fast_reciprocal($1)"},
      {Opaque, "opaque($0)"},
      {UniformLoad, "load_uniform(&$m[$0])"},
      {AtomicLoad, "*(volatile $t*)&$m[$0]"},
      {AtomicStore, "*(volatile $t*)&$m[$0] = $1"},
      {AtomicAdd, "atomicAdd(bits(&$m[$0]), $1)"},
      {AtomicMin, "atomicMin(&$m[$0], $1)"},
      {AtomicMax, "atomicMax(&$m[$0], $1)"},
      {AtomicAnd, "atomicAnd(&$m[$0], $1)"},
      {AtomicOr, "atomicOr(&$m[$0], $1)"},
      {AtomicXor, "atomicXor(&$m[$0], $1)"},
      {AtomicExchange, "atomicExch(bits(&$m[$0]), $1)"},
      {AtomicCompareExchange, "atomicCAS(bits(&$m[$0]), $1, $2)"},
      {Shuffle, "__shfl_sync(~0u, $0, $1)"},
      {Ballot, "make_uint4(__ballot_sync(~0u, $0), 0, 0, 0)"},
      {Barrier, "__syncthreads()"},
  };
}

constexpr std::string_view cuda_helpers = R"(template <class T> __device__ T* bits(T* item) { return item; }
__device__ inline u64* bits(i64* item) { return (u64*)item; }
__device__ inline u32 opaque(u32 word) { asm volatile("" : "+r"(word)); return word; }
template <class T> __device__ T load_uniform(const T* item) {
  __syncthreads();
  const T value = *item;
  __syncthreads();
  return value;
}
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
)";

// Each is one instruction. CUDA's own functions spend several more on subnormals.
constexpr std::string_view cuda_approximations = R"(#define APPROXIMATION(name, instruction) \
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
)";

class CudaPrinter : public CFamilyPrinter {
 public:
  explicit CudaPrinter(const ir::Function& function) : CFamilyPrinter(function, cuda_patterns()) {}

  std::string print() {
    print_prelude("__device__ inline");
    line(cuda_helpers);
    if (function.any_node([](const ir::Node& node) { return ir::is_approximation(node.op); }))
      line(cuda_approximations);
    print_tables("__device__");
    line("extern \"C\" __global__ void __launch_bounds__(", function.workgroup_size,
         function.residents == 0 ? "" : concat(", ", function.residents), ") ", entry_point(function), "(",
         join(signature()), ") {");
    print_shared();
    print_arrays(ir::Space::Local);
    print_block(function.body);
    line("}");
    return std::move(text);
  }

 private:
  void print_shared() {
    if (dynamic_shared_bytes(function) == 0) return print_arrays(ir::Space::Shared, "__shared__ __align__(16) ");
    line("  extern __shared__ __align__(16) u8 shared[];");
    std::uint64_t offset = 0;
    for (std::size_t k = 0; k < function.memories.size(); ++k) {
      const ir::Memory& memory = function.memories[k];
      if (memory.space != ir::Space::Shared) continue;
      line("  ", name_of(memory.type), "* const m", k, " = (", name_of(memory.type), "*)(shared + ", offset, ");");
      offset += ir::padded_bytes(memory);
    }
  }

  // On written memory the promise would let accesses move across barriers.
  bool is_restricted(std::size_t memory) const override {
    return !function.memories[memory].aliased && !uses[memory].written && !uses[memory].atomic;
  }

  std::string expression(const ir::Node& node) const override {
    if (node.op == ir::Op::Match) return fill(concat("match<", node.immediate, ">($0)"), node);
    const bool as_words = ir::is_access(node.op) && (node.lanes > 1 || node.type != function.memory_of(node).type);
    if (!as_words) return CFamilyPrinter::expression(node);
    if (node.op == ir::Op::Load) return fill("*(const $t*)&$m[$0]", node);
    return concat(fill(node.lanes > 1 ? "*($t*)&$m[$0] = make_$t(" : "*($t*)&$m[$0] = (", node), stored_values(node),
                  ")");
  }

  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    if (node.op == ir::Op::For && static_cast<Unroll>(node.immediate) == Unroll::Never) line("#pragma unroll 1");
    const bool moves = node.op == ir::Op::AtomicLoad || node.op == ir::Op::AtomicStore;
    if (!moves || size_of(node.type) != 4 || function.memory_of(node).space != ir::Space::Buffer) {
      return Printer::print_statement(id);
    }
    print_relaxed_access(id, node);
  }

  // C++ has no volatile vector, and its volatile reaches across the whole system when the device would do.
  void print_relaxed_access(ir::Id id, const ir::Node& node) {
    const std::string kind = concat(".relaxed.gpu", node.lanes > 1 ? concat(".v", node.lanes) : "", ".b32 ");
    const std::string slots = concat("{", join(make_list(node.lanes, [](unsigned k) { return concat("%", k); })), "}");
    const std::string address = concat("[%", node.lanes, "]");
    const std::string pointer = fill(R"("l"(&$m[$0]) : "memory");)", node);
    const bool stores = ir::is_store(node.op);
    const std::string registers = join(make_list(node.lanes, [&](unsigned k) {
      if (stores) return concat("\"r\"(", name(node.operands[k + 1]), ")");
      return concat("\"=r\"(", name(id), node.lanes > 1 ? concat(".", std::string_view("xyzw").substr(k, 1)) : "", ")");
    }));
    if (stores) return line("asm volatile(\"st", kind, address, ", ", slots, ";\" :: ", registers, ", ", pointer);
    line(fill("$t ", node), name(id), ";");
    line("asm volatile(\"ld", kind, slots, ", ", address, ";\" : ", registers, " : ", pointer);
  }
};

}  // namespace

std::string print_cuda(const ir::Function& function) { return CudaPrinter(function).print(); }

}  // namespace treadle::codegen
