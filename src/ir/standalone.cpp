#include "ir/standalone.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"
#include "ir/text_fields.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::ir {
namespace {

bool is_known(DType type) { return static_cast<std::size_t>(type) < dtype_table.size(); }
bool holds_bits(DType type, std::uint64_t bits) { return bits <= low_bits(bits_of(type)); }

/// The type that an operation has whatever its operands are, where verify() leaves it open.
std::optional<DType> fixed_type(Op op) {
  using enum Op;
  if (op == Size || op == WorkgroupIndex || op == GlobalIndex || op == Extent || op == GridSide) return DType::UIndex;
  if (op == Constant || op == Parameter || op == Write || is_store(op)) return std::nullopt;
  return info(op).kind == OpKind::Leaf || !info(op).has_value ? std::optional(DType::U32) : std::nullopt;
}

class StandaloneRules {
 public:
  StandaloneRules(const Function& kernel, const DeclarationPlaces* places) : kernel_(kernel), places_(places) {}

  void check() {
    if (places_ != nullptr) place_ = places_->workgroup;
    const std::optional<std::string> fault = workgroup_fault(kernel_);
    require(!fault, fault.value_or(""));
    check_counts();
    each(kernel_.signature, &DeclarationPlaces::arguments, &StandaloneRules::check_argument);
    has_memory_.resize(buffers_.size());
    each(kernel_.memories, &DeclarationPlaces::memories, &StandaloneRules::check_memory);
    each(kernel_.parameters, &DeclarationPlaces::parameters, &StandaloneRules::check_parameter);
    for (const Node& node : kernel_.nodes) check_fields(node);
    verify(kernel_);
    check_block(kernel_.body, 0);
  }

 private:
  template <class... Pieces>
  void require(bool holds, const Pieces&... pieces) const {
    if (holds) return;
    if (place_) reject(*place_, concat(pieces...));
    throw KernelError(concat("kernel ", kernel_.name, ": ", pieces...));
  }

  template <class T>
  void each(const std::vector<T>& list, std::vector<Where> DeclarationPlaces::* places,
            void (StandaloneRules::*rule)(const T&)) {
    for (std::size_t k = 0; k < list.size(); ++k) {
      if (places_ != nullptr) place_ = (places_->*places)[k];
      require(is_known(list[k].type), "there is no such type");
      (this->*rule)(list[k]);
    }
  }

  void check_counts() const {
    require(kernel_.results.empty(), "a kernel has no results");
    require(kernel_.nodes.size() <= most_nodes, "a kernel has at most ", most_nodes, " operations");
    require(kernel_.signature.size() <= most_arguments, "a kernel has at most ", most_arguments, " arguments");
    require(
        std::max({kernel_.memories.size(), kernel_.parameters.size(), kernel_.messages.size()}) <= most_declarations,
        "a kernel has at most ", most_declarations, " each of memories, parameters and messages");
  }

  void check_argument(const Argument& argument) {
    using enum Argument::Kind;
    require(argument.kind <= Tensor, "there is no such kind of argument");
    require(argument.kind == Scalar || argument.type != DType::UIndex, "no buffer holds uindex; use i64");
    require(argument.kind == Tensor || argument.rank == 0, "only a tensor has a rank");
    require(argument.rank <= most_tensor_axes, "a tensor has at most ", most_tensor_axes, " axes, not ", argument.rank);
    require(argument.kind == Buffer || argument.record.empty(), "only a buffer holds structs");
    if (argument.kind != Scalar) buffers_.push_back(argument.type);
    scalars_ = joined(std::move(scalars_), argument.scalar_types());
  }

  void check_position(std::string_view kind, const std::vector<DType>& types, std::uint32_t position,
                      DType type) const {
    require(position < types.size(), "there is no ", kind, " ", position, "; the arguments give ", types.size(),
            ", counted from 0");
    require(types[position] == type, kind, " ", position, " of the arguments is ", name_of(types[position]), ", not ",
            name_of(type));
  }

  void check_memory(const Memory& memory) {
    require(memory.space <= Space::Table, "there is no such kind of memory");
    require(memory.data.size() == (memory.space == Space::Table ? memory.count : 0),
            "a table has data for each item, and other memory has none");
    if (memory.space == Space::Buffer) {
      check_position("buffer", buffers_, memory.argument, memory.type);
      require(!has_memory_[memory.argument], "buffer ", memory.argument, " has a memory already");
      has_memory_[memory.argument] = true;
      return require(memory.count == 0, "a buffer's size comes from the launch");
    }
    require(memory.count >= 1 && memory.count <= most_items_of_array, "an array in a kernel holds 1 to ",
            most_items_of_array, " items, not ", memory.count);
    require(memory.argument == 0, "only a buffer is an argument");
    for (const std::uint64_t bits : memory.data) require(holds_bits(memory.type, bits), "an item has too many bits");
  }

  void check_parameter(const Parameter& parameter) {
    require(parameter.origin == Origin::Argument && !parameter.upper_half,
            "only the compiler makes such a parameter; a kernel's own is a whole argument");
    check_position("scalar", scalars_, parameter.argument, parameter.type);
  }

  // These come before verify(), which looks the fields up in tables.
  void check_fields(const Node& node) {
    place_ = node.where;
    require(node.op <= Op::Fail && is_known(node.type) && node.bounds <= Bounds::Clipped,
            "there is no such operation, type or bounds");
    const std::string_view name = info(node.op).name;
    require(!is_lowered_only(node.op), name, ": only the compiler makes this; a kernel cannot hold it");
    require(node.op != Op::Input, "input: belongs in a function; a kernel takes parameters");
    require(is_access(node.op) || node.bounds == Bounds::Checked, name, ": only an access has bounds");
    const DType type = fixed_type(node.op).value_or(node.type);
    require(node.type == type, name, ": has the type ", name_of(type), ", not ", name_of(node.type));
    const Field field = field_of(node.op);
    require(field != Field::None || node.immediate == 0, name, ": takes no immediate");
    require(field != Field::Choice || node.immediate < choices_of(node.op).size(), name, ": has no such choice");
    require(field != Field::Bits || holds_bits(node.type, node.immediate), "constant: has too many bits");
  }

  void check_block(const Block& block, std::size_t level) {
    for (const Id id : block) {
      const Node& node = kernel_[id];
      place_ = node.where;
      check_operands(node);
      if (is_access(node.op)) check_access(node, kernel_.memory_of(node));
      for (const Block& inner : node.blocks) {
        require_level(level + 1, most_levels, node.where);
        check_block(inner, level + 1);
      }
    }
  }

  void check_operands(const Node& node) const {
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      const Op maker = kernel_[node.operands[k]].op;
      require(maker != Op::Address || ((node.op == Op::AsyncCopy || node.op == Op::TileCopy) && k == 1),
              info(node.op).name, ": an address serves only as the source of copy_async or tile_copy");
      require(maker != Op::StartPipeline || node.op == Op::CommitStage || node.op == Op::TakeStage ||
                  (node.op == Op::TileCopy && k == 2),
              info(node.op).name, ": a pipeline is not a number");
    }
    if (node.op != Op::Write) return;
    const DType held = kernel_[node.operands[0]].type;
    require(node.type == held, "write: the variable holds ", name_of(held), ", not ", name_of(node.type));
  }

  void check_access(const Node& node, const Memory& memory) const {
    const std::string_view name = info(node.op).name;
    const DType wanted = memory.space == Space::Buffer ? DType::UIndex : DType::U32;
    const DType given = kernel_[node.operands[0]].type;
    const bool takes_signed = !is_special_access(node.op);
    require(given == wanted || (takes_signed && given == DType::I64), name, ": ", name_of(memory.space),
            " memory takes an index of type ", name_of(wanted), takes_signed ? " or i64" : "", ", not ",
            name_of(given));
    if (node.op == Op::AsyncCopy) {
      const DType from = kernel_.memory_of(kernel_[node.operands[1]]).type;
      return require(from == memory.type, "copy_async: from ", name_of(from), " to ", name_of(memory.type));
    }
    require(node.op != Op::MatrixLoadTransposed || size_of(memory.type) == 2, name, ": needs 16-bit items");
    const bool sees_words = (node.op == Op::Load && memory.space == Space::Buffer) || is_special_access(node.op);
    require(sees_words || node.type == stored_type(memory.type), name, ": the memory holds ", name_of(memory.type),
            ", not ", name_of(node.type));
  }

  const Function& kernel_;
  const DeclarationPlaces* places_;
  std::optional<Where> place_;  ///< Of what is being checked.
  std::vector<DType> buffers_;
  std::vector<DType> scalars_;
  std::vector<bool> has_memory_;
};

}  // namespace

void check_standalone(const Function& kernel, const DeclarationPlaces* places) {
  StandaloneRules(kernel, places).check();
}

std::optional<std::string> workgroup_fault(const Declarations& kernel) {
  if (kernel.workgroup_size == 0 || kernel.workgroup_size > 1024) {
    return concat("a workgroup has 1 to 1024 threads, not ", kernel.workgroup_size);
  }
  const std::uint64_t lines = std::uint64_t{kernel.workgroup_rows} * kernel.workgroup_layers;
  if (lines == 0 || kernel.workgroup_size % lines != 0 || kernel.workgroup_items % lines != 0) {
    return concat(kernel.workgroup_rows, " rows in ", kernel.workgroup_layers,
                  " layers do not divide its workgroup's threads and items");
  }
  if (kernel.workgroup_items == 0 || kernel.workgroup_items > 1ULL << 48) {
    return concat("a workgroup covers 1 to 2^48 items, not ", kernel.workgroup_items);
  }
  return std::nullopt;
}

}  // namespace treadle::ir
