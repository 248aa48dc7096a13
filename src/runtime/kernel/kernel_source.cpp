#include "treadle/runtime/kernel_source.hpp"

#include "base/text.hpp"
#include "ir/names.hpp"
#include "ir/text_fields.hpp"
#include "runtime/kernel/kernel_traced.hpp"

namespace treadle {
namespace {

Variant plain_variant(const Kernel::Traced& kernel, const Target& target) {
  Variant variant;
  // The last buffer is the report.
  for (std::size_t k = 0; k <= kernel.arguments.buffers.size(); ++k) {
    variant.buffers.push_back({.first_binding = static_cast<std::uint16_t>(k)});
    variant.bindings.push_back(static_cast<std::uint16_t>(k));
  }
  variant.wide_index = kernel.has_wide_constant || target.execution == Execution::Serial;
  return variant;
}

std::string meaning_of(const ir::Parameter& parameter, const Variant& variant) {
  const std::string buffer =
      parameter.argument == variant.report() ? "the report" : concat("the launch's buffer ", parameter.argument);
  switch (parameter.origin) {
    case ir::Origin::Argument: return concat("the bits of the launch's scalar ", parameter.argument);
    case ir::Origin::BufferSize: return "the number of items in " + buffer;
    case ir::Origin::BufferStart: return concat("the item of its binding at which ", buffer, " starts");
    case ir::Origin::Extent: return "the number of items that the launch covers";
    case ir::Origin::GridSide: return concat("the launch's side along axis ", parameter.argument);
    case ir::Origin::FirstWorkgroup: return "the number of the dispatch's first workgroup";
    case ir::Origin::EndWorkgroup: return "one past the number of its last workgroup";
    default: return "0";
  }
}

/// What a caller of the source must know.
std::string legend(const ir::Function& lowered, const Target& target, const Variant& variant) {
  const bool has_subgroups = target.subgroup_size > 1 && lowered.workgroup_size % target.subgroup_size == 0;
  std::string text = concat("// Kernel ", ir::quoted_text(lowered.name), ": workgroups of ", lowered.workgroup_size,
                            has_subgroups ? concat(", subgroups of ", target.subgroup_size) : "", ".\n");
  for (std::size_t k = 0; k < lowered.memories.size(); ++k) {
    const ir::Memory& memory = lowered.memories[k];
    if (memory.space != ir::Space::Buffer) continue;
    text += concat("//   ", ir::memory_name(lowered, k), ": ",
                   memory.argument == variant.report() ? "the report of failures and prints, which starts as zeros"
                                                       : concat("the launch's buffer ", memory.argument),
                   "\n");
  }
  for (std::size_t k = 0; k < lowered.parameters.size(); ++k) {
    const ir::Parameter& parameter = lowered.parameters[k];
    text += concat("//   ", ir::parameter_name(lowered, k), ": ", parameter.upper_half ? "the upper half of " : "",
                   meaning_of(parameter, variant), "\n");
  }
  return text;
}

}  // namespace

std::string source_of(const Kernel& kernel, const Target& target, const PassObserver& observer) {
  const Variant variant = plain_variant(kernel.traced(), target);
  const ir::Function lowered = lower(kernel.code(), target, variant, observer);
  return generate_source(lowered, target.dialect, SourceLines::Comment, legend(lowered, target, variant));
}

}  // namespace treadle
