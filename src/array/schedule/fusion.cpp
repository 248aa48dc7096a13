#include "array/schedule/fusion.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/arena.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

constexpr std::size_t most_scalars = 256;
constexpr const char* computed_before = "it is still in use, and was computed before";

/// Which of a node's items the program needs: the one at an instruction's value, which is below `span`, plus `offset`.
struct Access {
  std::uint32_t base = 0;
  std::int64_t offset = 0;
  std::int64_t span = 0;
  bool repeats = false;  ///< Each item is needed at several of the program's positions.
  bool masked = false;   ///< The positions are those of the program's masks.
};

bool is_large_transpose(const Layout& layout) {
  const std::size_t axes = layout.sides.size();
  return axes >= 2 && std::abs(layout.strides[axes - 2]) == 1 && layout.strides.back() != 0 &&
         std::min(layout.sides[axes - 2], layout.sides.back()) >= 256;
}

class Fuser {
 public:
  Fuser(const FusionRequest& request, const Readiness& ready) : request_(request), ready_(ready) {}

  Fusion run() {
    program_.space = request_.space;
    program_.instructions.reserve(12);
    program_.computed.reserve(8);
    add({.op = Op::Origin});
    if (request_.may_filter && request_.fuses)
      selections_ = fusable_selections(request_.roots, request_.stores_roots, ready_);
    // A selection is a step of its own even where nothing else fuses.
    if (request_.stores_roots && !request_.fuses && request_.roots[0]->kind == Kind::Selected)
      selections_ = request_.roots;
    if (!selections_.empty()) program_.space = space_of(*selections_[0]->operands[1]);
    if (program_.space.count != nullptr && !ready_(*program_.space.count)) count_is_missing_ = true;
    const Access own = {.span = program_.space.extent, .masked = true};
    if (own.span == 0) selections_.clear();
    for (const Node* selected : selections_) add({.op = Op::Keep, .inputs = {item(*selected->operands[1], own)}});
    for (Node* root : request_.roots) {
      program_.results.push_back(own.span == 0 ? add({.op = Op::Nothing, .type = root->type}) : item(*root, own));
    }
    // What is needed may bring the count with it, as may the stage that this follows.
    if (count_is_missing_ && fusion_.needs.empty() && fusion_.stage == nullptr)
      need(*program_.space.count, "a later step runs over that many items");
    return std::move(fusion_);
  }

 private:
  struct Visit {
    std::uint32_t base;
    std::int64_t offset;
    bool masked;
    std::uint32_t instruction;
  };

  struct KnownLayout {
    std::uint32_t input;
    Layout layout;
    std::uint32_t instruction;
  };

  std::uint32_t add(Instruction instruction) {
    double behind = instruction.op == Op::Apply ? instruction.node->formula->function.size() : 0;
    if (instruction.op == Op::Load) behind = 8;
    for (const std::uint32_t input : instruction.inputs) behind += behind_[input];
    behind_.push_back(behind + 1);
    return program_.add(std::move(instruction));
  }

  std::uint32_t add_with(Instruction instruction, std::initializer_list<Scalar> scalars) {
    instruction.first_scalar = static_cast<std::uint32_t>(program_.scalars.size());
    for (const Scalar scalar : scalars) program_.scalars.emplace_back(scalar);
    return add(std::move(instruction));
  }

  std::uint32_t need(Node& node, std::string_view reason) {
    fusion_.needs.push_back({&node, reason});
    return 0;
  }

  Access one_item(std::int64_t position) {
    if (zero_ == 0) zero_ = add({.op = Op::Zero});
    return {zero_, position, 1, true};
  }

  static bool is_own(const Access& access) { return access.base == 0 && access.offset == 0; }

  std::uint32_t position(const Access& access) {
    if (access.offset == 0) return access.base;
    return add_with({.op = Op::Shift, .inputs = {access.base}}, {Scalar(DType::Index, access.offset)});
  }

  std::uint32_t item(Node& node, Access access) {
    if (fusion_.overflow != nullptr) return 0;
    const bool one_position = program_.space.extent == 1 && program_.space.count == nullptr && selections_.empty();
    if (node.kind == Kind::Constant || (node.is_single() && !(one_position && is_own(access)))) {
      access = node.kind == Kind::Constant ? Access() : one_item(0);
    }
    access.masked = access.masked && node.count && !selections_.empty();
    const auto [first, last] = visits_.equal_range(&node);
    for (auto visit = first; visit != last; ++visit) {
      const auto& [base, offset, masked, instruction] = visit->second;
      if (base == access.base && offset == access.offset && masked == access.masked) return instruction;
    }
    const bool pending = !ready_(node) && node.kind != Kind::Constant;
    const char* reason = pending ? reason_to_store(node, access, first != last) : nullptr;
    const std::uint32_t result = reason != nullptr ? need(node, reason) : compute(node, access);
    visits_.emplace(&node, Visit{access.base, access.offset, access.masked, result});
    if (pending) note_computed(node, result);
    return result;
  }

  bool is_stored_root(const Node& node) const {
    return request_.stores_roots && std::ranges::count(request_.roots, &node) != 0;
  }

  const char* reason_to_store(const Node& node, const Access& access, bool seen_elsewhere) const {
    if ((node.kind != Kind::Map && node.kind != Kind::Gather) || (is_own(access) && is_stored_root(node)))
      return nullptr;
    if (!request_.fuses) return "fusion is off";
    const Growth& growth = node.growth;
    if (access.repeats && node.extent() <= program_.space.extent / 2) {
      return growth.follows_stage || growth.weight > 24 ? "each item is read many times" : nullptr;
    }
    // Storing all of it for the sake of a few items would cost more than it saves.
    if (node.extent() / 2 > program_.space.extent || growth.weight <= 64) return nullptr;
    if (seen_elsewhere) return "it is costly, and is read in several orders";
    return node.handles > 0 && is_computed_again(node) ? computed_before : nullptr;
  }

  /// A loop that looks at its state every few steps would otherwise redo all of them each time.
  static bool is_computed_again(const Node& node) {
    const Node* next = &node;
    while (!next->was_computed && next->kind == Kind::Map) {
      next = std::ranges::max_element(next->operands, {}, [](const NodePtr& operand) {
               return operand->growth.weight;
             })->get();
    }
    return next->was_computed && next->growth.weight > 32;
  }

  void note_computed(Node& node, std::uint32_t instruction) {
    program_.computed.push_back(&node);
    const auto follows = [&](const NodePtr& operand) { return followers_.contains(operand.get()); };
    if (fusion_.stage != nullptr && std::ranges::any_of(node.operands, follows)) {
      followers_.insert(&node);
      fusion_.after_stage.emplace_back(&node, instruction);
    }
    if (is_over_budget() && heaviest_ != nullptr) fusion_.overflow = heaviest_;
    const bool can_be_stored = (node.kind == Kind::Map || node.kind == Kind::Gather) && !is_stored_root(node);
    if (can_be_stored && instruction != 0 && behind_[instruction] > heaviest_weight_) {
      heaviest_ = &node;
      heaviest_weight_ = behind_[instruction];
    }
    // The node itself is the only remedy if it alone is too much.
    if (is_over_budget() && fusion_.overflow == nullptr) fusion_.overflow = heaviest_;
  }

  bool is_over_budget() const {
    return program_.weight > request_.budget.weight || fusion_.bindings > request_.budget.bindings ||
           program_.scalars.size() > most_scalars;
  }

  std::uint32_t compute(Node& node, const Access& access) {
    if (ready_(node)) return load(node, access);
    switch (node.kind) {
      case Kind::Constant: {
        const HostNumber number = node.number.value_or(HostNumber());
        const Instruction constant = {.op = Op::Constant, .type = node.type};
        return node.type.is_complex ? add_with(constant, {number.real, number.imag})
                                    : add_with(constant, {number.real});
      }
      case Kind::Positions: return position(access);
      case Kind::Map: {
        auto inputs = map_list(node.operands, [&](const NodePtr& operand) { return item(*operand, access); });
        return add({.op = Op::Apply, .type = node.type, .inputs = std::move(inputs), .node = &node});
      }
      case Kind::View: return item(*node.operands[0], through(node, access));
      case Kind::Gather: return gather(node, access);
      case Kind::Selected: {
        const auto selects = [&](const Node* selected) { return selected->count == node.count; };
        return access.masked && std::ranges::any_of(selections_, selects)
                   ? item(*node.operands[0], access)
                   : need(node, node.was_computed ? computed_before : "its items are read by their new positions");
      }
      default: return result_of_stage(node, access);
    }
  }

  std::uint32_t load(Node& node, const Access& access) {
    const std::int64_t items = std::min(access.span, node.extent() - access.offset);
    const std::uint64_t segment = request_.budget.segment_bytes;
    const bool streams = access.base == 0 && node.type != complex128;
    const auto bytes = static_cast<std::uint64_t>(items) * node.type.bytes();
    const bool straddles = access.offset != 0 && node.bytes() > segment;
    fusion_.bindings += (streams ? 1 : static_cast<unsigned>((bytes - 1) / segment + 1)) + (straddles ? 1 : 0);
    return add({.op = Op::Load,
                .type = node.type,
                .inputs = {access.base},
                .node = &node,
                .offset = access.offset,
                .items = items});
  }

  Access through(const Node& view, Access access) {
    const Layout& layout = view.layout;
    access.masked = false;
    if (layout.is_contiguous()) {
      access.offset += layout.offset;
      return access;
    }
    if (layout.is_one_item() || (zero_ != 0 && access.base == zero_)) {
      std::int64_t place = layout.offset;
      for (std::size_t axis = layout.sides.size(); axis-- > 0; access.offset /= layout.sides[axis]) {
        place += access.offset % layout.sides[axis] * layout.strides[axis];
      }
      return one_item(place);
    }
    Layout relative = {layout.sides, layout.strides, 0};
    std::int64_t span = 1;
    std::int64_t distinct = 1;
    for (std::size_t axis = 0; axis < layout.sides.size(); ++axis) {
      const std::int64_t reach = (layout.sides[axis] - 1) * layout.strides[axis];
      relative.offset -= std::min<std::int64_t>(reach, 0);
      span += std::abs(reach);
      distinct *= reach == 0 ? 1 : layout.sides[axis];
    }
    return {strided(position(access), relative, span), layout.offset - relative.offset, span,
            access.repeats || view.size >= 2 * std::min(span, distinct)};
  }

  std::uint32_t strided(std::uint32_t input, const Layout& layout, std::int64_t span) {
    for (const KnownLayout& known : layouts_) {
      if (known.input == input && known.layout == layout) return known.instruction;
    }
    Layout steps = layout;
    std::uint32_t position = input;
    // The four items that a thread takes together then share the arithmetic and the load.
    if (input == 0 && layout.strides.back() == 0 && layout.sides.back() % 4 == 0) {
      position = add({.op = Op::Quarter, .inputs = {input}});
      steps.sides.back() /= 4;
    }
    if (input == 0 && is_large_transpose(layout)) program_.transposed_row = layout.sides.back();
    behind_.push_back(behind_[input]);
    return layouts_.emplace_back(KnownLayout{input, layout, add_strided(program_, position, steps, span)}).instruction;
  }

  std::uint32_t gather(const Node& node, const Access& access) {
    Node& items = *node.operands[0];
    const std::uint32_t wanted = item(*node.operands[1], access);
    if (items.extent() == 0) return add({.op = Op::Nothing, .type = node.type});
    const std::uint32_t clamped =
        add_with({.op = Op::Clamp, .inputs = {wanted}}, {Scalar(DType::Index, items.extent() - 1)});
    return item(items, {clamped, 0, items.extent(), access.repeats || node.size >= 2 * items.size});
  }

  std::uint32_t result_of_stage(Node& output, const Access& access) {
    Node& stage = *output.operands[0];
    const IterationSpace space = space_of(output);
    const bool follows = request_.may_fuse_epilogue && request_.fuses && selections_.empty() && is_own(access) &&
                         stage.pending->stage.writes_to_sink && space.extent == program_.space.extent &&
                         space.count == program_.space.count && (fusion_.stage == nullptr || fusion_.stage == &stage);
    if (!follows) return need(output, "a later step reads it from memory");
    fusion_.stage = &stage;
    followers_.insert(&stage);
    return add({.op = Op::Result, .type = output.type, .offset = first_part(output)});
  }

  const FusionRequest& request_;
  const Readiness& ready_;
  Fusion fusion_;
  FusedProgram& program_ = fusion_.program;
  std::vector<Node*> selections_;
  bool count_is_missing_ = false;
  Arena arena_;
  std::pmr::unordered_multimap<const Node*, Visit> visits_{arena_.get()};
  std::vector<KnownLayout> layouts_;
  std::uint32_t zero_ = 0;
  std::pmr::vector<double> behind_{arena_.get()};  ///< About how much work each instruction stands for.
  std::pmr::unordered_set<const Node*> followers_{arena_.get()};
  Node* heaviest_ = nullptr;
  double heaviest_weight_ = 0;
};

}  // namespace

Fusion fuse(const FusionRequest& request, const Readiness& ready) { return Fuser(request, ready).run(); }

IterationSpace space_of(const Node& node) { return {node.extent(), node.is_counted() ? node.count.get() : nullptr}; }

std::int64_t first_part(const Node& output) {
  const std::vector<Stage::Output>& outputs = output.operands[0]->pending->stage.outputs;
  std::int64_t part = 0;
  for (std::size_t k = 0; k < output.output; ++k) part += outputs[k].type.parts();
  return part;
}

}  // namespace treadle::lazy
