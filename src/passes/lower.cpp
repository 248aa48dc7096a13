#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "passes/passes.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace passes {
namespace {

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
  // The interpreter keeps arrays apart, so that it can check them, and yet takes whatever fits a GPU.
  const std::uint64_t shared = target.dialect == Dialect::Ir
                                   ? bytes_in(passes::reuse_shared_memory(function), ir::Space::Shared)
                                   : bytes_in(function, ir::Space::Shared);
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

class Lowering {
 public:
  Lowering(const ir::Function& kernel, const Target& target, const Variant& variant, const PassObserver& observer)
      : target_(target), variant_(variant), observer_(observer) {
    after("tracing", kernel);
  }

  ir::Function run() {
    optimise();
    if (target_.dialect == Dialect::Ir) {
      apply("lower_reports", lower_reports, variant_);
    } else {
      lower_for_compiler();
    }
    tidy();
    if (target_.compiles_parameters_in) apply("hide_parameters", hide_parameters);
    if (variant_.optimize) apply("hoist_loop_invariants", hoist_loop_invariants);
    require_memory(function_, target_);
    require_bindings(function_, target_);
    if (target_.dialect == Dialect::Ir) pass_buffer_sizes(function_);
    ir::verify(function_);
    return std::move(function_);
  }

 private:
  void optimise() {
    apply("lower_returns", lower_returns);
    apply("lower_matrices", lower_matrices, target_);
    apply("lower_async_copies", lower_async_copies, target_, variant_);
    apply("lower_grid", lower_grid, target_, variant_);
    if (target_.dialect == Dialect::StandardWgsl)
      apply("broadcast_non_uniform_loads", broadcast_non_uniform_loads, variant_);
    apply("lower_approximations", lower_approximations, target_);
    apply("lower_matches", lower_matches, target_);
    apply("specialize", specialize, target_, variant_);
    tidy();
    while (variant_.optimize && unroll_loops(function_)) {
      show("unroll_loops");
      tidy();
    }
    require_capabilities(function_, target_);
    if (target_.dialect != Dialect::Ir) apply("hold_floats_as_bits", hold_floats_as_bits, target_);
    apply("shape_accesses", shape_accesses, target_, variant_);
    tidy();
    if (!variant_.optimize) return;
    remove_bounds_checks(function_);
    show("remove_bounds_checks");
  }

  void lower_for_compiler() {
    const bool on_cpu = target_.dialect == Dialect::C;
    apply("guard_accesses", guard_accesses);
    apply("reuse_shared_memory", reuse_shared_memory);
    apply("lower_subgroups", lower_subgroups, target_);
    if (target_.loop_turns != 0) apply("detect_cut_loops", detect_cut_loops, target_);
    apply("lower_reports", lower_reports, variant_);
    if (on_cpu) apply("serialize_threads", serialize_threads);
    if (target_.is_wgsl()) apply("bind_words", bind_words, target_, variant_);
    apply("pack_parameters", pack_parameters, target_);
    apply("widen_narrow_types", widen_narrow_types, target_);
    tidy();
    if (on_cpu && variant_.optimize) {
      apply("split_full_workgroups", split_full_workgroups);
      tidy();
      apply("split_rare_branches", split_rare_branches);
    }
    if (target_.is_wgsl()) apply("keep_floats_as_written", keep_floats_as_written, target_);
    apply("legalize_operations", legalize_operations, target_);
    if (!target_.has_i64) apply("lower_int64", lower_int64);
  }

  void tidy() {
    if (variant_.optimize) {
      apply("simplify", simplify);
      merge_common_subexpressions(function_);
      show("merge_common_subexpressions");
    } else if (target_.is_wgsl()) {
      apply("fold_constants", fold_constants);
    }
    // Even without optimisation, since what is unused must not count against the device's limits.
    remove_dead_code(function_);
    show("remove_dead_code");
  }

  template <class Pass, class... Facts>
  void apply(std::string_view name, const Pass& pass, const Facts&... facts) {
    after(name, pass(std::move(function_), facts...));
  }

  void after(std::string_view pass, ir::Function result) {
    function_ = std::move(result);
    show(pass);
  }

  void show(std::string_view pass) const {
    if (observer_) observer_(pass, function_);
  }

  const Target& target_;
  const Variant& variant_;
  const PassObserver& observer_;
  ir::Function function_;
};

}  // namespace
}  // namespace passes

ir::Function lower(const ir::Function& kernel, const Target& target, const Variant& variant,
                   const PassObserver& observer) {
  return passes::Lowering(kernel, target, variant, observer).run();
}

}  // namespace treadle
