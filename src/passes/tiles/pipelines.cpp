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
void copy_window(const Placement& from, const Staged& to, const std::function<void()>& by_runs) {
  const unsigned run = to.run();
  const auto by_items = [&] {
    to.for_each_run(run, Unroll::Never, [&](const Word& row, const Word& column) {
      const Tuple items =
          make_list(run, [&](unsigned k) { return from.items[from.checked_position(row, column + k)]; });
      to.items.store_run(to.place(row, column), Vector<>(items));
    });
  };
  if (!has_full_runs(to)) return by_items();
  if_(from.has_runs(run), by_runs).else_(by_items);
}

void copy_window_async(const Placement& from, const Staged& to, Unroll unroll) {
  copy_window(from, to, [&] {
    to.for_each_run(to.run(), unroll, [&](const Word& row, const Word& column) {
      const Value<UIndex> outside = from.items.size<UIndex>() + to.run();
      copy_async(to.items, to.place(row, column), from.items,
                 select(from.holds(row, column), from.start_of_run(row, column), outside));
    });
  });
}

class AsyncCopies : public LoweredPipeline {
 public:
  AsyncCopies(unsigned stages, Unroll unroll) : stages_(stages), unroll_(unroll) {
    // An outer loop's last iteration may have left copies in flight, and other threads reading.
    wait_for_copies();
    shared_barrier();
  }

  void copy(const TileCopy& copy) override { copy_window_async(copy.placement(), copy.to, unroll_); }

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

unsigned runs_a_thread(const Staged& tile) {
  const unsigned runs = tile.stored().rows * tile.stored().columns / tile.run();
  return std::max(runs / Trace::current().function.workgroup_size, 1U);
}

/// The windows that are on their way to one tile. The thread's runs of the first may be in registers already.
///
/// Their loads are in no branch, and nothing reads them before the next take(). A value that is merged after a branch
/// makes NVIDIA's Vulkan compiler copy it between registers, and so wait for the load, in the midst of the products.
class QueuedWindows {
 public:
  QueuedWindows(const FilledTile& filled, unsigned stages, bool loads_ahead)
      : filled_(filled),
        queue_(make_list(stages, [](unsigned) { return TupleVar(Placement::numbers_of_nothing()); })),
        runs_(make_list(loads_ahead ? runs_a_thread(filled.tile) : 0,
                        [](unsigned) { return TupleVar(Tuple(4, Word(0))); })) {}

  void push(const Placement& window) { queue_.back().set(window.numbers()); }

  void advance() {
    for (std::size_t k = 1; k < queue_.size(); ++k) queue_[k - 1].set(queue_[k].get());
    if (runs_.empty()) return;
    const unsigned length = filled_.tile.run();
    const Placement from = Placement(filled_.buffer, queue_[0].get()).rounded_to_runs(length);
    // A run that the window does not hold is replaced when it is stored, so any run of the buffer will do for it.
    const Value<UIndex> last = (maximum(from.items.size<UIndex>(), length) - length) / length * length;
    auto run = runs_.begin();
    filled_.tile.for_each_run(length, Unroll::Always, [&](const Word& row, const Word& column) {
      run++->set(from.items.unchecked().load_words(minimum(from.start_of_run(row, column), last), 4).lanes());
    });
  }

  void store_first() const {
    const Placement from(filled_.buffer, queue_[0].get());
    const Staged& to = filled_.tile;
    if (runs_.empty()) return copy_window_async(from, to, Unroll::Always);
    const ir::Node words = {
        .op = ir::Op::Store, .lanes = 4, .bounds = Bounds::Unchecked, .immediate = to.items.memory().memory};
    const auto store_runs = [&](bool is_whole) {
      auto run = runs_.begin();
      to.for_each_run(to.run(), Unroll::Always, [&](const Word& row, const Word& column) {
        const Tuple items = is_whole ? run->get() : select(from.holds(row, column), run->get(), Tuple(4, Word(0)));
        Trace::current().emit(words, joined({to.place(row, column)}, items));
        ++run;
      });
    };
    if_(from.has_runs(to.run()) && from.holds_all(to.stored()), [&] { store_runs(true); }).else_([&] {
      copy_window(from, to, [&] { store_runs(false); });
    });
  }

 private:
  FilledTile filled_;
  std::vector<TupleVar> queue_;  ///< The last is the one that is being given.
  std::vector<TupleVar> runs_;
};

class ThroughRegisters final : public LoweredPipeline {
 public:
  ThroughRegisters(unsigned stages, const std::vector<FilledTile>& tiles) {
    constexpr unsigned most_runs = 16;
    unsigned runs = 0;
    for (const FilledTile& filled : tiles) {
      runs += runs_a_thread(filled.tile);
      windows_.try_emplace(filled.tile.items.memory().memory, filled, stages,
                           filled.is_aligned && has_full_runs(filled.tile) && runs <= most_runs);
    }
    // An outer loop's last iteration may have left other threads reading.
    shared_barrier();
  }

  void copy(const TileCopy& copy) override { windows_.at(copy.to.items.memory().memory).push(copy.placement()); }

  void commit() override {
    for (auto& [memory, windows] : windows_) windows.advance();
  }

  void take() override {
    shared_barrier();
    for (const auto& [memory, windows] : windows_) windows.store_first();
    shared_barrier();
  }

  void finish() override {}

 private:
  std::map<std::uint32_t, QueuedWindows> windows_;  ///< By their tile's memory.
};

}  // namespace

std::unique_ptr<LoweredPipeline> pipeline_of_async_copies(unsigned stages, Unroll unroll) {
  return std::make_unique<AsyncCopies>(stages, unroll);
}

std::unique_ptr<LoweredPipeline> pipeline_through_registers(unsigned stages, const std::vector<FilledTile>& tiles) {
  return std::make_unique<ThroughRegisters>(stages, tiles);
}

}  // namespace treadle::passes
