#include "ir/tile_rules.hpp"

#include "base/text.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"

namespace treadle::ir {
namespace {

class TileRules {
 public:
  TileRules(const Function& function, const Node& node) : function_(function), node_(node) {}

  void check() const {
    require(std::has_single_bit(function_.workgroup_size) && function_.workgroup_size >= 32,
            "needs a workgroup of a power of two of threads, from 32");
    require(node_.op == Op::TileProduct || node_.type == DType::U32, "has the type u32");
    switch (node_.op) {
      case Op::TilePlace: return check_place();
      case Op::TileCopy: return check_copy();
      case Op::TileProduct: return check_product();
      case Op::StartPipeline:
        for (std::size_t k = 1; k < node_.operands.size(); ++k) made_by(k, Op::TilePlace);
        return require(number(0) >= 2 && number(0) <= most_pipeline_stages, "takes 2 to 8 stages");
      default: made_by(0, Op::StartPipeline);
    }
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (!holds) reject(node_.where, concat(info(node_.op).name, ": ", rule));
  }

  const Node& operand(std::size_t k) const { return function_[node_.operands[k]]; }

  const Node& made_by(std::size_t k, Op op) const {
    if (operand(k).op != op) require(false, concat("operand ", k, " must come from ", info(op).name));
    return operand(k);
  }

  std::uint64_t number(std::size_t k) const {
    require(operand(k).type == DType::U32, "takes its constants as u32");
    return made_by(k, Op::Constant).immediate;
  }

  void require_types(std::size_t first, std::size_t end, DType type) const {
    for (std::size_t k = first; k < end; ++k) {
      if (operand(k).type != type) require(false, concat("operand ", k, " must be ", name_of(type)));
    }
  }

  void check_place() const {
    const Memory& memory = function_.memory_of(node_);
    require(memory.space == Space::Shared && node_.bounds == Bounds::Unchecked, "needs unchecked workgroup memory");
    require_types(0, 3, DType::U32);
    require(
        std::has_single_bit(number(3)) && std::has_single_bit(number(4)) && memory.count % (number(3) * number(4)) == 0,
        "the sides are powers of two, and the memory holds whole tiles");
  }

  void check_copy() const {
    require(made_by(0, Op::TilePlace).immediate == node_.immediate, "takes a place in its own memory");
    require(function_.memory_of(made_by(1, Op::Address)).type == function_.memory_of(node_).type,
            "needs the address of items of its own type");
    made_by(2, Op::StartPipeline);
    require(node_.operands.size() % 3 == 0, "takes a length, a stride and a corner for each axis");
    require_types(3, node_.operands.size(), DType::I64);
  }

  // Lowering checks the numbers of items, since it knows how they are shared out.
  void check_product() const {
    require(std::has_single_bit(number(0)) && number(1) <= TileFactors::all, "has no such rows or flags");
    const DType factors = function_.memory_of(made_by(2, Op::TilePlace)).type;
    require(factors != DType::Bool && node_.type == type_of_sums(factors), "sums in the wrong type");
    require(node_.operands.size() > 3U + node_.lanes, "takes a sum for each lane");
    const std::size_t first_sum = node_.operands.size() - node_.lanes;
    require_types(first_sum, node_.operands.size(), node_.type);
    if (operand(3).op != Op::TilePlace) return require_types(3, first_sum, factors);
    require(first_sum == 4 && function_.memory_of(operand(3)).type == factors, "takes factors of one type");
  }

  const Function& function_;
  const Node& node_;
};

}  // namespace

void check_tile_node(const Function& function, const Node& node) { TileRules(function, node).check(); }

}  // namespace treadle::ir
