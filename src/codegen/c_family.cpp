#include "codegen/c_family.hpp"

#include <cmath>

namespace treadle::codegen {
namespace {

Patterns with_c_operators(Patterns patterns) {
  using enum ir::Op;
  patterns.insert({{Cast, "($t)$0"}, {Select, "$0 ? $1 : $2"}, {Min, "$0 < $1 ? $0 : $1"}, {Max, "$0 < $1 ? $1 : $0"}});
  return patterns;
}

}  // namespace

CFamilyPrinter::CFamilyPrinter(const ir::Function& function, Patterns patterns, SourceLines lines)
    : Printer(function, with_c_operators(std::move(patterns)), lines) {}

std::string CFamilyPrinter::type_name(DType type, unsigned lanes) const {
  if (lanes == 1) return std::string(name_of(type));
  return type == DType::U32 ? concat("uint", lanes) : concat(name_of(type), "x", lanes);
}

std::string CFamilyPrinter::literal(Scalar number) const {
  if (number.type == DType::Bool) return number.bits != 0 ? "1" : "0";
  if (is_unsigned(number.type)) return concat(number.bits, size_of(number.type) == 8 ? "ull" : "u");
  if (is_signed(number.type)) {
    const bool lowest = number == Scalar::lowest(number.type);
    return concat("(", name_of(number.type), ")", lowest ? literal({DType::U64, number.bits}) : number.text());
  }
  if (!std::isfinite(number.as_double())) {
    return concat("as_", name_of(number.type), "(", literal({bits_type(number.type), number.bits}), ")");
  }
  const std::string digits = decimal(number) + (number.type == DType::F32 ? "f" : "");
  return digits[0] == '-' ? concat("(", digits, ")") : digits;
}

std::string CFamilyPrinter::declaration(const std::string& name, const std::string& type, bool changes) const {
  return concat(changes ? "" : "const ", type, " ", name);
}

std::string CFamilyPrinter::expression(const ir::Node& node) const {
  if (node.op != ir::Op::Bitcast) return Printer::expression(node);
  const DType from = function[node.operands[0]].type;
  if (is_float(from)) return fill(concat("($t)bits_of_", name_of(from), "($0)"), node);
  return fill(is_float(node.type) ? "as_$t($0)" : "($t)$0", node);
}

void CFamilyPrinter::print_prelude(std::string_view qualifiers) {
  line("typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;");
  line("typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;");
  line("typedef float f32; typedef double f64;");
  for (const DType type : {DType::F32, DType::F64}) {
    if (!function.any_node([&](const ir::Node& node) { return node.type == type; })) continue;
    const std::string_view number = name_of(type);
    const std::string_view bits = name_of(bits_type(type));
    const std::string both = concat("union { ", number, " f; ", bits, " u; } x; ");
    line(qualifiers, " ", number, " as_", number, "(", bits, " u) { ", both, "x.u = u; return x.f; }");
    line(qualifiers, " ", bits, " bits_of_", number, "(", number, " f) { ", both, "x.f = f; return x.u; }");
  }
}

void CFamilyPrinter::print_tables(std::string_view qualifiers) {
  for (std::size_t k = 0; k < function.memories.size(); ++k) {
    const ir::Memory& memory = function.memories[k];
    if (memory.space != ir::Space::Table) continue;
    line(qualifiers, " const ", name_of(memory.type), " ", memory_name(k), "[] = {", table_items(memory), "};");
  }
}

void CFamilyPrinter::print_arrays(ir::Space space, std::string_view qualifiers) {
  for (std::size_t k = 0; k < function.memories.size(); ++k) {
    const ir::Memory& memory = function.memories[k];
    if (memory.space == space)
      line("  ", qualifiers, name_of(memory.type), " ", memory_name(k), "[", memory.count, "];");
  }
}

std::vector<std::string> CFamilyPrinter::signature() const {
  std::vector<std::string> arguments;
  for (std::size_t k = 0; k < function.memories.size(); ++k) {
    if (function.memories[k].space != ir::Space::Buffer) continue;
    arguments.push_back(concat(uses[k].written ? "" : "const ", name_of(function.memories[k].type),
                               is_restricted(k) ? "* __restrict__ " : "* ", memory_name(k)));
  }
  for (std::size_t k = 0; k < function.parameters.size(); ++k) {
    arguments.push_back(concat(name_of(function.parameters[k].type), " ", parameter_name(k)));
  }
  return arguments;
}

}  // namespace treadle::codegen
