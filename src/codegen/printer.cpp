#include "codegen/printer.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace treadle::codegen {

Printer::Printer(const ir::Function& function, Patterns patterns)
    : function(function), uses(ir::memory_uses(function)), patterns_(std::move(patterns)) {
  using enum ir::Op;
  patterns_.insert({
      {Negate, "-$0"},        {Not, "~$0"},           {Add, "$0 + $1"},        {Subtract, "$0 - $1"},
      {Multiply, "$0 * $1"},  {Divide, "$0 / $1"},    {Remainder, "$0 % $1"},  {And, "$0 & $1"},
      {Or, "$0 | $1"},        {Xor, "$0 ^ $1"},       {ShiftLeft, "$0 << $1"}, {ShiftRight, "$0 >> $1"},
      {Equal, "$0 == $1"},    {NotEqual, "$0 != $1"}, {Less, "$0 < $1"},       {LessEqual, "$0 <= $1"},
      {Variable, "$0"},       {Read, "$0"},           {Write, "$0 = $1"},      {Load, "$m[$0]"},
      {Store, "$m[$0] = $1"}, {Break, "break"},       {Continue, "continue"},
  });
}

std::string Printer::name(ir::Id id) const {
  const ir::Node& node = function[id];
  if (node.op == ir::Op::Constant) return literal(*function.constant(id));
  if (node.op == ir::Op::Parameter) return parameter_name(node.immediate);
  if (node.op != ir::Op::Extract) return concat("v", id);
  return concat("v", node.operands[0], ".", std::string_view("xyzw").substr(node.immediate, 1));
}

std::string Printer::fill(std::string_view pattern, const ir::Node& node) const {
  std::string filled;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] != '$') {
      filled += pattern[k];
      continue;
    }
    switch (const char field = pattern[++k]) {
      case 'm': filled += concat("m", node.immediate); break;
      case 't': filled += type_name(node.type, node.lanes); break;
      case 'f': filled += node.type == DType::F32 ? "f" : ""; break;
      default: filled += name(node.operands.at(field - '0'));
    }
  }
  return filled;
}

std::string Printer::expression(const ir::Node& node) const {
  return fill(node.op == ir::Op::Not && node.type == DType::Bool ? "!$0" : patterns_.at(node.op), node);
}

std::string Printer::stored_values(const ir::Node& store) const {
  return join(map_list(sublist(store.operands, 1), [&](ir::Id id) { return name(id); }));
}

std::string Printer::table_items(const ir::Memory& table) const {
  return join(map_list(table.data, [&](std::uint64_t bits) { return literal({table.type, bits}); }));
}

std::string Printer::decimal(Scalar number) {
  const std::string digits = number.text();
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

bool Printer::uses_op(std::initializer_list<ir::Op> ops) const {
  return function.any_node([&](const ir::Node& node) { return std::ranges::find(ops, node.op) != ops.end(); });
}

void Printer::print_block(const ir::Block& block) {
  ++depth;
  for (const ir::Id id : block) print_statement(id);
  --depth;
}

void Printer::print_statement(ir::Id id) {
  const ir::Node& node = function[id];
  if (node.op == ir::Op::Constant || node.op == ir::Op::Parameter || node.op == ir::Op::Extract) return;
  if (!node.blocks.empty()) return print_control(id);
  if (!ir::info(node.op).has_value) return line(expression(node), ";");
  line(declaration(name(id), type_name(node.type, node.lanes), node.op == ir::Op::Variable), " = ", expression(node),
       ";");
}

void Printer::print_control(ir::Id id) {
  const ir::Node& node = function[id];
  if (node.op == ir::Op::If) {
    line(fill("if ($0) {", node));
  } else if (node.op == ir::Op::Loop) {
    line("for (;;) {");
  } else {
    const std::string counter = name(id);
    line("for (", declaration(counter, type_name(node.type, 1), true), fill(" = $0; ", node), counter,
         fill(" < $1; ", node), counter, fill(" += $2) {", node));
  }
  print_block(node.blocks[0]);
  if (node.op == ir::Op::If && !node.blocks[1].empty()) {
    line("} else {");
    print_block(node.blocks[1]);
  }
  line("}");
}

}  // namespace treadle::codegen
