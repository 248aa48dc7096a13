#include "array/schedule/fusion.hpp"

#include <algorithm>
#include <unordered_set>

#include "array/schedule/axes.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

constexpr std::size_t most_scalars = 400;
/// Work of up to this weight costs about what a load does, so it is repeated for each item of a broadcast.
constexpr unsigned most_repeated_weight = 24;
constexpr const char* computed_before = "it is still in use, and was computed before";

/// Which of a node's items the program needs: the one at an instruction's value, which is below `span`, plus `offset`.
struct Access {
  std::uint32_t base = 0;
  std::int64_t offset = 0;
  std::int64_t span = 0;
  bool repeats = false;  ///< Each item is needed at several of the program's positions.
  bool masked = false;   ///< The positions are those of the program's masks.
};

class Fuser {
 public:
  Fuser(const FusionRequest& request, const Readiness& ready, Slots& slots)
      : request_(request), ready_(ready), slots_(slots) {}

  Fusion run() {
    program_.space = request_.space;
    program_.instructions.reserve(request_.roots[0]->growth.depth < 2 ? 6 : 24);
    program_.computed.reserve(16);
    add({.op = Op::Origin});
    if (request_.may_filter && request_.fuses)
      selections_ = fusable_selections(request_.roots, request_.stores_roots, ready_);
    // A selection is a step of its own even where nothing else fuses.
    if (request_.stores_roots && !request_.fuses && request_.roots[0]->kind == Kind::Selected)
      selections_ = request_.roots;
    if (!selections_.empty()) program_.space = space_of(*selections_[0]->operands[1], slots_);
    if (program_.space.count && !ready_(slots_[program_.space.count])) count_is_missing_ = true;
    const Access own = {.span = program_.space.extent, .masked = true};
    if (own.span == 0) selections_.clear();
    for (const Node* selected : selections_) add({.op = Op::Keep, .inputs = {item(*selected->operands[1], own)}});
    for (Node* root : request_.roots) {
      program_.results.push_back(own.span == 0 ? add({.op = Op::Nothing, .type = root->type}) : item(*root, own));
    }
    // Don't schedule the count separately if a dependency or the fused producer computes it.
    if (count_is_missing_ && fusion_.needs.empty() && fusion_.stage == nullptr)
      need(slots_[program_.space.count], "a later step runs over that many items");
    axes_.finish();
    return std::move(fusion_);
  }

 private:
  struct Visit {
    std::uint32_t base;
    std::int64_t offset;
    bool masked;
    std::uint32_t instruction;
    std::uint32_t earlier;  ///< The node's visit before this, counting from 1.
  };

  std::uint32_t add(Instruction&& instruction) {
    while (behind_.size() < program_.instructions.size()) behind_.push_back(0);
    double behind = instruction.op == Op::Apply ? instruction.formula->function.size() : 0;
    if (instruction.op == Op::Load) behind = 8;
    for (const std::uint32_t input : instruction.inputs) behind += behind_[input];
    behind_.push_back(behind + 1);
    return program_.add(std::move(instruction));
  }

  std::uint32_t add_with(Instruction instruction, std::initializer_list<Scalar> scalars) {
    instruction.first_scalar = static_cast<std::uint32_t>(program_.scalars.size());
    program_.scalars.reserve(16);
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
    return add_with({.op = Op::Shift, .inputs = {access.base}}, {Scalar(DType::UIndex, access.offset)});
  }

  bool is_overwritten(const Node& node) const {
    return request_.update != nullptr && &node == request_.update->operands[0].get();
  }

  /// `view` is the one through which it is read, if any.
  std::uint32_t item(Node& node, Access access, const Node* view = nullptr) {
    if (fusion_.overflow != nullptr) return 0;
    if (is_overwritten(node) && view == nullptr) fusion_.overlaps = true;
    const bool one_position = program_.space.extent == 1 && !program_.space.count && selections_.empty();
    if (node.kind == Kind::Constant || (node.is_single() && !(one_position && is_own(access)))) {
      access = node.kind == Kind::Constant ? Access() : one_item(0);
    }
    access.masked = access.masked && node.count && !selections_.empty();
    for (std::uint32_t visit = node.scratch.get(walk_); visit != 0; visit = visits_[visit - 1].earlier) {
      const auto& [base, offset, masked, instruction, earlier] = visits_[visit - 1];
      if (base == access.base && offset == access.offset && masked == access.masked) return instruction;
    }
    const bool pending = !ready_(node) && node.kind != Kind::Constant;
    const char* reason = pending ? reason_to_store(node, access, node.scratch.get(walk_) != 0) : nullptr;
    const std::uint32_t result = reason != nullptr ? need(node, reason) : compute(node, access);
    visits_.push_back({access.base, access.offset, access.masked, result, node.scratch.get(walk_)});
    node.scratch.in(walk_) = static_cast<std::uint32_t>(visits_.size());
    if (pending) note_computed(node, access, result);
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
      return growth.follows_stage || growth.weight > most_repeated_weight ? "each item is read many times" : nullptr;
    }
    // Storing all of it for the sake of a few items would cost more than it saves.
    if (node.extent() / 2 > program_.space.extent || growth.weight <= most_recomputed_weight) return nullptr;
    if (seen_elsewhere) return "it is costly, and is read in several orders";
    // Each write of a recurrence would otherwise compute all of it so far, in a kernel of its own.
    if (ready_.was_passed(node) || (request_.update != nullptr && node.was_computed)) return computed_before;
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
    return next->was_computed && next->growth.weight > most_recomputed_weight / 2;
  }

  void note_computed(Node& node, const Access& access, std::uint32_t instruction) {
    program_.computed.push_back(slots_.of(node));
    if (request_.budget.splits_loops && is_own(access))
      program_.own_items.emplace_back(program_.computed.back(), instruction);
    const auto follows = [&](const NodePtr& operand) { return followers_.contains(operand.get()); };
    if (fusion_.stage != nullptr && std::ranges::any_of(node.operands, follows)) {
      // Two reversals cancel, but an epilogue could not store what lies between them at its own position.
      if (!is_own(access)) need(*fused_output_, "a later step reads it in another order");
      followers_.insert(&node);
      fusion_.after_stage.emplace_back(&node, instruction);
    }
    if (is_over_budget() && heaviest_ != nullptr) fusion_.overflow = heaviest_;
    const bool can_be_stored = (node.kind == Kind::Map || node.kind == Kind::Gather) && !is_stored_root(node);
    if (can_be_stored && instruction != 0 && instruction < behind_.size() && behind_[instruction] > heaviest_weight_) {
      heaviest_ = &node;
      heaviest_weight_ = behind_[instruction];
    }
    // The node itself is the only remedy if it alone is too much.
    if (is_over_budget() && fusion_.overflow == nullptr) fusion_.overflow = heaviest_;
  }

  bool is_over_budget() const {
    return program_.weight > request_.budget.weight || fusion_.bindings > request_.budget.bindings ||
           program_.scalars.size() + axes_.pending_scalars() > most_scalars;
  }

  std::uint32_t compute(Node& node, const Access& access) {
    if (ready_(node)) return load(node, access);
    switch (node.kind) {
      case Kind::Constant: {
        const HostNumber number = node.number();
        const Instruction constant = {.op = Op::Constant, .type = node.type, .slot = slots_.of(node)};
        return node.type.is_complex ? add_with(constant, {number.real, number.imag})
                                    : add_with(constant, {number.real});
      }
      case Kind::Positions: return position(access);
      case Kind::Map: {
        Instruction::Inputs inputs;
        for (const NodePtr& operand : node.operands) inputs.push_back(item(*operand, access));
        return add({.op = Op::Apply, .type = node.type, .inputs = std::move(inputs), .formula = node.formula()});
      }
      case Kind::View: return view(node, access);
      case Kind::Update:
        return is_own(access) && is_stored_root(node) ? rewrite(node, access)
                                                      : need(node, "a later step reads it from memory");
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

  std::uint32_t view(const Node& node, const Access& access) {
    if (is_overwritten(*node.operands[0])) {
      const ArrayLayout& written = request_.update->layout();
      const bool is_same_item = node.layout() == written && (is_own(access) || node.is_single());
      fusion_.overlaps |= !is_same_item && !node.layout().is_disjoint_from(written);
    }
    return item(*node.operands[0], through(node, access), &node);
  }

  /// An Update as an elementwise choice between the new values and the old, over all of the array.
  std::uint32_t rewrite(const Node& update, const Access& own) {
    const ProgramAxes::Located located = axes_.locate(update.layout(), update.size);
    const std::uint32_t fresh = item(*update.operands[1], {located.position, 0, update.layout().size()});
    const std::uint32_t old = item(*update.operands[0], own);
    return add({.op = Op::Choose, .type = update.type, .inputs = {located.coordinates, fresh, old}});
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
                .slot = slots_.of(node),
                .offset = access.offset,
                .items = items,
                .repetition = access.repeats ? axes_.repetition_of(access.base) : Instruction::Repetition()});
  }

  Access through(const Node& view, Access access) {
    const ArrayLayout& layout = view.layout();
    access.masked = false;
    if (layout.is_contiguous()) {
      access.offset += layout.offset;
      return access;
    }
    if (layout.is_one_item() || (zero_ != 0 && access.base == zero_)) {
      std::int64_t place = layout.offset;
      for (std::size_t axis = layout.shape.size(); axis-- > 0; access.offset /= layout.shape[axis]) {
        place += access.offset % layout.shape[axis] * layout.strides[axis];
      }
      return one_item(place);
    }
    std::int64_t first = 0;
    std::int64_t span = 1;
    std::int64_t distinct = 1;
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      const std::int64_t reach = (layout.shape[axis] - 1) * layout.strides[axis];
      first -= std::min<std::int64_t>(reach, 0);
      span += std::abs(reach);
      distinct *= reach == 0 ? 1 : layout.shape[axis];
    }
    const bool repeats = access.repeats || view.size >= 2 * std::min(span, distinct);
    if (const auto direct = axes_.compose(access.base, access.offset, layout)) {
      return {direct->position, direct->offset, direct->span, repeats};
    }
    return {axes_.map(position(access), {layout.shape, layout.strides, first}), layout.offset - first, span, repeats};
  }

  std::uint32_t gather(const Node& node, const Access& access) {
    Node& items = *node.operands[0];
    const std::uint32_t wanted = item(*node.operands[1], access);
    if (items.extent() == 0) return add({.op = Op::Nothing, .type = node.type});
    const std::uint32_t clamped =
        add_with({.op = Op::Clamp, .inputs = {wanted}}, {Scalar(DType::UIndex, items.extent() - 1)});
    return item(items, {clamped, 0, items.extent(), access.repeats || node.size >= 2 * items.size});
  }

  std::uint32_t result_of_stage(Node& output, const Access& access) {
    Node& stage = *output.operands[0];
    const IterationSpace space = space_of(output, slots_);
    const bool follows = request_.may_fuse_epilogue && request_.fuses && selections_.empty() && is_own(access) &&
                         stage.operation().access.writes_to_sink && space.extent == program_.space.extent &&
                         space.count == program_.space.count && (fusion_.stage == nullptr || fusion_.stage == &stage);
    if (!follows) return need(output, "a later step reads it from memory");
    fusion_.stage = &stage;
    fused_output_ = &output;
    followers_.insert(&stage);
    return add({.op = Op::Result, .type = output.type, .offset = first_part(output)});
  }

  const FusionRequest& request_;
  const Readiness& ready_;
  Slots& slots_;
  Fusion fusion_;
  FusedProgram& program_ = fusion_.program;
  std::vector<Node*> selections_;
  bool count_is_missing_ = false;
  const std::uint64_t walk_ = Mark::new_walk();
  SmallList<Visit, 64> visits_;  ///< A node's mark names its last.
  ProgramAxes axes_{program_, request_.budget.splits_loops};
  std::uint32_t zero_ = 0;
  SmallList<double, 64> behind_;  ///< About how much work each instruction stands for.
  std::unordered_set<const Node*> followers_;
  Node* fused_output_ = nullptr;  ///< One of those of `fusion_.stage`.
  Node* heaviest_ = nullptr;
  double heaviest_weight_ = 0;
};

}  // namespace

Fusion fuse(const FusionRequest& request, const Readiness& ready, Slots& slots) {
  return Fuser(request, ready, slots).run();
}

IterationSpace space_of(const Node& node, Slots& slots) {
  return {node.extent(), node.is_counted() ? slots.of(node.count) : Slot()};
}

std::int64_t first_part(const Node& output) {
  const std::vector<Stage::Output>& outputs = output.operands[0]->operation().outputs;
  std::int64_t part = 0;
  for (std::size_t k = 0; k < output.output(); ++k) part += outputs[k].type.parts();
  return part;
}

}  // namespace treadle::lazy
