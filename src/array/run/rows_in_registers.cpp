// A GPU's threads share each row. They hold its operands in registers if those fit, and else read them for each step.
#include "array/run/row_kernel.hpp"
#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy {
namespace {

/// An array over all items that is read at the kernel's own position.
struct HeldOperand {
  Buffer<> buffer;
  ItemType type;
  std::vector<Tuple> items{};  ///< The thread's, or in a loop those of the present run.
};

class RowsInRegisters final : public RowKernel {
 public:
  using RowKernel::RowKernel;

 private:
  bool is_held(const Instruction& load) const {
    return load.op == Instruction::Op::Load && load.inputs[0] == 0 && !is_own_result(load.slot);
  }

  std::optional<RowTiling> choose_tiling() const override {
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
    return RowTiling::choose(device_, axis_, words, has_runs ? bytes : 0, weight);
  }

  std::uint64_t prepare(KernelCall& /*call*/) override { return tiling_.rows; }

  void emit_rows(const Value<UIndex>& first, const Value<UIndex>& /*count*/, const Value<UIndex>& all) override {
    const Value<UIndex> row = first + tiling_.own_row();
    start_row(minimum(row, all - 1), row < all);
    for (Phase& phase : phases_) {
      if (!phase.is_over_items) continue;
      phase.source.for_each_access([&](const Instruction& load, const AccessedMemory& memory) {
        if (is_held(load)) held_.try_emplace({load.slot.number, load.offset}, memory.buffer, load.type);
      });
    }
    for (auto& [key, operand] : held_) {
      for (unsigned k = 0; k < tiling_.held_runs; ++k)
        operand.items = joined(std::move(operand.items), load_run(operand, column_of_run(k)));
    }
    emit_phases();
  }

  Value<UIndex> column_of_run(unsigned number) const {
    return cast<UIndex>((tiling_.own_lane() + number * tiling_.lanes) * tiling_.run);
  }
  /// A run past the end of the row stands for the last, so that reading it needs no branch.
  Value<UIndex> within_row(const Value<UIndex>& column) const { return minimum(column, length_.get() - tiling_.run); }

  std::vector<Tuple> load_run(const HeldOperand& operand, const Value<UIndex>& column) const {
    const Value<UIndex> position = position_of(within_row(column));
    if (tiling_.run == 1) return {load_item(operand.buffer.view(), operand.type, position)};
    return map_list(operand.buffer.view().unchecked().load_run(position, tiling_.run).lanes(),
                    [](const Value<>& item) { return Tuple{item}; });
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

  Tuple emit_reduction(Phase& phase) override {
    const TypedMonoid& op = phase.op.value();
    TupleVar total(constants(op.identity));
    for_each_run(phase, [&](const Value<UIndex>& column, const std::vector<Tuple>& items) {
      const Tuple so_far = total.get();
      total.set(select(column < length_.get(), op(so_far, primitives::fold_as_tree(op, items)), so_far));
    });
    return tiling_.combine_lanes(op, total.get());
  }

  void emit_stores(Phase& phase) override {
    for_each_run(phase, [&](const Value<UIndex>& column, const std::vector<Tuple>& items) {
      if_(row_exists_ && column < length_.get(), [&] { store_run(phase, column, items); });
    });
  }

  std::map<std::pair<std::uint32_t, std::int64_t>, HeldOperand> held_;  ///< By slot and offset.
};

}  // namespace

bool run_rows_in_registers(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  return RowsInRegisters(steps, slots, stream).run();
}

}  // namespace treadle::lazy
