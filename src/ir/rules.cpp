#include "ir/rules.hpp"

#include <cstring>

#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/print_format.hpp"
#include "ir/tile_rules.hpp"
#include "treadle/base/error.hpp"

namespace treadle::ir {
namespace {

bool in_domain(DType type, Domain domain) {
  switch (domain) {
    case Domain::Numbers: return type != DType::Bool;
    case Domain::Integers: return is_integer(type);
    case Domain::Floats: return is_float(type);
    case Domain::F32: return type == DType::F32;
    case Domain::Bits: return !is_float(type);
    default: return true;
  }
}

class NodeRules {
 public:
  NodeRules(const Function& function, const Node& node) : function_(function), node_(node) {}

  void check() const {
    check_operands();
    if (is_access(node_.op)) require(node_.immediate < function_.memories.size(), "no such memory");
    if (is_tile_op(node_.op)) return check_tile_node(function_, node_);
    // Lowering makes these from tiles that have been checked.
    if (is_special_access(node_.op) && is_lowered_only(node_.op)) return;
    switch (info(node_.op).kind) {
      case OpKind::Leaf: return check_leaf();
      case OpKind::Arithmetic: return check_arithmetic();
      case OpKind::Access: return check_access();
      default: return check_statement();
    }
  }

 private:
  template <class... Pieces>
  void require(bool holds, const Pieces&... pieces) const {
    if (!holds) reject(node_.where, concat(info(node_.op).name, ": ", pieces...));
  }

  DType operand(std::size_t k) const { return function_[node_.operands[k]].type; }

  void require_types(std::size_t first, DType type) const {
    for (std::size_t k = first; k < node_.operands.size(); ++k) {
      require(operand(k) == type, "expected ", name_of(type), " but got ", name_of(operand(k)),
              "; convert it with cast()");
    }
  }

  void require_condition() const {
    require(operand(0) == DType::Bool, "the condition is ", name_of(operand(0)), ", not bool; compare it with 0");
  }

  std::size_t printed_words() const {
    require(node_.immediate < function_.messages.size(), "no such message");
    const auto format = PrintFormat::parse(function_.messages[node_.immediate]);
    const auto words = format ? format->words() : std::nullopt;
    require(words.has_value(), "each pair of braces in the format must name a type");
    require(!format || format->fields.size() <= most_printed_values, "takes at most ", most_printed_values, " values");
    return words.value_or(0);
  }

  void check_operands() const {
    const Op op = node_.op;
    const std::size_t wanted = op == Op::Print || (op == Op::Fail && !node_.operands.empty())
                                   ? printed_words()
                                   : info(op).operands + (is_store(op) ? node_.lanes - 1 : 0);
    require(node_.operands.size() == wanted || (info(op).takes_more && node_.operands.size() > wanted), "takes ",
            wanted, " operands, not ", node_.operands.size());
    const std::size_t blocks = op == Op::If ? 2 : static_cast<std::size_t>(is_loop(op));
    require(node_.blocks.size() == blocks, "has the wrong number of blocks");
    const bool may_have_lanes = op == Op::Load || op == Op::AtomicLoad || op == Op::Ballot || op == Op::Match ||
                                is_store(op) || is_matrix_op(op) || op == Op::CooperativeItems;
    const bool holds_tile = op == Op::TileProduct || op == Op::WarpgroupProduct;
    const unsigned longest_run = may_have_lanes ? 16 : 1;
    const unsigned most_lanes = holds_tile ? most_tile_items_a_thread : longest_run;
    require(std::has_single_bit(node_.lanes) && node_.lanes <= most_lanes, "cannot have ", node_.lanes,
            " lanes; a run is 1, 2, 4, 8 or 16 items");
    for (std::size_t k = 0; k < node_.operands.size(); ++k) {
      require(node_.operands[k] < function_.nodes.size(), "an operand does not exist");
      const Node& used = function_[node_.operands[k]];
      require(info(used.op).has_value, "an operand has no value");
      require((used.op == Op::Variable) == (k == 0 && (op == Op::Read || op == Op::Write)),
              "a variable is used through read and write only");
      require((used.lanes > 1) == (op == Op::Extract), "a value with lanes is used through extract only");
    }
  }

  void check_leaf() const {
    require(node_.op != Op::GridSide || node_.immediate < 3, "a launch has three axes");
    if (node_.op == Op::Size) require(node_.immediate < function_.memories.size(), "no such memory");
    if (node_.op != Op::Parameter) return;
    require(node_.immediate < function_.parameters.size(), "no such parameter");
    require(function_.parameters[node_.immediate].type == node_.type, "the type differs from the declaration");
  }

  void check_arithmetic() const {
    const Op op = node_.op;
    require(in_domain(operand(0), info(op).domain), "is not defined for ", name_of(operand(0)));
    if (op == Op::Cast || is_lowered_only(op)) return;
    if (op == Op::Bitcast) {
      const bool fixed_width = node_.type != DType::UIndex && operand(0) != DType::UIndex;
      require(fixed_width && bits_of(node_.type) == bits_of(operand(0)), name_of(operand(0)), " and ",
              name_of(node_.type), " differ in width");
    } else if (op == Op::Position) {
      require(operand(0) == DType::UIndex && node_.type == DType::I64, "takes a uindex and gives an i64");
    } else if (op == Op::Select) {
      require_condition();
      require_types(1, node_.type);
    } else if (is_shift(op)) {
      require(operand(0) == node_.type, "the result's type differs from the operand's");
      require_types(1, DType::U32);
    } else {
      require_types(1, operand(0));
      require(node_.type == (is_comparison(op) ? DType::Bool : operand(0)), "the result has the wrong type");
      require(op != Op::Extract || node_.immediate < function_[node_.operands[0]].lanes, "no such lane");
    }
  }

  void check_access() const {
    const Memory& memory = function_.memory_of(node_);
    require(is_integer(operand(0)), "the index is ", name_of(operand(0)), ", not an integer");
    if (is_matrix_op(node_.op)) return check_matrix_load(memory);
    if (node_.op == Op::Address || node_.op == Op::AsyncCopy) return check_copy(memory);
    const bool as_words = memory.space <= Space::Shared && node_.type == DType::U32 && function_.items_of(node_) > 0;
    require(node_.type == stored_type(memory.type) || as_words, "the memory holds ", name_of(memory.type), ", not ",
            name_of(node_.type));
    require_types(1, node_.type);
    require(memory.space != Space::Table || node_.op == Op::Load, "a table can only be read");
    require(node_.op != Op::UniformLoad || memory.space == Space::Shared, "needs workgroup memory");
    if (!is_atomic(node_.op)) return;
    require(memory.space != Space::Local, "needs a buffer or workgroup memory");
    const bool bitwise = node_.op >= Op::AtomicAnd && node_.op <= Op::AtomicXor;
    require(size_of(node_.type) >= 4 && node_.type != DType::UIndex && !(bitwise && is_float(node_.type)),
            "needs 32- or 64-bit ", bitwise ? "integers" : "numbers", ", not ", name_of(node_.type));
  }

  void require_teams() const {
    require(function_.workgroup_size % 32 == 0, "needs a workgroup of whole teams of 32 threads");
  }

  void check_matrix_load(const Memory& memory) const {
    require_teams();
    require(memory.space == Space::Shared && size_of(memory.type) <= 4 && memory.type != DType::Bool,
            "needs workgroup memory of numbers of up to 32 bits");
    require(node_.type == DType::U32 && node_.lanes == 4, "gives four u32 lanes");
    require(node_.bounds == Bounds::Unchecked, "is always unchecked");
    require_types(0, DType::U32);
  }

  void check_copy(const Memory& memory) const {
    require(node_.bounds == Bounds::Unchecked, "is always unchecked");
    if (node_.op == Op::Address) {
      return require(memory.space == Space::Buffer && node_.type == DType::U64, "copy_async() copies from a buffer");
    }
    require(memory.space == Space::Shared && memory.type != DType::UIndex, "copies to workgroup memory");
    const Node& address = function_[node_.operands[1]];
    require(address.op == Op::Address &&
                (memory.type == DType::U32 || size_of(function_.memory_of(address).type) == size_of(memory.type)),
            "needs the address of items of its own type");
    require_types(2, DType::U32);
  }

  void check_product() const {
    require_teams();
    const auto factors = static_cast<DType>(node_.immediate);
    require(node_.immediate < dtype_table.size() && is_matrix_factor(factors),
            "multiplies floats of up to 32 bits, or 8-bit integers");
    require(node_.type == type_of_sums(factors) && node_.lanes == 8, "gives eight ", name_of(type_of_sums(factors)),
            " lanes");
    for (unsigned k = 0; k < 8; ++k) require(operand(k) == DType::U32, "takes its factors as u32 words");
    require_types(8, node_.type);
  }

  void check_statement() const {
    switch (node_.op) {
      case Op::For:
        require(is_integer(node_.type) && size_of(node_.type) >= 4, "counts in 32- or 64-bit integers, not ",
                name_of(node_.type));
        return require_types(0, node_.type);
      case Op::Variable:
      case Op::Read: return require_types(0, node_.type);
      case Op::Write: return require_types(1, operand(0));
      case Op::Shuffle:
        require(operand(0) == node_.type, "the result's type differs from the operand's");
        return require_types(1, DType::U32);
      case Op::Ballot:
        require(node_.type == DType::U32 && node_.lanes == 4, "gives four u32 lanes");
        return require_condition();
      case Op::Match:
        require(node_.type == DType::U32 && node_.lanes == 4, "gives four u32 lanes");
        require(node_.immediate >= 1 && node_.immediate <= 32, "compares 1 to 32 bits, not ", node_.immediate);
        return require_types(0, DType::U32);
      case Op::MatrixProduct: return check_product();
      case Op::WaitForCopies: return require(node_.immediate < 64, "at most 63 groups may be pending");
      case Op::Print: return require_types(0, DType::U32);
      case Op::If: return require_condition();
      case Op::Fail:
        require(node_.operands.size() <= ReportLayout::failure_words - ReportLayout::details, "has too many values");
        require_types(0, DType::U32);
        return require(node_.immediate < function_.messages.size(), "no such message");
      default: return;
    }
  }

  const Function& function_;
  const Node& node_;
};

}  // namespace

Rejection::Rejection(const Where& where, std::string_view cause)
    : KernelError(concat(where, ": ", cause)), where_(where), cause_start_(std::strlen(concat(where, ": ").c_str())) {}

void reject(const Where& where, std::string_view message) { throw Rejection(where, message); }

void require_level(std::size_t level, std::size_t most, const Where& where) {
  if (level <= most) return;
  reject(where, concat("branches and loops nest more than ", most, " deep",
                       most == most_lowered_levels ? ", counting a level for each return_() outside a loop" : "",
                       "; join conditions, or use switch_"));
}

void check_node(const Function& function, const Node& node) { NodeRules(function, node).check(); }

}  // namespace treadle::ir
