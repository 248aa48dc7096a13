#include "base/lists.hpp"
#include "codegen/cuda_family.hpp"
#include "codegen/cuda_helpers.hpp"
#include "codegen/cuda_hopper.hpp"
#include "codegen/cuda_shared.hpp"
#include "ir/matrix_forms.hpp"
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
      {FloatsToHalves, "round_pair_f16($0, $1)"},
      {FloatsToBFloats, "round_pair_bf16($0, $1)"},
      {SharedAddress, "(u32)__cvta_generic_to_shared(&$m[$0])"},
      {AsyncFence, R"(asm volatile("fence.proxy.async.shared::cta;" ::: "memory"))"},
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
    const std::uint32_t residents = has_producer_ ? 1 : function.residents;
    print_kernel(concat(ir::launched_threads(function), residents == 0 ? "" : concat(", ", residents)),
                 ir::does(function, ir::StageAction::MeetPair) ? "__cluster_dims__(2, 1, 1) " : "");
    return std::move(text);
  }

 private:
  void print_shared() override {
    if (dynamic_shared_bytes(function) == 0) return CudaFamilyPrinter::print_shared();
    const SharedOffsets offsets(function);
    line("  extern __shared__ __align__(", offsets.alignment, ") u8 shared[];");
    for (const auto& [memory, offset] : offsets.of_memory) {
      const std::string_view type = name_of(function.memories[memory].type);
      line("  ", type, "* const ", memory_name(memory), " = (", type, "*)(shared + ", offset, ");");
    }
  }

  std::vector<std::string> signature() const override {
    std::vector<std::string> arguments = CudaFamilyPrinter::signature();
    for (ir::Id id = 0; id < function.nodes.size(); ++id) {
      if (function[id].op == ir::Op::TensorMap)
        arguments.push_back(concat("const __grid_constant__ TensorMap map", id));
    }
    return arguments;
  }

  std::vector<std::string> operand_names(const ir::Node& node) const {
    return map_list(node.operands, [&](ir::Id id) { return name(id); });
  }

  std::string expression(const ir::Node& node) const override {
    if (node.op == ir::Op::Match) return fill(concat("match<", node.immediate, ">($0)"), node);
    if (node.op == ir::Op::WaitForCopies) {
      return concat(R"(asm volatile("cp.async.wait_group )", node.immediate, R"(;" ::: "memory"))");
    }
    if (node.op == ir::Op::Barrier && has_producer_)
      return concat(R"(asm volatile("bar.sync 1, )", function.workgroup_size, R"(;" ::: "memory"))");
    if (node.op == ir::Op::StageBarrier) {
      constexpr std::array actions = {"create", "destroy",  "arrive",    "arrive_as_team",  "arrive_in_pair", "expect",
                                      "wait",   "meet_all", "meet_pair", "become_producer", "become_consumer"};
      return fill(concat("barrier_", actions.at(function[node.operands[1]].immediate), "(&$m[$0], $2)"), node);
    }
    if (node.op == ir::Op::TensorCopy) {
      std::vector<std::string> operands = operand_names(node);
      operands[0] = fill("(u32)__cvta_generic_to_shared(&$m[$0])", node);
      operands.erase(operands.begin() + 3);
      return tensor_copy_text(operands, function[node.operands[3]].immediate != 0);
    }
    if (node.op == ir::Op::MatrixProduct) {
      const auto group = [&](std::size_t first, std::size_t count) {
        return concat("{", names(sublist(node.operands, first, count)), "}");
      };
      return concat("multiply_add_", ptx_factor_name(static_cast<DType>(node.immediate)), "(", group(0, 4), ", ",
                    group(4, 4), ", ", group(8, 8), ")");
    }
    if (!moves_words(node)) return CudaFamilyPrinter::expression(node);
    if (node.op == ir::Op::Load) return fill("*(const $t*)&$m[$0]", node);
    return concat(fill(node.lanes > 1 ? "*($t*)&$m[$0] = make_$t(" : "*($t*)&$m[$0] = (", node), stored_values(node),
                  ")");
  }

  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    if (node.op == ir::Op::TensorMap) return line("const u64 ", name(id), " = (u64)&map", id, ";");
    if (node.op == ir::Op::WarpgroupProduct) return line(warpgroup_product_text(node, name(id), operand_names(node)));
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

  const bool has_producer_ = ir::does(function, ir::StageAction::BecomeProducer);
};

}  // namespace

std::string print_cuda(const ir::Function& function, SourceLines lines) { return CudaPrinter(function, lines).print(); }

}  // namespace treadle::codegen
