#include "codegen/spirv/emit.hpp"

#include <algorithm>
#include <utility>

#include "base/lists.hpp"
#include "codegen/printer.hpp"
#include "codegen/spirv/arithmetic.hpp"
#include "codegen/spirv/matrices.hpp"
#include "codegen/spirv/memories.hpp"
#include "treadle/base/error.hpp"

namespace treadle::spirv {
namespace {

/// A block that others may branch to. SPIR-V wants it even if none does.
struct Label {
  Id id = 0;
  bool is_reached = false;
};

class Emitter {
 public:
  Emitter(const ir::Function& function, const Options& options)
      : function_(function), options_(options), ids_(function.nodes.size()) {}

  Words run() {
    module_.add_mode(ExecutionMode::LocalSize, {function_.workgroup_size, 1, 1});
    add_float_modes();
    if (uses_subgroups_) module_.require(Capability::GroupNonUniform);
    if (uses_subgroups_ && options_.reconverges) {
      module_.require("SPV_KHR_subgroup_uniform_control_flow");
      module_.add_mode(ExecutionMode::SubgroupUniformControlFlowKHR);
    }
    if (!options_.legend.empty()) module_.text(options_.legend);
    emit_block(function_.body);
    if (is_open_) module_.statement(Code::Return);
    return module_.finish(entry_point(function_));
  }

 private:
  struct Loop {
    Label next;
    Label exit;
  };

  void add_float_modes() {
    if (!function_.any_node([](const ir::Node& node) { return is_float(node.type); })) return;
    const auto add = [&](Widths widths, Capability capability, ExecutionMode mode) {
      for (const std::uint32_t width : {16, 32, 64}) {
        if ((widths & width) == 0) continue;
        module_.require(capability);
        module_.add_mode(mode, {width});
      }
    };
    add(options_.keeps_special_values, Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve);
    add(options_.rounds_to_nearest, Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE);
    add(options_.keeps_subnormals, Capability::DenormPreserve, ExecutionMode::DenormPreserve);
  }

  void emit_block(const ir::Block& block) {
    for (const ir::Id id : block) {
      if (!is_open_) return;
      if (options_.lines == SourceLines::Comment) note_line(function_[id].where);
      ids_[id] = emit_node(id, function_[id]);
    }
  }

  void note_line(const Where& where) {
    if (codegen::is_compilers_own(where)) return;
    const Words place = {module_.text(where.file_name()), where.line(), 0};
    if (std::exchange(last_line_, place) != place) module_.statement(Code::Line, place);
  }

  /// Gives its value, or 0.
  Id emit_node(ir::Id id, const ir::Node& node) {
    const Words operands = map_list(node.operands, [&](ir::Id operand) { return ids_[operand]; });
    if (is_cooperative(node.op)) return emit_cooperative(module_, memories_, function_, node, operands);
    switch (ir::info(node.op).kind) {
      case ir::OpKind::Leaf: return leaf(id, node);
      case ir::OpKind::Arithmetic: return emit_arithmetic(module_, node, function_[node.operands[0]].type, operands);
      case ir::OpKind::Variable: return variable(node, operands);
      case ir::OpKind::Access: return access(node, operands);
      case ir::OpKind::Collective: return collective(node, operands);
      default: control(id, node, operands); return 0;
    }
  }

  [[noreturn]] static void refuse(const ir::Node& node) {
    throw UnsupportedError(concat("SPIR-V has no ", ir::info(node.op).name, "; lower the kernel for that dialect"));
  }

  Id leaf(ir::Id id, const ir::Node& node) {
    switch (node.op) {
      case ir::Op::Constant: return module_.constant(*function_.constant(id));
      case ir::Op::Parameter: return memories_.parameter(node.immediate);
      case ir::Op::LocalIndex: return local_index();
      case ir::Op::DispatchIndex: return built_in(BuiltIn::WorkgroupId, 3);
      case ir::Op::DispatchSize: return built_in(BuiltIn::NumWorkgroups, 3);
      case ir::Op::SubgroupSize: return built_in(BuiltIn::SubgroupSize);
      case ir::Op::SubgroupLane: return built_in(BuiltIn::SubgroupLocalInvocationId);
      default: refuse(node);
    }
  }

  // The language has consecutive threads share a subgroup, and Vulkan does not say that its own numbers do.
  Id local_index() {
    if (!uses_subgroups_ || options_.fills_subgroups_in_order) return built_in(BuiltIn::LocalInvocationIndex);
    const Id type = module_.type(DType::U32);
    const Id first = module_.value(Code::IMul, type, {built_in(BuiltIn::SubgroupId), built_in(BuiltIn::SubgroupSize)});
    return module_.value(Code::IAdd, type, {first, built_in(BuiltIn::SubgroupLocalInvocationId)});
  }

  /// Its first lane.
  Id built_in(BuiltIn which, unsigned lanes = 1) {
    const Id type = module_.type(DType::U32, lanes);
    Id& input = inputs_[which];
    if (input == 0) {
      input = module_.variable(StorageClass::Input, type);
      module_.decorate(input, Decoration::BuiltIn, {word(which)});
    }
    const Id loaded = module_.value(Code::Load, type, {input});
    return lanes == 1 ? loaded : module_.value(Code::CompositeExtract, module_.type(DType::U32), {loaded, 0});
  }

  Id access(const ir::Node& node, Words operands) {
    const bool loads = node.op == ir::Op::Load || node.op == ir::Op::AtomicLoad;
    if (loads && options_.hides_uniform_addresses && function_.memory_of(node).space == ir::Space::Buffer) {
      operands[0] = with_divergent_zero(operands[0], function_[node.operands[0]].type);
    }
    return memories_.access(node, operands);
  }

  // No dispatch has 2^31 workgroups, which the driver cannot know.
  Id with_divergent_zero(Id value, DType type) {
    const Id u32 = module_.type(DType::U32);
    const Id none =
        module_.value(Code::ShiftRightLogical, u32, {built_in(BuiltIn::NumWorkgroups, 3), module_.constant(31U)});
    Id zero = module_.value(Code::IMul, u32, {built_in(BuiltIn::LocalInvocationIndex), none});
    if (size_of(type) == 8) zero = module_.value(Code::UConvert, module_.type(type), {zero});
    return module_.value(Code::IAdd, module_.type(type), {value, zero});
  }

  Id variable(const ir::Node& node, const Words& operands) {
    if (node.op == ir::Op::Read) return module_.value(Code::Load, module_.type(node.type), operands);
    if (node.op == ir::Op::Variable) return new_variable(node.type, operands[0]);
    module_.statement(Code::Store, operands);
    return 0;
  }

  Id new_variable(DType type, Id first_value) {
    const Id variable = module_.variable(StorageClass::Function, module_.type(type));
    module_.statement(Code::Store, {variable, first_value});
    return variable;
  }

  Id collective(const ir::Node& node, const Words& operands) {
    if (node.op == ir::Op::Barrier) {
      memories_.barrier(static_cast<ir::Fence>(node.immediate));
      return 0;
    }
    const bool votes = node.op == ir::Op::Ballot;
    if (!votes && node.op != ir::Op::Shuffle) refuse(node);
    module_.require(votes ? Capability::GroupNonUniformBallot : Capability::GroupNonUniformShuffle);
    return module_.value(votes ? Code::GroupNonUniformBallot : Code::GroupNonUniformShuffle,
                         module_.type(node.type, node.lanes),
                         joined({module_.constant(word(Scope::Subgroup))}, operands));
  }

  void control(ir::Id id, const ir::Node& node, const Words& operands) {
    switch (node.op) {
      case ir::Op::If: return branch(node, operands[0]);
      case ir::Op::Loop:
      case ir::Op::For: return loop(id, node, operands);
      case ir::Op::Break: return jump(loop_->exit);
      case ir::Op::Continue: return jump(loop_->next);
      default: refuse(node);
    }
  }

  void branch(const ir::Node& node, Id condition) {
    const bool has_else = !node.blocks[1].empty();
    const Label taken = {module_.new_id(), true};
    Label merge = {module_.new_id(), !has_else};
    const Label otherwise = has_else ? Label{module_.new_id(), true} : merge;
    module_.statement(Code::SelectionMerge, {merge.id, 0});
    module_.statement(Code::BranchConditional, {condition, taken.id, otherwise.id});
    emit_arm(taken, node.blocks[0], merge);
    if (has_else) emit_arm(otherwise, node.blocks[1], merge);
    start(merge);
  }

  void loop(ir::Id id, const ir::Node& node, const Words& operands) {
    const bool counts = node.op == ir::Op::For;
    const Id type = counts ? module_.type(node.type) : 0;
    const Id counter = counts ? new_variable(node.type, operands[0]) : 0;
    Label header = {module_.new_id()};
    const Label body = {module_.new_id(), true};
    Loop own = {{module_.new_id()}, {module_.new_id(), counts}};
    jump(header);
    start(header);
    Id goes_on = 0;
    if (counts) {
      ids_[id] = module_.value(Code::Load, type, {counter});
      goes_on = module_.value(is_signed(node.type) ? Code::SLessThan : Code::ULessThan, module_.type(DType::Bool),
                              {ids_[id], operands[1]});
    }
    const bool stays_rolled = counts && static_cast<Unroll>(node.immediate) == Unroll::Never;
    module_.statement(Code::LoopMerge, {own.exit.id, own.next.id, stays_rolled ? dont_unroll : 0});
    if (counts) {
      module_.statement(Code::BranchConditional, {goes_on, body.id, own.exit.id});
    } else {
      module_.statement(Code::Branch, {body.id});
    }

    Loop* const outer = std::exchange(loop_, &own);
    emit_arm(body, node.blocks[0], own.next);
    loop_ = outer;

    // The continue target goes back to the header even if nothing reaches it.
    module_.statement(Code::Label, {own.next.id});
    if (counts && own.next.is_reached) {
      module_.statement(Code::Store, {counter, module_.value(Code::IAdd, type, {ids_[id], operands[2]})});
    }
    jump(header);
    start(own.exit);
  }

  void emit_arm(const Label& first, const ir::Block& block, Label& after) {
    start(first);
    emit_block(block);
    if (is_open_) jump(after);
  }

  void start(const Label& label) {
    module_.statement(Code::Label, {label.id});
    if (!label.is_reached) module_.statement(Code::Unreachable);
    is_open_ = label.is_reached;
    last_line_.clear();
  }

  void jump(Label& label) {
    module_.statement(Code::Branch, {label.id});
    label.is_reached = true;
    is_open_ = false;
  }

  const ir::Function& function_;
  const Options& options_;
  const bool uses_subgroups_ = uses_subgroups(function_);
  Module module_;
  Memories memories_{module_, function_, options_.push_bytes};
  std::vector<Id> ids_;  ///< Of each node's value.
  std::map<BuiltIn, Id> inputs_;
  Loop* loop_ = nullptr;  ///< The innermost.
  bool is_open_ = true;   ///< Whether the current block has yet to end.
  Words last_line_;
};

}  // namespace

bool uses_subgroups(const ir::Function& lowered) {
  return lowered.any_node([](const ir::Node& node) {
    return node.op == ir::Op::Shuffle || node.op == ir::Op::Ballot || node.op == ir::Op::SubgroupSize ||
           node.op == ir::Op::SubgroupLane || is_cooperative(node.op);
  });
}

std::vector<std::uint32_t> emit(const ir::Function& lowered, const Options& options) {
  return Emitter(lowered, options).run();
}

}  // namespace treadle::spirv
