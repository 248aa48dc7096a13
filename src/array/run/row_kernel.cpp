#include "array/run/row_kernel.hpp"

#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy {

RowKernel::RowKernel(std::span<const Step> steps, const Slots& slots, Stream& stream)
    : steps_(steps),
      slots_(slots),
      device_(stream.device().properties()),
      axis_(slots.operation(steps[0].stage).as<Reduction>()->axis),
      stream_(stream),
      rows_(axis_.shape[0] * axis_.shape[2]),
      memory_(steps, slots, stream) {}

bool RowKernel::run() {
  const std::optional<RowTiling> chosen = choose_tiling();
  if (!chosen) return false;
  tiling_ = *chosen;
  bind_phases();
  if (!fits_device()) return false;
  launch();
  memory_.commit(BufferAssignment::Internal::Dropped);
  return true;
}

bool RowKernel::is_own_result(Slot slot) const {
  return std::ranges::any_of(steps_, [&](const Step& step) { return std::ranges::count(step.results, slot) != 0; });
}

// Threads past the end read the last item again, so no result may take an operand's memory.
void RowKernel::bind_phases() {
  for (const Step& step : steps_) {
    memory_.assign_next([&](const Node& result) { return memory_.allocate(result.type, result.extent()); });
    std::optional<TypedMonoid> op;
    if (step.stage) op = slots_.operation(step.stage).typed_monoid();
    const std::size_t number = phases_.size();
    phases_.push_back(
        {number, step, {step.sources[0], memory_, number}, {*step.sink, memory_, number}, op, is_over_items(step)});
  }
}

bool RowKernel::fits_device() {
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
      const bool is_bound = access.op == Instruction::Op::Load ? !is_own_result(access.slot) : !phase.step.is_internal;
      if (is_bound && find_or_append(allocations, allocation) == known) bindings += allocation->block.segments.size();
    };
    phase.source.for_each_access(add);
    phase.sink.for_each_access(add);
  }
  return bindings <= device_.target.binding.max_bindings && shared_bytes <= device_.target.shared_bytes;
}

bool RowKernel::is_linear_in_row(const FusedProgram& program) const {
  return !tiling_.is_across && program.rows.length % static_cast<std::int64_t>(axis_.shape[1]) == 0;
}

void RowKernel::launch() {
  KernelCall call("rows");
  const std::uint64_t tile_rows = prepare(call);
  const Param rows = Param::uindex(rows_);
  const Param rows_in_tile = Param::uindex(tile_rows);
  const Param items = Param::uindex(rows_ * axis_.shape[1]);  // It widens the UIndex if need be.
  const bool relaxes = is_relaxing_floats();
  call.with(tiling_, rows, rows_in_tile, items, length_, inner_, relaxes);
  for (const Phase& phase : phases_) {
    call.with(phase.source, phase.sink, phase.op, phase.is_over_items, phase.step.is_internal,
              is_linear_in_row(phase.source.program));
  }
  const auto emit = [&] {
    emit_rows(cast<UIndex>(workgroup_index<UIndex>()) * rows_in_tile.get(), rows_in_tile.get(), rows.get());
    return Tuple();
  };
  call.launch(stream_, ceil_div(rows_, tile_rows) * tiling_.threads(), {tiling_.threads()},
              [&] { relaxes ? relaxed(emit) : emit(); });
}

void RowKernel::start_row(const Value<UIndex>& row, const Value<bool>& exists) {
  row_ = row;
  row_exists_ = exists;
  start_ = tiling_.is_across ? row / inner_.get() * (length_.get() * inner_.get()) + row % inner_.get()
                             : row * length_.get();
}

void RowKernel::emit_phases() {
  for (Phase& phase : phases_) {
    use_row_results(phase.source);
    use_row_results(phase.sink);
    if (phase.is_over_items && !phase.op) {
      emit_stores(phase);
    } else {
      emit_row_results(phase, phase.op ? emit_reduction(phase) : phase.source.emit({row_}));
    }
  }
}

void RowKernel::use_row_results(BoundProgram& program) {
  program.for_each_access([&](const Instruction& load, AccessedMemory& memory) {
    if (load.op == Instruction::Op::Load && is_own_result(load.slot)) memory.held = &row_results_.at(load.slot.number);
  });
}

Value<UIndex> RowKernel::position_of(const Value<UIndex>& column) const {
  return start_ + (tiling_.is_across ? column * inner_.get() : column);
}

Tuple RowKernel::emit_item(Phase& phase, const Value<UIndex>& column, const decltype(RowPosition::known)& known) const {
  const RowPosition in_row = {start_, column, false, known};
  return phase.source.emit({position_of(column)}, is_linear_in_row(phase.source.program) ? &in_row : nullptr);
}

RowKernel::Stores RowKernel::emit_sink(Phase& phase, const Value<UIndex>& position, const Tuple& values) {
  Stores stores;
  phase.sink.for_each_access([&](const Instruction& store, AccessedMemory& memory) {
    if (store.op == Instruction::Op::Store)
      memory.held = &std::get<Tuple>(stores.emplace_back(store, memory.buffer, Tuple()));
  });
  phase.sink.emit(joined({position}, values));
  return stores;
}

void RowKernel::emit_row_results(Phase& phase, const Tuple& values) {
  const Stores stores = emit_sink(phase, row_, values);
  for (const auto& [store, buffer, item] : stores) row_results_[phase.step.results[store.result].number] = item;
  if (phase.step.is_internal) return;
  if_(row_exists_ && tiling_.own_lane() == 0, [&] {
    for (const auto& [store, buffer, item] : stores) write_item(buffer.view(), store.type, row_, item);
  });
}

void RowKernel::store_run(Phase& phase, const Value<UIndex>& column, const std::vector<Tuple>& items) const {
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
}

bool run_rows(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  const primitives::DevicePolicy<decltype(&run_rows)> form = {run_rows_in_registers, run_rows_in_cache};
  return form.on(stream.device())(steps, slots, stream);
}

}  // namespace treadle::lazy
