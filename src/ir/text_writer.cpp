#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/loop_marks.hpp"
#include "ir/text_fields.hpp"

namespace treadle::ir {
namespace {

std::string value_list(const std::vector<Id>& ids) {
  return join(map_list(ids, [](Id id) { return concat("%", id); }));
}

std::string argument_text(const Argument& argument) {
  std::string text =
      concat("argument ", argument_kind_names.at(static_cast<std::size_t>(argument.kind)), " ", name_of(argument.type));
  if (argument.kind == Argument::Kind::Tensor) text += concat(" rank ", argument.rank);
  if (!argument.record.empty()) text += " struct " + quoted_text(argument.record);
  return argument.name.empty() ? text : concat(text, " name ", quoted_text(argument.name));
}

std::string memory_text(const Memory& memory) {
  constexpr std::size_t items_a_line = 8;
  std::string text = concat(name_of(memory.space), " ", name_of(memory.type));
  if (memory.space == Space::Buffer) {
    text += concat(" argument ", memory.argument);
  } else if (memory.space != Space::Table) {
    text += concat(" count ", memory.count);
  } else {
    text += " [";
    for (std::size_t k = 0; k < memory.data.size(); ++k) {
      if (k != 0) text += k % items_a_line == 0 ? ",\n    " : ", ";
      text += number_text({memory.type, memory.data[k]});
    }
    text += "]";
  }
  return memory.aliased ? text : text + " unaliased";
}

/// The immediate, where it comes before the operands.
std::string leading_field(const Node& node) {
  switch (field_of(node.op)) {
    case Field::Bits: return number_text({node.type, node.immediate});
    case Field::Number: return concat(node.immediate);
    case Field::Type: return std::string(name_of(static_cast<DType>(node.immediate)));
    case Field::Parameter: return concat("p", node.immediate);
    case Field::Memory: return concat("m", node.immediate);
    case Field::Message: return concat("s", node.immediate);
    default: return "";
  }
}

std::string node_text(const Node& node, Id id) {
  const OpInfo& op = info(node.op);
  const std::string type = concat(name_of(node.type), node.lanes > 1 ? concat("x", node.lanes) : "");
  std::string text = op.has_value ? concat("%", id, ": ", type, " = ", op.name) : std::string(op.name);
  if (is_store(node.op) || node.op == Op::Write) text += " " + type;
  const std::string field = leading_field(node);
  if (!field.empty()) text += " " + field;
  if (!node.operands.empty()) text += (field.empty() ? " " : ", ") + value_list(node.operands);
  if (node.op == Op::For && node.immediate == concurrent_iterations) {
    text += " concurrent";
  } else if (field_of(node.op) == Field::Choice && node.immediate != 0) {
    text += concat(" ", choices_of(node.op)[node.immediate]);
  }
  if (node.bounds != Bounds::Checked) text += concat(" ", bounds_names.at(static_cast<std::size_t>(node.bounds)));
  return text;
}

class TextWriter {
 public:
  explicit TextWriter(const Function& function) : function_(function) {}

  std::string write() {
    const Function& f = function_;
    line("tir ", text_version);
    line("kernel ", quoted_text(f.name));
    line("workgroup threads ", f.workgroup_size, " items ", f.workgroup_items, " rows ", f.workgroup_rows, " layers ",
         f.workgroup_layers, " residents ", f.residents, f.exact_count ? " exact_count" : "");
    for (const Argument& argument : f.signature) line(argument_text(argument));
    declare("memory m", f.memories, memory_text);
    declare("parameter p", f.parameters, [](const Parameter& parameter) {
      return concat(name_of(parameter.type), " ", name_of(parameter.origin), " ", parameter.argument,
                    parameter.upper_half ? " upper_half" : "");
    });
    declare("message s", f.messages, quoted_text);
    declare("file f", number_files(), quoted_text);
    line("body {");
    write_block(f.body, "  ");
    line("}");
    if (!f.results.empty()) line("results ", value_list(f.results));
    return std::move(text_);
  }

 private:
  template <class... Pieces>
  void line(const Pieces&... pieces) {
    (append_text(text_, pieces), ...);
    text_ += '\n';
  }

  template <class List, class Spell>
  void declare(std::string_view start, const List& list, const Spell& spell) {
    for (std::size_t k = 0; k < list.size(); ++k) line(start, k, " = ", spell(list[k]));
  }

  std::vector<std::string_view> number_files() {
    std::vector<std::string_view> names;
    for (const Node& node : function_.nodes) {
      if (files_.emplace(node.where.file_name(), names.size()).second) names.emplace_back(node.where.file_name());
    }
    return names;
  }

  void write_block(const Block& block, const std::string& indent) {
    // Places stand in a column of their own, out of the code's way.
    constexpr std::size_t place_column = 56;
    for (const Id id : block) {
      const Node& node = function_[id];
      std::string code = concat(indent, node_text(node, id), node.blocks.empty() ? "" : " {");
      code.resize(std::max(code.size(), place_column), ' ');
      line(code, " @ f", files_.at(node.where.file_name()), ":", node.where.line(), ":", node.where.column());
      if (node.blocks.empty()) continue;
      write_block(node.blocks[0], indent + "  ");
      if (node.blocks.size() > 1 && !node.blocks[1].empty()) {
        line(indent, "} else {");
        write_block(node.blocks[1], indent + "  ");
      }
      line(indent, "}");
    }
  }

  const Function& function_;
  std::map<std::string_view, std::size_t> files_;
  std::string text_;
};

}  // namespace

std::string to_text(const Function& function) { return TextWriter(function).write(); }

}  // namespace treadle::ir
