#include "codegen/cuda_hopper.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/matrix_forms.hpp"

namespace treadle::codegen {
namespace {

/// "%first, %first + 1, ..."
std::string slots(std::size_t first, std::size_t count) {
  return join(make_list(count, [&](std::size_t k) { return concat("%", first + k); }));
}

std::string bound(std::string_view constraint, std::string_view value) {
  return concat("\"", constraint, "\"(", value, ")");
}

/// What follows an instruction's factors and its flag for keeping the sums: their signs, and whether to transpose them.
std::string modifiers_of(const ir::WarpgroupForm& form) {
  if (is_integer(form.factors)) return "";
  if (size_of(form.factors) != 2) return ", 1, 1";
  const auto flag = [](bool along_depth) { return along_depth ? ", 0" : ", 1"; };
  return concat(", 1, 1", form.a_in_registers ? "" : flag(form.a_along_depth), flag(form.b_along_depth));
}

}  // namespace

std::string_view ptx_factor_name(DType type) {
  if (type == DType::F32) return "tf32";
  if (type == DType::I8) return "s8";
  return name_of(type).substr(is_float8(type) ? 2 : 0);
}

// One statement holds all from the fence to the wait, so that the compiler cannot touch a register in between.
std::string warpgroup_product_text(const ir::Node& node, const std::string& result,
                                   std::span<const std::string> operands) {
  const auto form = std::bit_cast<ir::WarpgroupForm>(node.immediate);
  const std::size_t factors = operands.size() - (form.starts_at_zero ? 0 : node.lanes);
  const std::size_t each = form.a_in_registers ? 5 : 2;
  const std::string_view factor = ptx_factor_name(form.factors);
  const std::string instruction =
      concat("wgmma.mma_async.sync.aligned.m64n", 2 * node.lanes, "k", 32 / size_of(form.factors),
             is_float(node.type) ? ".f32." : ".s32.", factor, ".", factor, " {", slots(0, node.lanes), "}, ");

  std::string text = concat(name_of(node.type), " ", result, "[", node.lanes, "]");
  if (!form.starts_at_zero)
    text += concat(" = {", join(make_list(node.lanes, [&](std::size_t k) { return operands[factors + k]; })), "}");
  text += ";\nasm volatile(\"wgmma.fence.sync.aligned;\"\n";
  for (std::size_t k = 0; k < factors; k += each) {
    const std::size_t first = node.lanes + k;
    text +=
        concat("  \"", instruction, form.a_in_registers ? concat("{", slots(first, 4), "}") : slots(first, 1), ", ",
               slots(first + each - 1, 1), k == 0 && form.starts_at_zero ? ", 0" : ", 1", modifiers_of(form), ";\"\n");
  }
  const std::string output = concat(form.starts_at_zero ? "=&" : "+", is_float(node.type) ? "f" : "r");
  const auto input = [&](std::size_t k) { return bound(form.a_in_registers && k % each < 4 ? "r" : "l", operands[k]); };
  return concat(text, "  \"wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\"\n  : ",
                join(make_list(node.lanes, [&](unsigned k) { return bound(output, concat(result, "[", k, "]")); })),
                "\n  : ", join(make_list(factors, input)), " : \"memory\");");
}

std::string tensor_copy_text(std::span<const std::string> operands, bool is_for_pair) {
  const std::size_t axes = operands.size() - 3;
  return concat("asm volatile(\"cp.async.bulk.tensor.", axes, "d.shared::cluster.global.mbarrier::complete_tx::bytes",
                is_for_pair ? ".multicast::cluster" : "", " [%0], [%1, {", slots(3, axes), "}], [%2]",
                is_for_pair ? ", 3" : "", ";\" :: ",
                join(make_list(operands.size(), [&](std::size_t k) { return bound(k == 1 ? "l" : "r", operands[k]); })),
                " : \"memory\")");
}

}  // namespace treadle::codegen
