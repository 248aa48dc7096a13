// A CPU's thread takes whole rows, with a vector loop for each step. Its cache holds the row meanwhile, so it needs
// no registers for that, and it can keep costly items, such as a softmax's exponentials, for a later step.
#include <ranges>

#include "array/run/loop_nest.hpp"
#include "array/run/row_kernel.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::lazy {
namespace {

/// What one thread of the pool takes at a time.
constexpr std::uint64_t items_in_tile = 1 << 14;
/// So many items of a row fit any thread's stack, and so many a core's second cache.
constexpr std::uint64_t short_kept_row = 1 << 11;
constexpr std::uint64_t longest_kept_row = 1 << 15;

class RowsInCache final : public RowKernel {
 public:
  using RowKernel::RowKernel;

 private:
  std::optional<RowTiling> choose_tiling() const override {
    const auto [rows, length] = std::pair(axis_.shape[0], axis_.shape[1]);
    // Separate kernels take short rows side by side, and share long ones out among the cores.
    const bool suits_separate_kernels = length < least_folded_row || rows < 4 * primitives::core_count(device_);
    if (axis_.shape[2] != 1 || (suits_separate_kernels && rows * length > 1 << 16)) return std::nullopt;
    return RowTiling();
  }

  std::uint64_t prepare(KernelCall& call) override {
    // One phase's items are enough to fill the cache, so it is the costliest that has any use.
    std::vector<std::size_t> by_cost = make_list(phases_.size(), [](std::size_t k) { return k; });
    std::ranges::stable_sort(by_cost, std::greater(), [&](std::size_t k) { return phases_[k].source.program.weight; });
    for (const std::size_t k : by_cost) {
      if (reuses_.empty() && axis_.shape[1] <= longest_kept_row) find_reuses(k);
    }
    call.with(keeper_, reuses_.empty() ? 0 : kept_room(), reuses_.size());
    for (const auto& [phase, instruction] : reuses_) call.with(phase, instruction);
    return ceil_div(items_in_tile, axis_.shape[1]);
  }

  std::uint64_t kept_room() const { return axis_.shape[1] <= short_kept_row ? short_kept_row : longest_kept_row; }

  /// Finds the later phases that compute the items that this one reduces, if those are costly.
  void find_reuses(std::size_t number) {
    const FusedProgram& early = phases_[number].source.program;
    if (!phases_[number].op || early.results.size() != 1 || !is_costly(early) || early.own_items.empty()) return;
    const auto [node, instruction] = early.own_items.back();
    if (instruction != early.results[0]) return;
    for (const Phase& later : phases_ | std::views::drop(number + 1)) {
      const FusedProgram& program = later.source.program;
      const auto same = std::ranges::find(program.own_items, node, &std::pair<Slot, std::uint32_t>::first);
      if (!later.is_over_items || !is_linear_in_row(program) || same == program.own_items.end()) continue;
      reuses_[later.number] = same->second;
      keeper_ = number;
    }
  }

  void emit_rows(const Value<UIndex>& first, const Value<UIndex>& count, const Value<UIndex>& all) override {
    for_(first, minimum(first + count, all), [&](const Value<>& row) {
      start_row(row, true);
      emit_phases();
    });
  }

  Tuple item_at(Phase& phase, const Value<UIndex>& column) const {
    if (!reuses_.contains(phase.number)) return emit_item(phase, column);
    return emit_item(phase, column, std::pair(reuses_.at(phase.number), kept_.value()[column]));
  }

  Tuple emit_reduction(Phase& phase) override {
    const TypedMonoid& op = phase.op.value();
    const bool keeps = !reuses_.empty() && phase.number == keeper_;
    if (keeps) kept_.emplace(op.identity, kept_room());
    const auto item = [&](const Tuple& column) {
      Tuple values = item_at(phase, column[0]);
      if (keeps) kept_->store(column[0], values);
      return values;
    };
    const FusedProgram& source = phase.source.program;
    return primitives::fold_in_sequence(op, item, 0, length_.get(), is_costly(source) || !is_linear_in_row(source));
  }

  void emit_stores(Phase& phase) override {
    for_(0, length_.get(), [&](const Value<>& column) { store_run(phase, column, {item_at(phase, column)}); });
  }

  std::size_t keeper_ = 0;                       ///< The phase that keeps its items, if any reuses them.
  std::map<std::size_t, std::uint32_t> reuses_;  ///< For each phase that does, the instruction that would compute them.
  std::optional<primitives::LocalTuples> kept_;
};

}  // namespace

bool run_rows_in_cache(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  return RowsInCache(steps, slots, stream).run();
}

}  // namespace treadle::lazy
