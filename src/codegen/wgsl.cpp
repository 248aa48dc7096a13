#include <cmath>
#include <limits>

#include "codegen/printer.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::codegen {
namespace {

Patterns wgsl_patterns() {
  using enum ir::Op;
  return {
      {LocalIndex, "local_index"},
      {DispatchIndex, "group.y * groups.x + group.x"},
      {DispatchSize, "groups.x * groups.y"},
      {SubgroupSize, "subgroup_size"},
      {SubgroupLane, "subgroup_lane"},
      {Abs, "abs($0)"},
      {Sqrt, "sqrt($0)"},
      {Floor, "floor($0)"},
      {Ceil, "ceil($0)"},
      {Trunc, "trunc($0)"},
      {Rint, "round($0)"},
      {MultiplyAdd, "fma($0, $1, $2)"},
      {PopCount, "countOneBits($0)"},
      {LeadingZeros, "countLeadingZeros($0)"},
      {TrailingZeros, "countTrailingZeros($0)"},
      {ReverseBits, "reverseBits($0)"},
      {FastSin, "sin($0)"},
      {FastCos, "cos($0)"},
      {FastExp, "exp($0)"},
      {FastExp2, "exp2($0)"},
      {FastLog, "log($0)"},
      {FastLog2, "log2($0)"},
      // Metal's overflows to NaN.
      {FastTanh, "tanh(clamp($0, -10.0f, 10.0f))"},
      {FastRsqrt, "inverseSqrt($0)"},
      {FastPow, "pow($0, $1)"},
      {FastDivide, "$0 / $1"},
      {Cast, "$t($0)"},
      {Bitcast, "bitcast<$t>($0)"},
      {Min, "min($0, $1)"},
      {Max, "max($0, $1)"},
      {Select, "select($2, $1, $0)"},
      {UniformLoad, "workgroupUniformLoad(&$m[$0])"},
      {AtomicLoad, "atomicLoad(&$m[$0])"},
      {AtomicStore, "atomicStore(&$m[$0], $1)"},
      {AtomicAdd, "atomicAdd(&$m[$0], $1)"},
      {AtomicMin, "atomicMin(&$m[$0], $1)"},
      {AtomicMax, "atomicMax(&$m[$0], $1)"},
      {AtomicAnd, "atomicAnd(&$m[$0], $1)"},
      {AtomicOr, "atomicOr(&$m[$0], $1)"},
      {AtomicXor, "atomicXor(&$m[$0], $1)"},
      {AtomicExchange, "atomicExchange(&$m[$0], $1)"},
      {Shuffle, "subgroupShuffle($0, $1)"},
      {Ballot, "subgroupBallot($0)"},
      {Barrier, "workgroupBarrier()"},
  };
}

class WgslPrinter : public Printer {
 public:
  WgslPrinter(const ir::Function& function, bool standard, SourceLines lines)
      : Printer(function, wgsl_patterns(), lines), standard_(standard) {}

  std::string print() {
    using enum ir::Op;
    const bool subgroups = uses_op({SubgroupSize, SubgroupLane, Shuffle, Ballot});
    // check_uniformity() has proved what this stricter diagnostic would doubt.
    if (subgroups && standard_) line("enable subgroups;\ndiagnostic(off, subgroup_uniformity);");
    print_parameters();
    print_memories(false);
    line("\n@compute @workgroup_size(", function.workgroup_size, ")");
    line("fn ", entry_point(function), "(@builtin(local_invocation_index) local_index: u32,");
    if (subgroups) {
      line("    @builtin(subgroup_size) subgroup_size: u32, @builtin(subgroup_invocation_id) subgroup_lane: u32,");
    }
    line("    @builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {");
    print_memories(true);
    print_block(function.body);
    line("}");
    return std::move(text);
  }

 private:
  std::string type_name(DType type, unsigned lanes) const override {
    return lanes == 1 ? std::string(name_of(type)) : concat("vec", lanes, "<", name_of(type), ">");
  }

  std::string literal(Scalar number) const override {
    const std::string_view wide = size_of(number.type) == 8 ? "l" : "";
    if (number.type == DType::Bool) return number.text();
    if (is_unsigned(number.type)) return concat(number.bits, wide, "u");
    // The shortest form of the largest f32 is a little above it, and browsers refuse that instead of rounding.
    if (number.type == DType::F32 && std::abs(number.as_double()) == std::numeric_limits<float>::max()) {
      return concat("(", decimal(number.as_double()), "f)");
    }
    if (is_float(number.type)) return concat("(", decimal(number), wide, "f)");
    const bool lowest = number == Scalar::lowest(number.type);
    return concat(name_of(number.type), "(", lowest ? concat(number.as_signed() + 1, " - 1") : number.text(), ")");
  }

  std::string declaration(const std::string& name, const std::string& /*type*/, bool changes) const override {
    return concat(changes ? "var " : "let ", name);
  }

  std::string parameter_name(std::uint64_t parameter) const override {
    return "parameters." + Printer::parameter_name(parameter);
  }

  void print_parameters() {
    if (function.parameters.empty()) return;
    line("struct Parameters {");
    for (std::size_t k = 0; k < function.parameters.size(); ++k) line("  ", Printer::parameter_name(k), ": u32,");
    line("}\n@group(0) @binding(0) var<uniform> parameters: Parameters;");
  }

  void print_memories(bool in_function) {
    unsigned binding = 0;
    for (std::size_t k = 0; k < function.memories.size(); ++k) {
      const ir::Memory& memory = function.memories[k];
      if ((memory.space == ir::Space::Local) != in_function) continue;
      const std::string item =
          uses[k].atomic ? concat("atomic<", name_of(memory.type), ">") : type_name(memory.type, uses[k].wide ? 4 : 1);
      const std::string array = concat("array<", item, ", ", memory.count, ">");
      switch (memory.space) {
        case ir::Space::Buffer:
          line("@group(0) @binding(", ++binding, ") var<storage, ",
               uses[k].written || uses[k].atomic ? "read_write" : "read", "> ", memory_name(k), ": array<", item, ">;");
          break;
        case ir::Space::Shared: line("var<workgroup> ", memory_name(k), ": ", array, ";"); break;
        case ir::Space::Local: line("  var ", memory_name(k), ": ", array, ";"); break;
        case ir::Space::Table: line("const ", memory_name(k), " = ", array, "(", table_items(memory), ");");
      }
    }
  }

  std::string expression(const ir::Node& node) const override {
    if (node.op == ir::Op::Load || node.op == ir::Op::Store) return access(node);
    if (node.op == ir::Op::Barrier && static_cast<ir::Fence>(node.immediate) == ir::Fence::AllMemory) {
      return "storageBarrier(); workgroupBarrier()";
    }
    const DType from = node.op == ir::Op::Cast ? function[node.operands[0]].type : DType::Bool;
    if (!is_integer(from) || !is_integer(node.type)) return Printer::expression(node);
    // wgpu extends by the result's signedness, so the width changes first and the sign after.
    return fill(concat("bitcast<$t>(", name_of(integer_type(size_of(node.type), is_signed(from))), "($0))"), node);
  }

  std::string access(const ir::Node& node) const {
    const bool stores = node.op == ir::Op::Store;
    if (uses[node.immediate].atomic) return fill(stores ? "atomicStore(&$m[$0], $1)" : "atomicLoad(&$m[$0])", node);
    if (!uses[node.immediate].wide) return Printer::expression(node);
    if (node.lanes == 1) return fill(stores ? "$m[$0 >> 2u][$0 & 3u] = $1" : "$m[$0 >> 2u][$0 & 3u]", node);
    return stores ? concat(fill("$m[$0 >> 2u] = $t(", node), stored_values(node), ")") : fill("$m[$0 >> 2u]", node);
  }

  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    if (node.op == ir::Op::AtomicCompareExchange) {
      // WGSL's is weak, so a spurious failure is tried again.
      line("var ", name(id), fill(": $t;", node));
      line("loop {");
      line(fill("  let attempt = atomicCompareExchangeWeak(&$m[$0], $1, $2);", node));
      line("  ", name(id), " = attempt.old_value;");
      line(fill("  if (attempt.exchanged || attempt.old_value != $1) { break; }", node));
      line("}");
    } else if (node.op == ir::Op::UniformLoad && uses[node.immediate].atomic && !standard_) {
      line("workgroupBarrier(); let ", name(id), " = ", access(node), "; workgroupBarrier();");
    } else {
      Printer::print_statement(id);
    }
  }

  bool standard_;
};

}  // namespace

std::string print_wgsl(const ir::Function& function, bool standard, SourceLines lines) {
  return WgslPrinter(function, standard, lines).print();
}

}  // namespace treadle::codegen
