#include "codegen/c_family.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::codegen {
namespace {

Patterns c_patterns() {
  using enum ir::Op;
  return {
      {DispatchIndex, "dispatch_index"},
      {DispatchSize, "dispatch_size"},
      {Abs, "__builtin_fabs$f($0)"},
      {Sqrt, "__builtin_sqrt$f($0)"},
      {Floor, "__builtin_floor$f($0)"},
      {Ceil, "__builtin_ceil$f($0)"},
      {Trunc, "__builtin_trunc$f($0)"},
      {Rint, "__builtin_rint$f($0)"},
      {MultiplyAdd, "MULTIPLY_ADD(__builtin_fma$f, $0, $1, $2)"},
      {PopCount, "__builtin_popcount($0)"},
      {LeadingZeros, "$0 ? __builtin_clz($0) : 32"},
      {TrailingZeros, "$0 ? __builtin_ctz($0) : 32"},
      {AtomicLoad, "__atomic_load_n(&$m[$0], __ATOMIC_RELAXED)"},
      {AtomicStore, "__atomic_store_n(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicAdd, "__atomic_fetch_add(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicMin, "ATOMIC_EXTREME($t, &$m[$0], $1, <)"},
      {AtomicMax, "ATOMIC_EXTREME($t, &$m[$0], $1, >)"},
      {AtomicAnd, "__atomic_fetch_and(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicOr, "__atomic_fetch_or(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicXor, "__atomic_fetch_xor(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicExchange, "__atomic_exchange_n(&$m[$0], $1, __ATOMIC_RELAXED)"},
      {AtomicCompareExchange, "__sync_val_compare_and_swap(&$m[$0], $1, $2)"},
  };
}

constexpr std::string_view c_macros = R"(typedef _Bool bool;
typedef u32 __attribute__((aligned(1), may_alias)) loose_word;
#ifdef __FP_FAST_FMA
#define MULTIPLY_ADD(fused, a, b, c) fused(a, b, c)
#else
#define MULTIPLY_ADD(fused, a, b, c) (a * b + c)
#endif
#define ATOMIC_EXTREME(type, item, value, beats) ({ type seen = __atomic_load_n(item, __ATOMIC_RELAXED); \
  while (value beats seen && !__atomic_compare_exchange_n(item, &seen, value, 1, 0, 0)) {} seen; })
)";

class CPrinter : public CFamilyPrinter {
 public:
  CPrinter(const ir::Function& function, SourceLines lines) : CFamilyPrinter(function, c_patterns(), lines) {}

  std::string print() {
    print_prelude("static inline");
    line(c_macros);
    print_tables("static");
    std::vector<std::string> arguments = signature();
    arguments.emplace_back("u32 dispatch_index, u32 dispatch_size");
    line("static void workgroup(", join(arguments), ") {");
    print_arrays(ir::Space::Shared);
    print_arrays(ir::Space::Local);
    print_block(function.body);
    line("}\n");
    print_entry();
    return std::move(text);
  }

 private:
  std::string expression(const ir::Node& node) const override {
    const bool loads_word =
        node.op == ir::Op::Load && node.type == DType::U32 && size_of(function.memory_of(node).type) < 4;
    return loads_word ? fill("*(const loose_word*)&$m[$0]", node) : CFamilyPrinter::expression(node);
  }

  // GCC would unroll a short loop before it tried to vectorise it, and then leave it scalar.
  void print_statement(ir::Id id) override {
    const ir::Node& node = function[id];
    if (node.op == ir::Op::For && static_cast<Unroll>(node.immediate) == Unroll::Never) {
      const std::optional<Scalar> end = function.constant(node.operands[1]);
      if (end && end->bits <= 16) line("#pragma GCC unroll 1");
    }
    CFamilyPrinter::print_statement(id);
  }

  bool is_restricted(std::size_t memory) const override {
    return !function.memories[memory].aliased && !uses[memory].atomic;
  }

  void print_entry() {
    std::vector<std::string> arguments;
    for (const ir::Memory& memory : function.memories) {
      if (memory.space == ir::Space::Buffer) arguments.push_back(concat("buffers[", arguments.size(), "]"));
    }
    for (std::size_t k = 0; k < function.parameters.size(); ++k) arguments.push_back(concat("parameters[", k, "]"));
    arguments.emplace_back("index, size");
    line("void ", entry_point(function),
         "(void* const* buffers, const u64* parameters, u32 first, u32 end, u32 size) {");
    line("  for (u32 index = first; index < end; ++index) workgroup(", join(arguments), ");");
    line("}");
  }
};

}  // namespace

std::string print_c(const ir::Function& function, SourceLines lines) { return CPrinter(function, lines).print(); }

}  // namespace treadle::codegen
