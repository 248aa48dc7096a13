#include "ir/evaluate.hpp"
#include "ir/names.hpp"
#include "lang/rewriter.hpp"
#include "passes/optimization/memory_size.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class Specialization : public Rewriter {
 public:
  Specialization(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function),
        variant_(variant),
        has_opaque_words_(target.instructions.opaque_words),
        index_type_(variant.wide_index ? DType::U64 : DType::U32),
        subgroup_size_(target.subgroup_size != 0 && function.workgroup_size % target.subgroup_size != 0
                           ? 1
                           : target.subgroup_size) {}

 private:
  DType fixed(DType type) const { return type == DType::UIndex ? index_type_ : type; }

  void rewrite_function() override {
    for (ir::Parameter& parameter : trace().function.parameters) parameter.type = fixed(parameter.type);
    for (ir::Memory& memory : trace().function.memories) {
      memory.type = fixed(memory.type);
      memory.aliased = memory.space == ir::Space::Buffer && variant_.buffers.at(memory.argument).aliased;
      if (memory.space == ir::Space::Buffer) memory.name = ir::argument_name(source, true, memory.argument);
    }
    replay(source.body);
  }

  static Value<> constant(std::uint32_t number) { return Value<>(number); }
  Value<> thread() const { return source.workgroup_size == 1 ? constant(0) : local_index(); }

  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    if (node.op == Constant) return define(id, Value<>(ir::convert(*source.constant(id), fixed(node.type))));
    if (node.op == Size) return define(id, memory_size(node.immediate, index_type_));
    if (node.op == WorkgroupSize) return define(id, constant(source.workgroup_size));
    if (node.op == LocalIndex) return define(id, thread());
    if (node.op == SubgroupSize && subgroup_size_ != 0) return define(id, constant(subgroup_size_));
    if (node.op == SubgroupLane && subgroup_size_ != 0) return define(id, thread() % subgroup_size_);
    if (node.op == Shuffle && subgroup_size_ == 1) return define(id, operand(node, 0));
    // All that a shuffle from the thread's own lane does is to fix where the word is computed.
    if (node.op == Shuffle && node.type == DType::U32 && has_opaque_words_ &&
        source[node.operands[1]].op == SubgroupLane) {
      return copy(id, {.op = Opaque, .type = node.type, .where = node.where}, {operand(node, 0)});
    }
    if (node.op == Ballot && subgroup_size_ == 1) {
      return define(id, {cast(operand(node, 0), DType::U32), constant(0), constant(0), constant(0)});
    }
    ir::Node typed = bare(node);
    typed.type = fixed(node.type);
    copy(id, typed, operands(node));
  }

  const Variant& variant_;
  bool has_opaque_words_;
  DType index_type_;
  std::uint32_t subgroup_size_;
};

}  // namespace

ir::Function specialize(const ir::Function& function, const Target& target, const Variant& variant) {
  return Specialization(function, target, variant).run();
}

}  // namespace treadle::passes
