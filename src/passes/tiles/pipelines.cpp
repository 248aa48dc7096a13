// Pipelines whose threads all copy.
#include "passes/tiles/pipelines.hpp"

#include "base/lists.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/async_copy.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

using tiles::Placement;
using tiles::Staged;
using tiles::Word;

bool has_full_runs(const Staged& tile) { return tile.run() * size_of(tile.items.type()) == 16; }

/// Traces `by_runs` for a window whose runs of 16 bytes can each be moved at once. Any other is loaded item by item.
void copy_window(const TileCopy& copy, const std::function<void(const Placement&)>& by_runs) {
  const Placement from = copy.placement();
  const unsigned run = copy.to.run();
  const auto by_items = [&] {
    copy.to.for_each_run(run, Unroll::Never, [&](const Word& row, const Word& column) {
      const Tuple items =
          make_list(run, [&](unsigned k) { return from.items[from.checked_position(row, column + k)]; });
      copy.to.items.store_run(copy.to.place(row, column), Vector<>(items));
    });
  };
  if (!has_full_runs(copy.to)) return by_items();
  if_(from.has_runs(run), [&] { by_runs(from); }).else_(by_items);
}

class AsyncCopies : public LoweredPipeline {
 public:
  AsyncCopies(unsigned stages, Unroll unroll) : stages_(stages), unroll_(unroll) {
    // An outer loop's last iteration may have left copies in flight, and other threads reading.
    wait_for_copies();
    shared_barrier();
  }

  void copy(const TileCopy& copy) override {
    const unsigned run = copy.to.run();
    copy_window(copy, [&](const Placement& from) {
      copy.to.for_each_run(run, unroll_, [&](const Word& row, const Word& column) {
        copy_async(copy.to.items, copy.to.place(row, column), from.items,
                   select(from.holds(row, column), from.start_of_run(row, column), from.items.size<UIndex>() + run));
      });
    });
  }

  void commit() override { commit_copies(); }

  void take() override {
    wait_for_copies(stages_ - 2);
    // Past it, this iteration's tiles have arrived, and every thread is done with the stage that the next copies fill.
    shared_barrier();
  }

  void finish() override {
    commit_copies();
    wait_for_copies();
  }

 private:
  unsigned stages_;
  Unroll unroll_;
};

/// A thread's runs of one tile, on their way.
class HeldRuns {
 public:
  explicit HeldRuns(const Staged& ring)
      : ring_(ring), runs_(make_list(count(ring), [](unsigned) { return TupleVar(Tuple(4, Word(0))); })) {}

  static unsigned count(const Staged& ring) {
    const unsigned runs = ring.stored().rows * ring.stored().columns / ring.run();
    return std::max(runs / Trace::current().function.workgroup_size, 1U);
  }

  void load(const Placement& from, const Word& stage) {
    auto run = runs_.begin();
    ring_.for_each_run(ring_.run(), Unroll::Always, [&](const Word& row, const Word& column) {
      run->set(Tuple(4, Word(0)));
      if_(from.holds(row, column),
          [&] { run->set(from.items.unchecked().load_words(from.start_of_run(row, column), 4).lanes()); });
      ++run;
    });
    stage_ = stage;
    is_full_ = true;
  }

  void store() {
    if_(is_full_, [&] {
      const Staged to = ring_.at_stage(stage_.get());
      const ir::Node words = {
          .op = ir::Op::Store, .lanes = 4, .bounds = Bounds::Unchecked, .immediate = to.items.memory().memory};
      auto run = runs_.begin();
      to.for_each_run(to.run(), Unroll::Always, [&](const Word& row, const Word& column) {
        Trace::current().emit(words, joined({to.place(row, column)}, run++->get()));
      });
    });
    is_full_ = false;
  }

 private:
  Staged ring_;
  std::vector<TupleVar> runs_;
  Var<std::uint32_t> stage_{0};
  Var<bool> is_full_{false};
};

class ThroughRegisters final : public AsyncCopies {
 public:
  ThroughRegisters(unsigned stages, const std::vector<Staged>& rings) : AsyncCopies(stages, Unroll::Always) {
    constexpr unsigned most_runs = 16;
    unsigned runs = 0;
    for (const Staged& ring : rings) {
      runs += HeldRuns::count(ring);
      if (has_full_runs(ring) && runs <= most_runs) held_.try_emplace(ring.items.memory().memory, ring);
    }
  }

  void copy(const TileCopy& copy) override {
    const auto held = held_.find(copy.to.items.memory().memory);
    if (held == held_.end()) return AsyncCopies::copy(copy);
    // The first stages are filled with no take() between them.
    held->second.store();
    copy_window(copy, [&](const Placement& from) { held->second.load(from, copy.to.stage()); });
  }

  void take() override {
    for (auto& [memory, runs] : held_) runs.store();
    AsyncCopies::take();
  }

 private:
  std::map<std::uint32_t, HeldRuns> held_;  ///< By their ring's memory.
};

}  // namespace

std::unique_ptr<LoweredPipeline> pipeline_of_async_copies(unsigned stages, Unroll unroll) {
  return std::make_unique<AsyncCopies>(stages, unroll);
}

std::unique_ptr<LoweredPipeline> pipeline_through_registers(unsigned stages, const std::vector<Staged>& rings) {
  return std::make_unique<ThroughRegisters>(stages, rings);
}

}  // namespace treadle::passes
