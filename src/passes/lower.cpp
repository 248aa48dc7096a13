#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "passes/passes.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

void tidy(ir::Function& function) {
  function = passes::simplify(function);
  passes::merge_common_subexpressions(function);
  passes::remove_dead_code(function);
}

template <class... Pieces>
void require_support(bool supported, const ir::Function& function, const Pieces&... need) {
  if (!supported) throw UnsupportedError(concat("kernel ", function.name, " needs ", need...));
}

void require_capabilities(const ir::Function& function, const Target& target) {
  require_support(function.workgroup_size <= target.max_workgroup_size, function, function.workgroup_size,
                  " threads a workgroup, and the device allows ", target.max_workgroup_size);
  for (const ir::Node& node : function.nodes) {
    require_support(target.has_f64 || node.type != DType::F64, function, "f64 (at ", node.where,
                    "), which the device lacks");
    require_support(target.has_atomics64 || !ir::is_atomic(node.op) || size_of(node.type) < 8, function,
                    "64-bit atomics (at ", node.where, "), which the device lacks");
  }
}

void require_memory(const ir::Function& function, const Target& target) {
  const std::uint64_t shared = bytes_in(function, ir::Space::Shared);
  require_support(shared <= target.shared_bytes, function, byte_size(shared),
                  " of workgroup memory, and the device has ", byte_size(target.shared_bytes));
  // On the CPU these are on a thread's stack, and hold the whole workgroup's.
  constexpr std::uint64_t most_local = 4 << 20;
  const std::uint64_t local =
      bytes_in(function, ir::Space::Local) * (target.dialect == Dialect::C ? 1 : function.workgroup_size);
  require_support(local <= most_local, function, byte_size(local), " of Local arrays a workgroup, and the limit is ",
                  byte_size(most_local));
}

void require_bindings(const ir::Function& function, const Target& target) {
  const auto bindings = std::ranges::count(function.memories, ir::Space::Buffer, &ir::Memory::space);
  require_support(std::cmp_less_equal(bindings, target.max_bindings), function, bindings,
                  " bindings, and the device allows ", target.max_bindings, " of ", byte_size(target.segment_bytes),
                  " each; use fewer buffers, or smaller ones where access is random");
}

// The interpreter checks every access, including those whose own test was removed or never asked for.
void pass_buffer_sizes(ir::Function& function) {
  for (const ir::Memory& memory : function.memories) {
    if (memory.space != ir::Space::Buffer) continue;
    function.parameters.push_back({.type = DType::U64, .origin = ir::Origin::BufferSize, .argument = memory.argument});
  }
}

ir::Function lower_for_compiler(ir::Function function, const Target& target, const Variant& variant) {
  function = passes::guard_accesses(function);
  function = passes::lower_subgroups(function, target);
  if (target.loop_turns != 0) function = passes::detect_cut_loops(function, target);
  function = passes::lower_failures(function, variant);
  if (target.dialect == Dialect::C) function = passes::serialize_threads(function);
  if (target.is_wgsl()) function = passes::bind_words(function, target, variant);
  function = passes::pack_parameters(function, target);
  function = passes::widen_narrow_types(function, target);
  function = passes::lower_float_tables(function);
  tidy(function);
  if (target.dialect == Dialect::C) {
    function = passes::split_full_workgroups(function);
    tidy(function);
    function = passes::split_rare_branches(function);
  }
  function = passes::define_results(function, target);
  if (!target.has_i64) function = passes::lower_int64(function);
  return function;
}

}  // namespace

ir::Function lower(const ir::Function& kernel, const Target& target, const Variant& variant) {
  ir::Function function = passes::lower_grid(passes::lower_returns(kernel), target, variant);
  function = passes::lower_approximations(std::move(function), target);
  function = passes::specialize(passes::lower_matches(function, target), target, variant);
  tidy(function);
  while (passes::unroll_loops(function)) tidy(function);
  require_capabilities(function, target);
  function = passes::shape_accesses(function, target, variant);
  tidy(function);
  passes::remove_bounds_checks(function);
  if (target.dialect == Dialect::Ir) {
    function = passes::lower_failures(function, variant);
  } else {
    function = lower_for_compiler(std::move(function), target, variant);
  }
  tidy(function);
  require_memory(function, target);
  require_bindings(function, target);
  if (target.dialect == Dialect::Ir) pass_buffer_sizes(function);
  ir::verify(function);
  return function;
}

}  // namespace treadle
