#include "codegen/c/scalar_printer.hpp"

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
      {MultiplyHigh, "MULTIPLY_HIGH($t, $0, $1)"},
      {HalfToFloat, "HALF_TO_FLOAT($0)"},
      {FloatToHalf, "FLOAT_TO_HALF($0)"},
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
#define MULTIPLY_HIGH(type, a, b) (type)((unsigned __int128)(a) * (b) >> 8 * sizeof(type))
#define HIDDEN(x) ({ __auto_type _hidden = x; __asm__("" : "+m"(_hidden)); _hidden; })
#define ATOMIC_EXTREME(type, item, value, beats) ({ type seen = __atomic_load_n(item, __ATOMIC_RELAXED); \
  while (value beats seen && !__atomic_compare_exchange_n(item, &seen, value, 1, 0, 0)) {} seen; })
)";

// Only a target with x86's F16C has Instructions::half_conversions.
constexpr std::string_view half_macros =
    R"(#define FROM_HALVES(type, x) ({ type _floats; __asm__("vcvtph2ps %1, %0" : "=x"(_floats) : "x"(x)); _floats; })
#define TO_HALVES(type, x) ({ type _halves; __asm__("vcvtps2ph $0, %1, %0" : "=x"(_halves) : "x"(x)); _halves; })
#define HALF_TO_FLOAT(x) FROM_HALVES(f32, (u32)(x))
#define FLOAT_TO_HALF(x) (TO_HALVES(u32, x) & 0xffff)
)";

bool is_cast(const ir::Function& function, const ir::Node& node, DType from, DType to) {
  return node.op == ir::Op::Cast && node.type == to && function[node.operands[0]].type == from;
}

}  // namespace

ScalarCPrinter::ScalarCPrinter(const ir::Function& function, SourceLines lines)
    : CFamilyPrinter(function, c_patterns(), lines),
      widens_floats_(
          function.any_node([&](const ir::Node& node) { return is_cast(function, node, DType::F32, DType::F64); })) {}

std::string ScalarCPrinter::print(std::string_view definitions) {
  print_prelude("static inline");
  line(c_macros, uses_op({ir::Op::HalfToFloat, ir::Op::FloatToHalf}) ? half_macros : "", definitions);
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

std::string ScalarCPrinter::expression(const ir::Node& node) const {
  const bool loads_word =
      node.op == ir::Op::Load && node.type == DType::U32 && size_of(function.memory_of(node).type) < 4;
  return loads_word ? fill("*(const loose_word*)&$m[$0]", node)
                    : with_rounding_kept(node, CFamilyPrinter::expression(node));
}

// GCC 12 cancels a vector's conversion to f32 against one back to f64, in vectors that it has made itself too.
std::string ScalarCPrinter::with_rounding_kept(const ir::Node& cast, const std::string& text) const {
  return widens_floats_ && is_cast(function, cast, DType::F64, DType::F32) ? concat("HIDDEN(", text, ")") : text;
}

// A kernel that forbids unrolling a short loop wants it to stay one, for the C compiler's vectoriser too.
void ScalarCPrinter::print_statement(ir::Id id) {
  const ir::Node& node = function[id];
  if (node.op == ir::Op::For && static_cast<Unroll>(node.immediate) == Unroll::Never) {
    const std::optional<Scalar> end = function.constant(node.operands[1]);
    if (end && end->bits <= 16) line("#pragma GCC unroll 1");
  }
  CFamilyPrinter::print_statement(id);
}

bool ScalarCPrinter::is_restricted(std::size_t memory) const {
  return !function.memories[memory].aliased && !uses[memory].atomic;
}

void ScalarCPrinter::print_entry() {
  std::vector<std::string> arguments;
  for (const ir::Memory& memory : function.memories) {
    if (memory.space == ir::Space::Buffer) arguments.push_back(concat("buffers[", arguments.size(), "]"));
  }
  for (std::size_t k = 0; k < function.parameters.size(); ++k) arguments.push_back(concat("parameters[", k, "]"));
  arguments.emplace_back("index, size");
  line("void ", entry_point(function), "(void* const* buffers, const u64* parameters, u32 first, u32 end, u32 size) {");
  line("  for (u32 index = first; index < end; ++index) workgroup(", join(arguments), ");");
  line("}");
}

}  // namespace treadle::codegen
