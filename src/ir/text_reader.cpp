#include "ir/text_reader.hpp"

#include <map>

#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"
#include "ir/text_fields.hpp"
#include "ir/text_scanner.hpp"

namespace treadle::ir {
namespace {

std::optional<Op> op_named(std::string_view name) {
  static const auto ops = [] {
    std::map<std::string_view, Op> all;
    for (unsigned k = 0; k <= static_cast<unsigned>(Op::Fail); ++k)
      all[info(static_cast<Op>(k)).name] = static_cast<Op>(k);
    return all;
  }();
  const auto found = ops.find(name);
  return found == ops.end() ? std::nullopt : std::optional(found->second);
}

class TextReader {
 public:
  TextReader(std::string_view text, std::string_view file) : in_(text, file), file_(file) {}

  ParsedText read() {
    read_version();
    in_.expect("kernel");
    function_.name = in_.take_string();
    in_.end_line();
    read_workgroup();
    while (!in_.take_if("body")) read_declaration();
    in_.expect("{");
    in_.end_line();
    function_.body = read_block(0);
    in_.end_line();
    if (!in_.next().empty()) in_.fail_to_find("the end of the file, which holds one kernel,");
    return {std::move(function_), std::move(places_), std::move(sources_)};
  }

 private:
  /// The names of one kind of thing, with their positions.
  struct Names {
    std::string_view kind;
    std::size_t most = most_declarations;
    std::map<std::string_view, std::uint32_t> positions{};
  };

  void define(Names& names, std::size_t position) {
    if (!in_.at_word()) in_.fail_to_find(concat("a name for the ", names.kind));
    if (position == names.most)
      in_.fail(concat("a kernel has at most ", names.most, " of the kind '", names.kind, "'"));
    if (!names.positions.emplace(in_.next(), position).second) {
      in_.fail_to_find(concat("a name that no other ", names.kind, " has"));
    }
    in_.take();
  }

  void declare(Names& names) {
    define(names, names.positions.size());
    in_.expect("=");
  }

  std::uint32_t read_name(const Names& names) {
    const auto found = names.positions.find(in_.next());
    if (found == names.positions.end()) in_.fail_to_find(concat("the name of an earlier ", names.kind));
    in_.take();
    return found->second;
  }

  std::uint64_t read_bits(DType type) {
    const std::optional<Scalar> number = number_from(in_.next(), type);
    if (!number) in_.fail_to_find(concat("a value of ", name_of(type)));
    in_.take();
    return number->bits;
  }
  std::uint32_t read_count() { return static_cast<std::uint32_t>(read_bits(DType::U32)); }

  std::optional<std::size_t> take_choice(std::span<const std::string_view> words) {
    for (std::size_t k = 0; k < words.size(); ++k) {
      if (in_.take_if(words[k])) return k;
    }
    return std::nullopt;
  }

  template <class Enum>
  Enum read_choice(std::span<const std::string_view> words) {
    const std::optional<std::size_t> choice = take_choice(words);
    if (!choice) in_.fail_to_find("one of " + join({words.begin(), words.end()}));
    return static_cast<Enum>(*choice);
  }

  std::optional<DType> type_named(std::string_view name) const {
    return dtype_named(is_first_version_ && name == "index" ? name_of(DType::UIndex) : name);
  }

  DType read_type() {
    const std::optional<DType> type = type_named(in_.next());
    if (!type) in_.fail_to_find("a type, such as f32,");
    in_.take();
    return *type;
  }

  void read_version() {
    if (!in_.take_if("tir")) in_.fail_to_find(concat("'tir ", text_version, "', with which a .tir file starts,"));
    const Where where = in_.where();
    // Before the next token is scanned, since another version may have another syntax.
    if (const auto version = number_from(in_.next(), DType::U64); version && version->bits > text_version) {
      throw UnsupportedError(concat(file_, ":", where.line(), ":", where.column(), ": this is version ", version->bits,
                                    " of the .tir format, and this Treadle reads up to version ", text_version,
                                    "; use a later Treadle"));
    }
    is_first_version_ = in_.take_if("1");
    if (!is_first_version_ && !in_.take_if(concat(text_version)))
      in_.fail_to_find(concat("the version, ", text_version, ","));
    in_.end_line();
  }

  void read_workgroup() {
    places_.workgroup = in_.where();
    in_.expect("workgroup");
    in_.expect("threads");
    function_.workgroup_size = read_count();
    function_.workgroup_items = in_.take_if("items") ? read_bits(DType::U64) : function_.workgroup_size;
    if (in_.take_if("rows")) function_.workgroup_rows = read_count();
    if (in_.take_if("layers")) function_.workgroup_layers = read_count();
    if (in_.take_if("residents")) function_.residents = read_count();
    function_.exact_count = in_.take_if("exact_count");
    in_.end_line();
  }

  void read_declaration() {
    const Where where = in_.where();
    if (in_.take_if("argument")) {
      if (function_.signature.size() == most_arguments) {
        reject(where, concat("a kernel has at most ", most_arguments, " arguments"));
      }
      places_.arguments.push_back(where);
      function_.signature.push_back(read_argument());
    } else if (in_.take_if("memory")) {
      declare(memories_);
      places_.memories.push_back(where);
      function_.memories.push_back(read_memory());
    } else if (in_.take_if("parameter")) {
      declare(parameters_);
      places_.parameters.push_back(where);
      function_.parameters.push_back(
          {read_type(), read_choice<Origin>(origin_names), read_count(), in_.take_if("upper_half")});
    } else if (in_.take_if("message")) {
      declare(messages_);
      function_.messages.push_back(in_.take_string());
    } else if (in_.take_if("file")) {
      declare(files_);
      file_names_.push_back(in_.take_string());
      // Each operation looks its file's name up.
      if (file_names_.back().size() > most_path_bytes) {
        reject(where, concat("a file's name has at most ", most_path_bytes, " bytes"));
      }
    } else {
      in_.fail_to_find("one of argument, memory, parameter, message, file, body");
    }
    in_.end_line();
  }

  Argument read_argument() {
    Argument argument = {read_choice<Argument::Kind>(argument_kind_names), read_type()};
    if (argument.kind == Argument::Kind::Tensor) {
      in_.expect("rank");
      argument.rank = read_count();
    }
    if (in_.take_if("struct")) argument.record = in_.take_string();
    if (in_.take_if("name")) argument.name = in_.take_string();
    return argument;
  }

  Memory read_memory() {
    Memory memory = {read_choice<Space>(space_names), read_type()};
    if (memory.space == Space::Buffer) {
      in_.expect("argument");
      memory.argument = read_count();
    } else if (memory.space == Space::Table) {
      read_table(memory);
    } else {
      in_.expect("count");
      memory.count = read_bits(DType::U64);
    }
    memory.aliased = !in_.take_if("unaliased");
    return memory;
  }

  void read_table(Memory& table) {
    in_.expect("[");
    do {
      in_.skip_empty_lines();
      if (table.count++ == most_items_of_array)
        in_.fail(concat("a table holds at most ", most_items_of_array, " items"));
      table.data.push_back(read_bits(table.type));
      in_.skip_empty_lines();
    } while (in_.take_if(","));
    if (!in_.take_if("]")) in_.fail_to_find("',' or ']'");
  }

  /// Reads to the closing brace, and takes that.
  Block read_block(std::size_t level) {
    Block block;
    while (!in_.take_if("}")) {
      const auto id = static_cast<Id>(function_.nodes.size());
      if (id == most_nodes) in_.fail(concat("a kernel has at most ", most_nodes, " operations"));
      block.push_back(id);
      function_.nodes.push_back(read_node(id));
      if (function_[id].blocks.empty()) continue;
      require_level(level + 1, most_levels, function_[id].where);
      Block first = read_block(level + 1);
      function_.nodes[id].blocks[0] = std::move(first);
      if (function_[id].op == Op::If && in_.take_if("else")) {
        in_.expect("{");
        in_.end_line();
        Block second = read_block(level + 1);
        function_.nodes[id].blocks[1] = std::move(second);
      }
      in_.end_line();
    }
    return block;
  }

  Node read_node(Id id) {
    Node node = {.where = in_.where()};
    read_operation(node, id);
    const bool has_field = read_field(node);
    if (has_field ? in_.take_if(",") : in_.next().starts_with('%')) {
      do {
        node.operands.push_back(read_name(values_));
      } while (in_.take_if(","));
    }
    if (const auto choice = take_choice(choices_of(node.op))) node.immediate = *choice;
    node.bounds = static_cast<Bounds>(take_choice(bounds_names).value_or(0));
    if (node.op == Op::If || is_loop(node.op)) {
      in_.expect("{");
      node.blocks.resize(node.op == Op::If ? 2 : 1);
    }
    sources_.push_back(in_.take_if("@") ? read_place() : node.where);
    in_.end_line();
    return node;
  }

  void read_operation(Node& node, Id id) {
    const bool named = in_.next().starts_with('%');
    if (named) {
      define(values_, id);
      in_.expect(":");
      read_lanes(node);
      in_.expect("=");
    }
    const std::optional<Op> op = op_named(in_.next());
    if (!op) in_.fail_to_find(named ? "an operation" : "an operation or '}'");
    node.op = *op;
    if (named != info(*op).has_value) {
      in_.fail(concat(in_.next(), named ? " gives no value" : " gives a value; put '%name: type =' before it"));
    }
    in_.take();
    if (is_store(*op) || op == Op::Write) read_lanes(node);
  }

  /// A type, with "x4" after it if it has four lanes.
  void read_lanes(Node& node) {
    const std::size_t cross = in_.next().rfind('x');
    const auto lanes =
        cross == std::string_view::npos ? std::nullopt : number_from(in_.next().substr(cross + 1), DType::U16);
    const std::optional<DType> type = type_named(lanes ? in_.next().substr(0, cross) : in_.next());
    if (!type || (lanes && lanes->bits == 0)) in_.fail_to_find("a type, such as f32 or u32x4,");
    in_.take();
    node.type = *type;
    node.lanes = static_cast<std::uint16_t>(lanes ? lanes->bits : 1);
  }

  /// Whether the operation has an immediate before its operands.
  bool read_field(Node& node) {
    switch (field_of(node.op)) {
      case Field::Bits: node.immediate = read_bits(node.type); return true;
      case Field::Number: node.immediate = read_count(); return true;
      case Field::Type: node.immediate = static_cast<std::uint64_t>(read_type()); return true;
      case Field::Parameter: node.immediate = read_name(parameters_); return true;
      case Field::Memory: node.immediate = read_name(memories_); return true;
      case Field::Message: node.immediate = read_name(messages_); return true;
      default: return false;
    }
  }

  Where read_place() {
    const std::string& file = file_names_[read_name(files_)];
    in_.expect(":");
    const std::uint32_t line = read_count();
    return {file, line, in_.take_if(":") ? read_count() : 0};
  }

  TextScanner in_;
  std::string_view file_;
  bool is_first_version_ = false;
  Function function_;
  DeclarationPlaces places_;
  std::vector<Where> sources_;
  std::vector<std::string> file_names_;
  Names memories_ = {"memory"};
  Names parameters_ = {"parameter"};
  Names messages_ = {"message"};
  Names files_ = {"file"};
  Names values_ = {"value", most_nodes};
};

}  // namespace

ParsedText parse_text(std::string_view text, std::string_view file) { return TextReader(text, file).read(); }

}  // namespace treadle::ir
