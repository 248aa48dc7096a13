#include <array>

#include "base/text.hpp"
#include "treadle/ir/function.hpp"

namespace treadle::ir {
namespace {

std::string node_text(const Function& function, Id id) {
  const Node& node = function[id];
  std::vector<std::string> fields;
  if (node.op == Op::Constant) fields.push_back(Scalar(node.type, node.immediate).text());
  if (node.op == Op::Parameter) fields.push_back(concat("p", node.immediate));
  if (node.op == Op::Size || is_access(node.op)) fields.push_back(concat("m", node.immediate));
  for (const Id operand : node.operands) fields.push_back(concat("%", operand));
  if (node.op == Op::Input || node.op == Op::Extract || node.op == Op::Fail || node.op == Op::Match ||
      node.op == Op::Barrier) {
    fields.push_back(concat(node.immediate));
  }
  if (is_access(node.op) && node.bounds == Bounds::Unchecked) fields.emplace_back("unchecked");

  std::string text;
  if (info(node.op).has_value) {
    text = concat("%", id, ": ", name_of(node.type), node.lanes > 1 ? concat("x", node.lanes) : "", " = ");
  }
  return concat(text, info(node.op).name, fields.empty() ? "" : " ", join(fields));
}

void append_block(std::string& text, const Function& function, const Block& block, const std::string& indent) {
  for (const Id id : block) {
    text += indent + node_text(function, id);
    const std::vector<Block>& blocks = function[id].blocks;
    for (std::size_t k = 0; k < blocks.size() && (k == 0 || !blocks[k].empty()); ++k) {
      text += k == 0 ? " {\n" : " else {\n";
      append_block(text, function, blocks[k], indent + "  ");
      text += indent + "}";
    }
    text += "\n";
  }
}

}  // namespace

std::string_view name_of(Space space) {
  constexpr std::array names = {"buffer", "shared", "local", "table"};
  return names.at(static_cast<std::size_t>(space));
}

std::string_view name_of(Origin origin) {
  constexpr std::array names = {"argument",        "size",          "start", "extent", "grid_side",
                                "first_workgroup", "end_workgroup", "zero"};
  return names.at(static_cast<std::size_t>(origin));
}

std::string to_text(const Function& function) {
  std::string text = concat("kernel ", function.name, ", ", function.workgroup_size, " threads a workgroup\n");
  for (std::size_t k = 0; k < function.memories.size(); ++k) {
    const Memory& memory = function.memories[k];
    text += concat("m", k, ": ", name_of(memory.space), " ", name_of(memory.type), "[",
                   memory.space == Space::Buffer ? "" : concat(memory.count), "]\n");
  }
  for (std::size_t k = 0; k < function.parameters.size(); ++k) {
    const Parameter& parameter = function.parameters[k];
    text += concat("p", k, ": ", name_of(parameter.type), " = ", name_of(parameter.origin), " ", parameter.argument,
                   parameter.upper_half ? ", upper half\n" : "\n");
  }
  append_block(text, function, function.body, "");
  return text;
}

}  // namespace treadle::ir
