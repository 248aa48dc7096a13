// The instructions of SPV_KHR_cooperative_matrix.
#include "codegen/spirv/matrices.hpp"

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"

namespace treadle::spirv {
namespace {

using ir::CooperativeForm;

Id type_of(Module& module, const CooperativeForm& form) {
  return module.matrix_type(form.type, form.side, word(form.use));
}

Id matrix_from(Module& module, const CooperativeForm& form, const Words& operands) {
  Words items = operands.empty() ? Words{module.constant(Scalar(form.type, 0))} : Words();
  for (const Id operand : operands) {
    if (form.use == CooperativeForm::Use::Sums) {
      items.push_back(operand);
      continue;
    }
    const Id pair = module.value(Code::Bitcast, module.type(form.type, 2), {operand});
    for (const std::uint32_t k : {0U, 1U})
      items.push_back(module.value(Code::CompositeExtract, module.type(form.type), {pair, k}));
  }
  // One value fills it.
  Id matrix = module.value(Code::CompositeConstruct, type_of(module, form), {items[0]});
  for (std::uint32_t k = 1; k < items.size(); ++k)
    matrix = module.value(Code::CompositeInsert, type_of(module, form), {items[k], matrix, k});
  return matrix;
}

}  // namespace

bool is_cooperative(ir::Op op) {
  using enum ir::Op;
  return op == CooperativeLoad || op == CooperativeStore || (op >= CooperativeMatrix && op <= CooperativeItems);
}

Id emit_cooperative(Module& module, Memories& memories, const ir::Function& function, const ir::Node& node,
                    const Words& operands) {
  if (node.op == ir::Op::CooperativeItems) {
    const Id item = module.type(node.type);
    const Words items = make_list(
        node.lanes, [&](std::uint32_t k) { return module.value(Code::CompositeExtract, item, {operands[0], k}); });
    return module.value(Code::CompositeConstruct, module.array_type(item, node.lanes), items);
  }
  if (!ir::is_access(node.op)) {
    const CooperativeForm form = CooperativeForm::from_bits(node.immediate);
    if (node.op == ir::Op::CooperativeMatrix) return matrix_from(module, form, operands);
    return module.value(Code::CooperativeMatrixMulAddKHR, type_of(module, form), operands);
  }
  const CooperativeForm form = CooperativeForm::from_bits(function[node.operands[2]].immediate);
  const auto [pointer, stride] =
      memories.rows_at(node.immediate, operands[0], static_cast<std::uint32_t>(function[node.operands[1]].immediate));
  const Words layout = {module.constant(form.column_major ? 1U : 0U), stride, memory_operand::non_private_pointer};
  if (node.op == ir::Op::CooperativeLoad)
    return module.value(Code::CooperativeMatrixLoadKHR, type_of(module, form), joined({pointer}, layout));
  module.statement(Code::CooperativeMatrixStoreKHR, joined({pointer, operands[3]}, layout));
  return 0;
}

}  // namespace treadle::spirv
