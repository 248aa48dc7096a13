#include "codegen/printer.hpp"

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "ir/names.hpp"

namespace treadle::codegen {
namespace {

/// Whether a C compiler would make a branch of it if its operands were computed inside it.
bool chooses(ir::Op op) { return op == ir::Op::Select || op == ir::Op::Min || op == ir::Op::Max; }

/// Marks the values whose one use is the very next operation. Writing one inside its use then reorders nothing, which
/// matters: the order decides how many registers a GPU's compiler spends.
std::vector<bool> used_once_nearby(const ir::Function& function) {
  std::vector<unsigned> uses(function.nodes.size());
  const auto walk = [&](const ir::Block& block) {
    ir::Id previous = ~0U;
    for (const ir::Id id : block) {
      const ir::Node& node = function[id];
      for (std::size_t k = 0; k < node.operands.size(); ++k) {
        // A loop reads its bounds on every turn.
        const bool runs_once = node.op != ir::Op::For && (!chooses(node.op) || (node.op == ir::Op::Select && k == 0));
        uses[node.operands[k]] += node.operands[k] == previous && runs_once ? 1 : 2;
      }
      if (!has_no_statement(node.op)) previous = id;
    }
  };
  walk(function.body);
  for (const ir::Node& node : function.nodes) std::ranges::for_each(node.blocks, walk);
  return map_list(uses, [](unsigned count) { return count == 1; });
}

/// Whether every dialect gives the operation's text the node's own type, without a declaration to convert it.
bool keeps_its_type(ir::Op op) {
  using enum ir::Op;
  return op == Not || op == Cast || op == Bitcast || op == Select || (op >= Add && op <= Remainder) ||
         (op >= And && op <= LessEqual);
}

/// Whether the field at `place` is a whole argument, index or right side, and so needs no parentheses.
bool stands_alone(std::string_view pattern, std::size_t place) {
  const std::string_view before = pattern.substr(0, place);
  const std::string_view after = pattern.substr(place + 2);
  if (after.empty()) return before.empty() || before.ends_with(" = ");
  return (before.ends_with('[') || before.ends_with('(')) && (after[0] == ']' || after[0] == ')');
}

/// Whether the text is one call, cast or negation. Every operator between operands has blanks around it.
bool is_one_term(std::string_view expression) {
  int open = 0;
  return std::ranges::none_of(expression, [&](char c) {
    open += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    return c == ' ' && open == 0;
  });
}

}  // namespace

bool is_compilers_own(const Where& where) {
  const std::string_view here = Where::current().file_name();
  const std::string_view root = here.substr(0, here.rfind("src/codegen/"));
  const std::string_view file = where.file_name();
  if (where.line() == 0 || !file.starts_with(root)) return where.line() == 0;
  const std::string_view path = file.substr(root.size());
  return path.starts_with("src/passes/") || path.starts_with("src/lang/") || path.starts_with("include/treadle/lang/");
}

Printer::Printer(const ir::Function& function, Patterns patterns, SourceLines lines)
    : function(function),
      uses(ir::memory_uses(function)),
      patterns_(std::move(patterns)),
      lines_(lines),
      used_once_nearby_(used_once_nearby(function)) {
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
  if (node.op == ir::Op::Extract) {
    if (function[node.operands[0]].op == ir::Op::WarpgroupProduct)
      return concat("v", node.operands[0], "[", node.immediate, "]");
    return concat("v", node.operands[0], ".", std::string_view("xyzwabcd").substr(node.immediate, 1));
  }
  const auto kept = kept_.find(id);
  if (kept == kept_.end()) return concat("v", id);
  return is_one_term(kept->second) ? kept->second : concat("(", kept->second, ")");
}

std::string Printer::names(const std::vector<ir::Id>& ids) const {
  return join(map_list(ids, [&](ir::Id id) { return name(id); }));
}

std::string Printer::memory_name(std::uint64_t memory) const { return ir::memory_name(function, memory); }

std::string Printer::parameter_name(std::uint64_t parameter) const { return ir::parameter_name(function, parameter); }

std::string Printer::fill(std::string_view pattern, const ir::Node& node) const {
  std::string filled;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] != '$') {
      filled += pattern[k];
      continue;
    }
    switch (const char field = pattern[++k]) {
      case 'm': filled += memory_name(node.immediate); break;
      case 't': filled += type_name(node.type, node.lanes); break;
      case 'f': filled += node.type == DType::F32 ? "f" : ""; break;
      default: {
        const ir::Id operand = node.operands.at(field - '0');
        const auto kept = kept_.find(operand);
        filled += kept != kept_.end() && stands_alone(pattern, k - 1) ? kept->second : name(operand);
      }
    }
  }
  return filled;
}

std::string Printer::expression(const ir::Node& node) const {
  return fill(node.op == ir::Op::Not && node.type == DType::Bool ? "!$0" : patterns_.at(node.op), node);
}

std::string Printer::stored_values(const ir::Node& store) const { return names(sublist(store.operands, 1)); }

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
  for (const ir::Id id : block) {
    if (has_no_statement(function[id].op) || keep_for_its_use(id)) continue;
    comment_on_line(function[id].where);
    print_statement(id);
  }
  --depth;
}

bool Printer::keep_for_its_use(ir::Id id) {
  constexpr std::size_t longest_kept = 48;
  if (!inlines_values || !used_once_nearby_[id] || !keeps_its_type(function[id].op)) return false;
  std::string kept = expression(function[id]);
  return kept.size() <= longest_kept && kept_.emplace(id, std::move(kept)).second;
}

void Printer::comment_on_line(const Where& where) {
  if (lines_ != SourceLines::Comment || is_compilers_own(where)) return;
  // A file's name must not end the comment or carry it on.
  std::string place = concat(where);
  std::ranges::replace_if(place, [](char c) { return c < ' ' || c > '~' || c == '\\'; }, '_');
  if (place != last_line_) line("// ", place);
  last_line_ = place;
}

void Printer::print_statement(ir::Id id) {
  const ir::Node& node = function[id];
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
