#include "base/lists.hpp"
#include "codegen/cuda_family.hpp"
#include "codegen/cuda_helpers.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::codegen {
namespace {

Patterns cuda_patterns() {
  using enum ir::Op;
  return {
      {FastExp, "fast_exp2($0 * 1.44269504f)"},
      {FastExp2, "fast_exp2($0)"},
      {FastLog, "fast_log2($0) * 0.693147181f"},
      {FastLog2, "fast_log2($0)"},
      {FastTanh, "fast_tanh($0)"},
      {FastRsqrt, "fast_rsqrt($0)"},
      {FastPow, "fast_exp2($1 * fast_log2($0))"},
      {FastDivide, "$0 * fast_reciprocal($1)"},
      {Opaque, "opaque($0)"},
      {Min, "least<$t>($0, $1)"},
      {Max, "greatest<$t>($0, $1)"},
      {HalfToFloat, "half_to_float($0)"},
      {FloatToHalf, "float_to_half($0)"},
      {MatrixLoad, "load_matrix(&$m[$0])"},
      {MatrixLoadTransposed, "load_matrix_transposed(&$m[$0])"},
      {Address, "(u64)&$m[$0]"},
      {AsyncCopy, "copy_async(&$m[$0], $1, $2)"},
      {CommitCopies, R"(asm volatile("cp.async.commit_group;"))"},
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
  };
}

class CudaPrinter : public CudaFamilyPrinter {
 public:
  CudaPrinter(const ir::Function& function, SourceLines lines) : CudaFamilyPrinter(function, cuda_patterns(), lines) {}

  std::string print() {
    print_prelude("__device__ inline");
    line(cuda_helpers(function));
    print_kernel(concat(function.workgroup_size, function.residents == 0 ? "" : concat(", ", function.residents)));
    return std::move(text);
  }

 private:
  void print_shared() override {
    if (dynamic_shared_bytes(function) == 0) return CudaFamilyPrinter::print_shared();
    line("  extern __shared__ __align__(16) u8 shared[];");
    std::uint64_t offset = 0;
    for (std::size_t k = 0; k < function.memories.size(); ++k) {
      const ir::Memory& memory = function.memories[k];
      if (memory.space != ir::Space::Shared) continue;
      line("  ", name_of(memory.type), "* const ", memory_name(k), " = (", name_of(memory.type), "*)(shared + ", offset,
           ");");
      offset += ir::padded_bytes(memory);
    }
  }

  std::string expression(const ir::Node& node) const override {
    if (node.op == ir::Op::Match) return fill(concat("match<", node.immediate, ">($0)"), node);
    if (node.op == ir::Op::WaitForCopies) {
      return concat(R"(asm volatile("cp.async.wait_group )", node.immediate, R"(;" ::: "memory"))");
    }
    if (node.op == ir::Op::MatrixProduct) {
      const auto group = [&](std::size_t first, std::size_t count) {
        return concat("{", names(sublist(node.operands, first, count)), "}");
      };
      return concat("multiply_add_", name_of(static_cast<DType>(node.immediate)), "(", group(0, 4), ", ", group(4, 4),
                    ", ", group(8, 8), ")");
    }
    if (!moves_words(node)) return CudaFamilyPrinter::expression(node);
    if (node.op == ir::Op::Load) return fill("*(const $t*)&$m[$0]", node);
    return concat(fill(node.lanes > 1 ? "*($t*)&$m[$0] = make_$t(" : "*($t*)&$m[$0] = (", node), stored_values(node),
                  ")");
  }

  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    const bool moves = node.op == ir::Op::AtomicLoad || node.op == ir::Op::AtomicStore;
    if (!moves || size_of(node.type) != 4 || function.memory_of(node).space != ir::Space::Buffer) {
      return CudaFamilyPrinter::print_statement(id);
    }
    print_relaxed_access(id, node);
  }

  // C++ has no volatile vector, and its volatile reaches across the whole system when the device would do.
  void print_relaxed_access(ir::Id id, const ir::Node& node) {
    const std::string kind = concat(R"(" RELAXED ")", node.lanes > 1 ? concat(".v", node.lanes) : "", ".b32 ");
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

std::string print_cuda(const ir::Function& function, SourceLines lines) { return CudaPrinter(function, lines).print(); }

}  // namespace treadle::codegen
