// A language that Treadle does not know. Each node becomes one statement.
#include "cxx_printer.hpp"

#include <map>
#include <sstream>
#include <treadle/base/error.hpp>

namespace plain {
namespace {

namespace td = treadle;
using enum td::ir::Op;

// Headers would take the compiler longer than most kernels do. One thread runs a launch, so atomics are plain updates.
constexpr const char* prelude = R"(
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long; using f32 = float; using f64 = double;
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
template <class T> T least(T a, T b) { return a < b ? a : b; }
template <class T> T greatest(T a, T b) { return a < b ? b : a; }
template <class T> T exchange(T& item, T value) { const T old = item; item = value; return old; }
template <class T> T sum(T a, T b) { return T(u64(a) + u64(b)); }
)";

/// $0, $1 and $2 are the operands, $t is the type, $f the suffix of its maths functions, and $m an access's item.
const std::map<td::ir::Op, std::string_view> patterns = {
    {DispatchIndex, "workgroup"},
    {DispatchSize, "workgroups"},
    {Negate, "-$0"},
    {Abs, "__builtin_fabs$f($0)"},
    {Sqrt, "__builtin_sqrt$f($0)"},
    {Floor, "__builtin_floor$f($0)"},
    {Ceil, "__builtin_ceil$f($0)"},
    {Trunc, "__builtin_trunc$f($0)"},
    {Rint, "__builtin_rint$f($0)"},
    {MultiplyAdd, "__builtin_fma$f($0, $1, $2)"},
    {PopCount, "__builtin_popcount($0)"},
    {LeadingZeros, "$0 == 0 ? 32 : __builtin_clz($0)"},
    {TrailingZeros, "$0 == 0 ? 32 : __builtin_ctz($0)"},
    {Not, "$0 ^ $t(-1)"},
    {Cast, "$t($0)"},
    {Bitcast, "__builtin_bit_cast($t, $0)"},
    {Add, "$0 + $1"},
    {Subtract, "$0 - $1"},
    {Multiply, "$0 * $1"},
    {Divide, "$0 / $1"},
    {Remainder, "$0 % $1"},
    {Min, "least($0, $1)"},
    {Max, "greatest($0, $1)"},
    {And, "$0 & $1"},
    {Or, "$0 | $1"},
    {Xor, "$0 ^ $1"},
    {ShiftLeft, "$0 << $1"},
    {ShiftRight, "$0 >> $1"},
    {Equal, "$0 == $1"},
    {NotEqual, "$0 != $1"},
    {Less, "$0 < $1"},
    {LessEqual, "$0 <= $1"},
    {Select, "$0 ? $1 : $2"},
    {Variable, "$0"},
    {Read, "$0"},
    {Write, "$0 = $1"},
    {Load, "$m"},
    {Store, "$m = $1"},
    {AtomicLoad, "$m"},
    {AtomicStore, "$m = $1"},
    {AtomicAdd, "exchange($m, sum($m, $1))"},
    {AtomicMin, "exchange($m, least($m, $1))"},
    {AtomicMax, "exchange($m, greatest($m, $1))"},
    {AtomicAnd, "exchange($m, $m & $1)"},
    {AtomicOr, "exchange($m, $m | $1)"},
    {AtomicXor, "exchange($m, $m ^ $1)"},
    {AtomicExchange, "exchange($m, $1)"},
    {AtomicCompareExchange, "exchange($m, $m == $1 ? $2 : $m)"},
    {If, "if ($0)"},
    {Loop, "while (true)"},
    {Break, "break"},
    {Continue, "continue"},
};

class Printer {
 public:
  explicit Printer(const td::ir::Function& function) : function_(function) {}

  std::string print() {
    out_ << prelude << "extern \"C\" void run(void* const* buffers, const u64* parameters, u32 workgroups) {\n";
    for (std::size_t k = 0; k < function_.memories.size(); ++k) declare(k, function_.memories[k]);
    out_ << "for (u32 workgroup = 0; workgroup < workgroups; ++workgroup) ";
    print_block(function_.body);
    out_ << "}\n";
    return out_.str();
  }

 private:
  void declare(std::size_t number, const td::ir::Memory& memory) {
    const std::string_view type = td::name_of(memory.type);
    if (memory.space == td::ir::Space::Buffer) {
      out_ << type << "* m" << number << " = (" << type << "*)*buffers++;\n";
    } else if (memory.space == td::ir::Space::Table) {
      out_ << "static const " << type << " m" << number << "[] = {";
      for (const std::uint64_t bits : memory.data) out_ << type << "(" << bits << "ull), ";
      out_ << "};\n";
    } else {
      out_ << type << " m" << number << "[" << memory.count << "];\n";
    }
  }

  void print_block(const td::ir::Block& block) {
    out_ << "{\n";
    for (const td::ir::Id id : block) print_node(id, function_[id]);
    out_ << "}\n";
  }

  void print_node(td::ir::Id id, const td::ir::Node& node) {
    const std::string name = "v" + std::to_string(id);
    if (node.op == For) {
      fill("for ($t " + name + " = $0; " + name + " < $1; ++" + name + ") ", node);
      return print_block(node.blocks[0]);
    }
    if (td::ir::info(node.op).has_value) fill("$t " + name + " = ", node);
    fill(pattern_of(node), node);
    if (node.blocks.empty()) out_ << ";\n";
    for (std::size_t k = 0; k < node.blocks.size(); ++k) {
      out_ << (k == 0 ? " " : "else ");
      print_block(node.blocks[k]);
    }
  }

  static std::string pattern_of(const td::ir::Node& node) {
    const std::string immediate = std::to_string(node.immediate);
    if (node.op == Parameter) return "parameters[" + immediate + "]";
    if (node.op == Constant) {
      return "__builtin_bit_cast($t, " + std::string(td::name_of(td::bits_type(node.type))) + "(" + immediate + "ull))";
    }
    const auto found = patterns.find(node.op);
    if (found == patterns.end()) throw td::UnsupportedError("plain has no " + std::string(td::ir::info(node.op).name));
    return std::string(found->second);
  }

  void fill(std::string_view pattern, const td::ir::Node& node) {
    for (std::size_t k = 0; k < pattern.size(); ++k) {
      if (pattern[k] != '$') {
        out_ << pattern[k];
        continue;
      }
      switch (const char field = pattern[++k]) {
        case 't': out_ << td::name_of(node.type); break;
        case 'f': out_ << (node.type == td::DType::F32 ? "f" : ""); break;
        case 'm': out_ << "m" << node.immediate << "[v" << node.operands[0] << "]"; break;
        default: out_ << "v" << node.operands[field - '0'];
      }
    }
  }

  const td::ir::Function& function_;
  std::ostringstream out_;
};

}  // namespace

td::Target cxx_target() {
  return {.dialect = td::Dialect::Ir, .shared_bytes = 1 << 20, .execution = td::Execution::Serial};
}

std::string print_cxx(const td::ir::Function& lowered) { return Printer(lowered).print(); }

}  // namespace plain
