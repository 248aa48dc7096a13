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
  const std::uint64_t shared = target.is_interpreted()
                                   ? bytes_in(passes::reuse_shared_memory(function), ir::Space::Shared)
                                   : bytes_in(function, ir::Space::Shared);
  require_support(shared <= target.shared_bytes, function, byte_size(shared),
                  " of workgroup memory, and the device has ", byte_size(target.shared_bytes));
  // On the CPU these are on a thread's stack, and hold the whole workgroup's.
  constexpr std::uint64_t most_local = 4 << 20;
  const std::uint64_t local =
      bytes_in(function, ir::Space::Local) * (target.execution == Execution::Serial ? 1 : function.workgroup_size);
  require_support(local <= most_local, function, byte_size(local), " of Local arrays a workgroup, and the limit is ",
                  byte_size(most_local));
}

void require_bindings(const ir::Function& function, const Target& target) {
  const auto bindings = std::ranges::count(function.memories, ir::Space::Buffer, &ir::Memory::space);
  require_support(std::cmp_less_equal(bindings, target.binding.max_bindings), function, bindings,
                  " bindings, and the device allows ", target.binding.max_bindings, " of ",
                  byte_size(target.binding.segment_bytes),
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
    if (target_.is_interpreted()) {
      apply("lower_reports", lower_reports, variant_);
    } else {
      lower_for_compiler();
    }
    tidy();
    if (target_.quirks.compiles_parameters_in) apply("hide_parameters", hide_parameters);
    if (variant_.optimize) apply("hoist_loop_invariants", hoist_loop_invariants);
    require_memory(function_, target_);
    require_bindings(function_, target_);
    if (target_.is_interpreted()) pass_buffer_sizes(function_);
    ir::verify(function_);
    return std::move(function_);
  }

 private:
  void optimise() {
    apply("lower_returns", lower_returns);
    apply("lower_tiles", lower_tiles, target_, variant_);
    apply("assign_tile_layouts", assign_tile_layouts, target_);
    apply("guard_count", guard_count);
    apply("narrow_indices", narrow_indices, variant_);
    apply("lower_matrices", lower_matrices, target_);
    apply("lower_async_copies", lower_async_copies, target_, variant_);
    apply("lower_grid", lower_grid, target_, variant_);
    if (target_.quirks.distrusts_writable_loads)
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
    if (!target_.is_interpreted()) apply("hold_floats_as_bits", hold_floats_as_bits, target_);
    apply("shape_accesses", shape_accesses, target_, variant_);
    tidy();
    if (!variant_.optimize) return;
    remove_bounds_checks(function_);
    show("remove_bounds_checks");
  }

  void lower_for_compiler() {
    apply("guard_accesses", guard_accesses);
    apply("reuse_shared_memory", reuse_shared_memory);
    if (target_.quirks.varies_subgroups) apply("check_subgroup_shape", check_subgroup_shape, target_);
    apply("lower_subgroups", lower_subgroups, target_);
    if (target_.quirks.loop_turns != 0) apply("detect_cut_loops", detect_cut_loops, target_);
    apply("lower_reports", lower_reports, variant_);
    if (target_.execution == Execution::Serial) apply("serialize_threads", serialize_threads);
    if (target_.binding.by_words) {
      apply("bind_words", bind_words, target_, variant_);
    } else {
      apply("bind_segments", bind_segments, target_, variant_);
    }
    apply("pack_parameters", pack_parameters, target_);
    apply("widen_narrow_types", widen_narrow_types, target_);
    tidy();
    if (target_.tuning.vectorizes_loops && variant_.optimize) {
      apply("split_word_pairs", split_word_pairs);
      apply("split_loops", split_loops);
      tidy();
    }
    work_around_before_legalizing(target_.quirks);
    apply("legalize_operations", legalize_operations, target_);
    if (target_.tuning.vectorizes_loops && variant_.optimize) {
      tidy();
      apply("reduce_invariant_divisions", reduce_invariant_divisions);
    }
    work_around_after_legalizing(target_.quirks);
    if (!target_.has_i64) apply("lower_int64", lower_int64);
  }

  // These concern the kernel's own operations, and emit some that are still to be legalized.
  void work_around_before_legalizing(const Quirks& quirks) {
    if (quirks.rearranges_floats) apply("keep_floats_as_written", keep_floats_as_written);
    if (quirks.confuses_comparisons) apply("hide_bounds", hide_bounds);
    if (quirks.approximates_division) apply("refine_quotients", refine_quotients, target_);
    if (quirks.assumes_positive_abs) apply("hide_negations", hide_negations);
    if (quirks.misreverses_bits && target_.has_i64) apply("hide_reversals", hide_reversals);
    if (quirks.loses_extended_sign && target_.has_i64) apply("extend_signs_by_arithmetic", extend_signs_by_arithmetic);
  }

  // These also concern the float operations that legalizing emits.
  void work_around_after_legalizing(const Quirks& quirks) {
    if (quirks.folds_floats) apply("prevent_float_folding", prevent_float_folding, target_);
    if (quirks.ignores_nan) apply("keep_special_floats", keep_special_floats);
    if (quirks.folds_conversions) apply("hide_conversions", hide_conversions);
    if (quirks.approximates_division) apply("scale_divisors", scale_divisors, target_);
    if (quirks.misrounds_f64) apply("round_f64_by_arithmetic", round_f64_by_arithmetic);
  }

  void tidy() {
    if (variant_.optimize) {
      apply("simplify", simplify);
      merge_common_subexpressions(function_);
      show("merge_common_subexpressions");
    } else if (target_.quirks.rejects_constant_overflow) {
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
