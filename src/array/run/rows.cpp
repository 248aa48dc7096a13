// Runs a group of steps as one kernel that goes row by row. schedule/row_fusion.hpp says which steps.
//
// Each thread takes its share of a row through the steps in turn. A result with an item for each row is in the
// registers of all that row's threads, and so are the operands over all items if they fit. The programs' Loads and
// Stores of those are pointed at the registers.
#include <deque>
#include <map>
#include <ranges>

#include "array/run/bound_program.hpp"
#include "array/run/loop_nest.hpp"
#include "array/run/row_tiling.hpp"
#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

/// On the CPU, what one thread of the pool takes at a time.
constexpr std::uint64_t items_in_cpu_tile = 1 << 14;
/// So many items of a row fit any thread's stack, and so many a core's second cache.
constexpr std::uint64_t short_kept_row = 1 << 11;
constexpr std::uint64_t longest_kept_row = 1 << 15;

struct Phase {
  const Step& step;
  BoundProgram source;
  BoundProgram sink;
  std::optional<TypedMonoid> op;
  bool is_over_items;
  /// On the CPU a reduction may keep its costly items, such as a softmax's exponentials, for a later phase.
  std::uint64_t kept_items = 0;
  std::optional<primitives::LocalTuples> kept{};
  /// An instruction whose items an earlier phase keeps, and the number of that phase.
  std::optional<std::pair<std::uint32_t, std::size_t>> reuses{};

  bool stores_items() const { return is_over_items && !op; }
};

/// An array over all items that is read at the kernel's own position.
struct HeldOperand {
  Buffer<> buffer;
  ItemType type;
  std::vector<Tuple> items{};  ///< The thread's, or in a loop those of the present run.
};

class RowKernel {
 public:
  RowKernel(std::span<const Step> steps, const Slots& slots, Stream& stream)
      : steps_(steps),
        slots_(slots),
        stream_(stream),
        device_(stream.device().properties()),
        axis_(slots.operation(steps[0].stage).as<Reduction>()->axis),
        rows_(axis_.shape[0] * axis_.shape[2]),
        memory_(steps, slots, stream) {}

  bool run() {
    if (!choose_tiling()) return false;
    bind_phases();
    if (!fits_device()) return false;
    if (is_sequential_ && axis_.shape[1] <= longest_kept_row) find_items_to_keep();
    launch();
    memory_.commit(BufferAssignment::Internal::Dropped);
    return true;
  }

 private:
  bool is_over_items(const Step& step) const { return std::cmp_not_equal(step.sources[0].space.extent, rows_); }
  bool is_own_result(Slot slot) const {
    return std::ranges::any_of(steps_, [&](const Step& step) { return std::ranges::count(step.results, slot) != 0; });
  }
  bool is_held(const Instruction& load) const {
    return load.op == Op::Load && load.inputs[0] == 0 && !is_own_result(load.slot);
  }

  bool choose_tiling() {
    std::vector<std::pair<Slot, std::int64_t>> operands;
    unsigned words = 0;
    unsigned bytes = 1;
    unsigned weight = 0;
    bool has_runs = true;
    const auto note_moved = [&](ItemType type) {
      bytes = std::max(bytes, type.bytes());
      has_runs &= !type.is_complex && type.part != DType::UIndex;
    };
    for (const Step& step : steps_) {
      if (!is_over_items(step)) continue;
      weight += step.sources[0].weight;
      for (const Instruction& load : step.sources[0].instructions) {
        const std::size_t known = operands.size();
        if (!is_held(load) || find_or_append(operands, {load.slot, load.offset}) < known) continue;
        words += ceil_div(load.type.bytes(), 4);
        note_moved(load.type);
      }
      if (step.stage) continue;
      for (const Slot result : step.results) note_moved(slots_[result].type);
    }
    const std::optional<RowTiling> chosen = RowTiling::choose(device_, axis_, words, has_runs ? bytes : 0, weight);
    if (chosen) tiling_ = *chosen;
    return chosen.has_value();
  }

  // Threads past the end read the last item again, so no result may take an operand's memory.
  void bind_phases() {
    for (const Step& step : steps_) {
      memory_.assign_next([&](const Node& result) { return memory_.allocate(result.type, result.extent()); });
      std::optional<TypedMonoid> op;
      if (step.stage) op = slots_.operation(step.stage).typed_monoid();
      const std::size_t number = phases_.size();
      phases_.push_back(
          {step, {step.sources[0], memory_, number}, {*step.sink, memory_, number}, op, is_over_items(step)});
    }
  }

  bool fits_device() {
    std::vector<const Allocation*> allocations;
    std::uint64_t bindings = 1;
    std::uint64_t shared_bytes = 0;
    for (Phase& phase : phases_) {
      if (phase.op && !phase.op->commutes) return false;
      for (const Scalar value : phase.op ? phase.op->identity : std::vector<Scalar>()) {
        shared_bytes += std::uint64_t{std::max(size_of(value.type), 4U)} * tiling_.shared_entries();
      }
      const auto add = [&](const Instruction& access, const AccessedMemory& memory) {
        const std::size_t known = allocations.size();
        const Allocation* allocation = memory.buffer.range().allocation.get();
        const bool is_bound = access.op == Op::Load ? !is_own_result(access.slot) : !phase.step.is_internal;
        if (is_bound && find_or_append(allocations, allocation) == known) bindings += allocation->block.segments.size();
      };
      phase.source.for_each_access(add);
      phase.sink.for_each_access(add);
    }
    return bindings <= device_.target.binding.max_bindings && shared_bytes <= device_.target.shared_bytes;
  }

  void find_items_to_keep() {
    for (std::size_t k = 0; k < phases_.size(); ++k) {
      const FusedProgram& early = phases_[k].source.program;
      if (!phases_[k].op || early.results.size() != 1 || !is_costly(early) || early.own_items.empty()) continue;
      const auto [node, instruction] = early.own_items.back();
      if (instruction != early.results[0]) continue;
      for (Phase& later : phases_ | std::views::drop(k + 1)) {
        const FusedProgram& program = later.source.program;
        const auto same = std::ranges::find(program.own_items, node, &std::pair<Slot, std::uint32_t>::first);
        if (!later.is_over_items || !is_linear_in_row(program) || same == program.own_items.end()) continue;
        later.reuses = {same->second, k};
        phases_[k].kept_items = axis_.shape[1] <= short_kept_row ? short_kept_row : longest_kept_row;
      }
      // One is enough to fill the cache.
      if (phases_[k].kept_items != 0) return;
    }
  }

  bool is_linear_in_row(const FusedProgram& program) const {
    return !tiling_.is_across && program.rows.length % static_cast<std::int64_t>(axis_.shape[1]) == 0;
  }

  void launch() {
    const std::uint64_t tile_rows = is_sequential_ ? ceil_div(items_in_cpu_tile, axis_.shape[1]) : tiling_.rows;
    const Param rows = Param::uindex(rows_);
    const Param rows_in_tile = Param::uindex(tile_rows);
    const Param items = Param::uindex(rows_ * axis_.shape[1]);  // It widens the UIndex if need be.
    const bool relaxes = is_relaxing_floats();
    KernelCall call("rows");
    call.with(tiling_, rows, rows_in_tile, items, length_, inner_, relaxes);
    for (const Phase& phase : phases_) {
      call.with(phase.source, phase.sink, phase.op, phase.is_over_items, phase.step.is_internal,
                is_linear_in_row(phase.source.program), phase.kept_items, phase.reuses ? phase.reuses->first : 0);
    }
    const auto emit_rows = [&] {
      const Value<UIndex> first = cast<UIndex>(workgroup_index<UIndex>()) * rows_in_tile.get();
      if (is_sequential_) {
        for_(first, minimum(first + rows_in_tile.get(), rows.get()),
             [&](const Value<>& row) { emit_row(row, Value<bool>(true)); });
      } else {
        const Value<UIndex> row = first + tiling_.own_row();
        emit_row(minimum(row, rows.get() - 1), row < rows.get());
      }
      return Tuple();
    };
    call.launch(stream_, ceil_div(rows_, tile_rows) * tiling_.threads(), {tiling_.threads()},
                [&] { relaxes ? relaxed(emit_rows) : emit_rows(); });
  }

  void emit_row(const Value<UIndex>& row, const Value<bool>& exists) {
    row_ = row;
    row_exists_ = exists;
    start_ = tiling_.is_across ? row / inner_.get() * (length_.get() * inner_.get()) + row % inner_.get()
                               : row * length_.get();
    for (Phase& phase : phases_) {
      if (!phase.is_over_items || is_sequential_) continue;
      phase.source.for_each_access([&](const Instruction& load, const AccessedMemory& memory) {
        if (is_held(load)) held_.try_emplace({load.slot.number, load.offset}, memory.buffer, load.type);
      });
    }
    for (auto& [key, operand] : held_) {
      for (unsigned k = 0; k < tiling_.held_runs; ++k)
        operand.items = joined(std::move(operand.items), load_run(operand, column_of_run(k)));
    }
    for (Phase& phase : phases_) {
      use_row_results(phase.source);
      use_row_results(phase.sink);
      if (phase.stores_items()) {
        emit_stores(phase);
      } else {
        emit_row_results(phase, phase.op ? emit_reduction(phase) : phase.source.emit({row}));
      }
    }
  }

  void use_row_results(BoundProgram& program) {
    program.for_each_access([&](const Instruction& load, AccessedMemory& memory) {
      if (load.op == Op::Load && is_own_result(load.slot)) memory.held = &row_results_.at(load.slot.number);
    });
  }

  Value<UIndex> column_of_run(unsigned number) const {
    return cast<UIndex>((tiling_.own_lane() + number * tiling_.lanes) * tiling_.run);
  }
  /// A run past the end of the row stands for the last, so that reading it needs no branch.
  Value<UIndex> within_row(const Value<UIndex>& column) const { return minimum(column, length_.get() - tiling_.run); }
  Value<UIndex> position_of(const Value<UIndex>& column) const {
    return start_ + (tiling_.is_across ? column * inner_.get() : column);
  }

  std::vector<Tuple> load_run(const HeldOperand& operand, const Value<UIndex>& column) const {
    const Value<UIndex> position = position_of(within_row(column));
    if (tiling_.run == 1) return {load_item(operand.buffer.view(), operand.type, position)};
    return map_list(operand.buffer.view().unchecked().load_run(position, tiling_.run).lanes(),
                    [](const Value<>& item) { return Tuple{item}; });
  }

  Tuple emit_item(Phase& phase, const Value<UIndex>& column) const {
    RowPosition in_row = {start_, column};
    if (phase.reuses) in_row.known = {phase.reuses->first, phases_[phase.reuses->second].kept.value()[column]};
    return phase.source.emit({position_of(column)}, is_linear_in_row(phase.source.program) ? &in_row : nullptr);
  }

  /// Calls `visit` with the column of each of the thread's runs, and what the phase's source gives for its items.
  void for_each_run(Phase& phase, const std::function<void(const Value<UIndex>&, const std::vector<Tuple>&)>& visit) {
    const auto emit_run = [&](const Value<UIndex>& column, unsigned first_held) {
      visit(column, make_list(tiling_.run, [&](unsigned k) {
              phase.source.for_each_access([&](const Instruction& load, AccessedMemory& memory) {
                if (is_held(load) && !held_.empty())
                  memory.held = &held_.at({load.slot.number, load.offset}).items[first_held + k];
              });
              return emit_item(phase, within_row(column) + k);
            }));
    };
    for (unsigned k = 0; k < tiling_.held_runs; ++k) emit_run(column_of_run(k), k * tiling_.run);
    if (tiling_.held_runs != 0) return;
    for_({column_of_run(0), length_.get(), tiling_.lanes * tiling_.run}, [&](const Value<>& column) {
      for (auto& [key, operand] : held_) operand.items = load_run(operand, column);
      emit_run(column, 0);
    });
  }

  Tuple emit_reduction(Phase& phase) {
    const TypedMonoid& op = phase.op.value();
    if (is_sequential_) {
      if (phase.kept_items != 0) phase.kept.emplace(op.identity, phase.kept_items);
      const auto item = [&](const Tuple& column) {
        Tuple values = emit_item(phase, column[0]);
        if (phase.kept) phase.kept->store(column[0], values);
        return values;
      };
      const FusedProgram& source = phase.source.program;
      return primitives::fold_in_sequence(op, item, 0, length_.get(), is_costly(source) || !is_linear_in_row(source));
    }
    TupleVar total(constants(op.identity));
    for_each_run(phase, [&](const Value<UIndex>& column, const std::vector<Tuple>& items) {
      const Tuple so_far = total.get();
      total.set(select(column < length_.get(), op(so_far, primitives::fold_as_tree(op, items)), so_far));
    });
    return tiling_.combine_lanes(op, total.get());
  }

  /// What the sink would store, with the memory for each.
  using Stores = std::deque<std::tuple<const Instruction&, Buffer<>, Tuple>>;
  static Stores emit_sink(Phase& phase, const Value<UIndex>& position, const Tuple& values) {
    Stores stores;
    phase.sink.for_each_access([&](const Instruction& store, AccessedMemory& memory) {
      if (store.op == Op::Store) memory.held = &std::get<Tuple>(stores.emplace_back(store, memory.buffer, Tuple()));
    });
    phase.sink.emit(joined({position}, values));
    return stores;
  }

  void emit_row_results(Phase& phase, const Tuple& values) {
    const Stores stores = emit_sink(phase, row_, values);
    for (const auto& [store, buffer, item] : stores) row_results_[phase.step.results[store.result].number] = item;
    if (phase.step.is_internal) return;
    if_(row_exists_ && tiling_.own_lane() == 0, [&] {
      for (const auto& [store, buffer, item] : stores) write_item(buffer.view(), store.type, row_, item);
    });
  }

  void emit_stores(Phase& phase) {
    const auto store_run = [&](const Value<UIndex>& column, const std::vector<Tuple>& items) {
      const Value<UIndex> position = position_of(column);
      const auto all = make_list(items.size(), [&](unsigned k) { return emit_sink(phase, position + k, items[k]); });
      for (std::size_t number = 0; number < all[0].size(); ++number) {
        const auto& [store, buffer, item] = all[0][number];
        if (items.size() == 1) {
          write_item(buffer.view(), store.type, position, item);
        } else {
          const Tuple run = map_list(all, [&](const Stores& own) { return std::get<Tuple>(own[number])[0]; });
          buffer.view().unchecked().store_run(position, Vector<>(run));
        }
      }
    };
    if (is_sequential_) {
      return for_(0, length_.get(), [&](const Value<>& column) { store_run(column, {emit_item(phase, column)}); });
    }
    for_each_run(phase, [&](const Value<UIndex>& column, const std::vector<Tuple>& items) {
      if_(row_exists_ && column < length_.get(), [&] { store_run(column, items); });
    });
  }

  std::span<const Step> steps_;
  const Slots& slots_;
  Stream& stream_;
  const DeviceProperties& device_;
  const bool is_sequential_ = primitives::is_sequential(device_);
  const Axis& axis_;
  const std::uint64_t rows_;
  const Param length_ = Param::uindex(axis_.shape[1]);
  const Param inner_ = Param::uindex(axis_.shape[2]);
  BufferAssignment memory_;
  RowTiling tiling_;
  std::deque<Phase> phases_;

  // While the kernel is traced.
  Value<UIndex> row_;
  Value<bool> row_exists_;
  Value<UIndex> start_;
  std::map<std::pair<std::uint32_t, std::int64_t>, HeldOperand> held_;  ///< By slot and offset.
  std::map<std::uint32_t, Tuple> row_results_;                          ///< By slot.
};

}  // namespace

bool run_rows(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  return RowKernel(steps, slots, stream).run();
}

}  // namespace treadle::lazy
