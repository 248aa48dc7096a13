// Runs a group of steps as one kernel that goes row by row. schedule/row_fusion.hpp says which steps.
//
// Each thread takes its share of a row through the steps in turn. A result with an item for each row is in the
// registers of all that row's threads, and the programs' Loads and Stores of it are pointed at those.
#pragma once

#include <deque>
#include <map>

#include "array/run/bound_program.hpp"
#include "array/run/row_tiling.hpp"

namespace treadle::lazy {

class RowKernel {
 public:
  RowKernel(std::span<const Step> steps, const Slots& slots, Stream& stream);
  RowKernel(const RowKernel&) = delete;
  RowKernel& operator=(const RowKernel&) = delete;
  virtual ~RowKernel() = default;

  /// Gives false, and launches nothing, if the steps are better run one by one.
  bool run();

 protected:
  struct Phase {
    std::size_t number;
    const Step& step;
    BoundProgram source;
    BoundProgram sink;
    std::optional<TypedMonoid> op;
    bool is_over_items;
  };

  // How a kind of device takes rows. The last three trace code.

  virtual std::optional<RowTiling> choose_tiling() const = 0;
  /// Lists whatever else its code depends on, and gives a workgroup's rows.
  virtual std::uint64_t prepare(KernelCall& call) = 0;
  /// Calls start_row() and then emit_phases() for each of the thread's rows.
  virtual void emit_rows(const Value<UIndex>& first, const Value<UIndex>& count, const Value<UIndex>& all) = 0;
  virtual Tuple emit_reduction(Phase& phase) = 0;
  virtual void emit_stores(Phase& phase) = 0;

  bool is_over_items(const Step& step) const { return std::cmp_not_equal(step.sources[0].space.extent, rows_); }
  bool is_own_result(Slot slot) const;
  bool is_linear_in_row(const FusedProgram& program) const;

  void start_row(const Value<UIndex>& row, const Value<bool>& exists);
  void emit_phases();
  Value<UIndex> position_of(const Value<UIndex>& column) const;
  Tuple emit_item(Phase& phase, const Value<UIndex>& column, const decltype(RowPosition::known)& known = {}) const;
  /// Gives the phase's sink consecutive items.
  void store_run(Phase& phase, const Value<UIndex>& column, const std::vector<Tuple>& items) const;

  std::span<const Step> steps_;
  const Slots& slots_;
  const DeviceProperties& device_;
  const Axis& axis_;
  const Param length_ = Param::uindex(axis_.shape[1]);
  RowTiling tiling_;
  std::deque<Phase> phases_;
  Value<bool> row_exists_;

 private:
  /// What a sink would store, with the memory for each.
  using Stores = std::deque<std::tuple<const Instruction&, Buffer<>, Tuple>>;

  void bind_phases();
  bool fits_device();
  void launch();
  void use_row_results(BoundProgram& program);
  static Stores emit_sink(Phase& phase, const Value<UIndex>& position, const Tuple& values);
  void emit_row_results(Phase& phase, const Tuple& values);

  Stream& stream_;
  const std::uint64_t rows_;
  const Param inner_ = Param::uindex(axis_.shape[2]);
  BufferAssignment memory_;

  // While the kernel is traced.
  Value<UIndex> row_;
  Value<UIndex> start_;
  std::map<std::uint32_t, Tuple> row_results_;  ///< By slot.
};

/// The forms of run_rows(), for a workgroup of many threads and for one.
bool run_rows_in_registers(std::span<const Step> steps, const Slots& slots, Stream& stream);
bool run_rows_in_cache(std::span<const Step> steps, const Slots& slots, Stream& stream);

}  // namespace treadle::lazy
