#include "passes/tiles/tensor_copies.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/subgroups.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

using ir::StageAction;
using tiles::Word;

/// The engine's coordinates are 32 bits wide, and a window that starts this far out misses any tensor.
constexpr Index farthest_corner = (1LL << 31) - (1 << 20);

/// What one instruction copies. A pair needs two for each tile at least.
tiles::Sides box_of(DType type, tiles::Sides tile, bool is_for_pair) {
  const unsigned columns = std::min(tile.columns, ir::tile_panel_bytes / size_of(type));
  return {is_for_pair && columns == tile.columns ? tile.rows / 2 : tile.rows, columns};
}

Value<> emit_access(ir::Op op, const lang::MemoryRef& memory, const Tuple& operands, DType type = DType::U32) {
  return Trace::current().emit({.op = op, .type = type, .bounds = Bounds::Unchecked, .immediate = memory.memory},
                               operands);
}

void start_copy(const Handover& handover, const TileCopy& copy, const Word& barrier) {
  const tiles::Sides sides = copy.to.stored();
  const tiles::Sides box = box_of(copy.buffer.type, sides, copy.is_for_pair);
  handover.act(barrier, StageAction::Expect, sides.rows * sides.columns * size_of(copy.buffer.type));
  const Tuple corner = map_list(copy.corner, [](const Value<>& coordinate) -> Value<> {
    return cast<std::uint32_t>(minimum(maximum(coordinate, -farthest_corner), farthest_corner));
  });
  const Word second = copy.is_for_pair ? cast<std::uint32_t>(workgroup_index<UIndex>() % 2) : Word(0);
  const Word row = second * (sides.rows - box.rows);
  const unsigned own_columns = copy.is_for_pair ? std::max(sides.columns / 2, box.columns) : sides.columns;
  for (unsigned done = 0; done < own_columns; done += box.columns) {
    const Word column = second * (sides.columns - own_columns) + done;
    const Tuple to = {copy.to.place(row, column), copy.map, handover.address_of(barrier),
                      Word(copy.is_for_pair ? 1 : 0)};
    Tuple from = {corner.back() + column, corner[corner.size() - 2] + row};
    from.insert(from.end(), std::next(corner.rbegin(), 2), corner.rend());
    emit_access(ir::Op::TensorCopy, copy.to.items.memory(), joined(to, from));
  }
}

class TensorCopies final : public LoweredPipeline {
 public:
  TensorCopies(const Handover& handover, Role role) : handover_(handover), role_(role) {
    // Rolled, so that its addresses take no registers from the launches that do have maps.
    if (role != Role::Producer) otherwise_ = pipeline_of_async_copies(handover.stages, Unroll::Never);
    if (role != Role::Both) return;
    if_(local_index() == 0, [&] { handover_.create(); });
    shared_barrier();
  }

  void copy(const TileCopy& copy) override {
    with_maps([&] { as_producer([&] { start_copy(handover_, copy, handover_.full(committed_.get())); }); },
              [&] { otherwise_->copy(copy); });
  }

  void commit() override {
    with_maps([&] { as_producer([&] { handover_.act(handover_.full(committed_.get()), StageAction::Arrive); }); },
              [&] { otherwise_->commit(); });
    committed_ += 1;
  }

  void take() override {
    const Word step = taken_.get();
    const auto hand_over = [&] {
      if_(step != 0, [&] {
        const Word last = handover_.given_up(step - 1);
        if (role_ != Role::Producer)
          handover_.act(last, handover_.is_paired ? StageAction::ArriveInPair : StageAction::ArriveAsTeam);
        as_producer([&] { handover_.wait(last, step - 1); });
      });
      if (role_ != Role::Producer) handover_.wait(handover_.full(step), step);
    };
    with_maps(hand_over, [&] { otherwise_->take(); });
    taken_ += 1;
  }

  // No copy may be in flight when its memory serves again, or when the workgroup ends.
  void finish() override {
    if (role_ == Role::Producer) return;
    if_(handover_.has_maps && local_index() == 0, [&] {
      for_({taken_.get(), committed_.get(), 1, Unroll::Never},
           [&](const Word& step) { handover_.wait(handover_.full(step), step); });
    });
    shared_barrier();
    // The other workgroup of a pair may still arrive at them.
    if (!handover_.is_paired) if_(local_index() == 0, [&] { handover_.destroy(); });
    otherwise_->finish();
  }

 private:
  void with_maps(const Body& body, const Body& without) const {
    role_ == Role::Producer ? body() : if_(handover_.has_maps, body).else_(without);
  }

  void as_producer(const Body& body) const {
    if (role_ == Role::Producer) body();
    if (role_ == Role::Both) if_(local_index() == 0, body);
  }

  Handover handover_;
  Role role_;
  std::unique_ptr<LoweredPipeline> otherwise_;
  Var<std::uint32_t> committed_{0};
  Var<std::uint32_t> taken_{0};
};

}  // namespace

void Handover::create() const {
  const std::uint32_t teams = Trace::current().function.workgroup_size / team_size * (is_paired ? 2 : 1);
  for (unsigned stage = 0; stage < stages; ++stage) {
    act(full(stage), StageAction::Create, 1);
    act(given_up(stage), StageAction::Create, teams);
  }
  Trace::current().emit({.op = ir::Op::AsyncFence});
}

void Handover::destroy() const {
  for (unsigned k = 0; k < 2 * stages; ++k) act(k, StageAction::Destroy);
}

void Handover::act(const Word& barrier, StageAction action, const Word& number) const {
  emit_access(ir::Op::StageBarrier, barriers_.memory(), {barrier, Word(static_cast<std::uint32_t>(action)), number});
}

void Handover::wait(const Word& barrier, const Word& step) const { act(barrier, StageAction::Wait, step / stages % 2); }

Value<> Handover::address_of(const Word& barrier) const {
  return emit_access(ir::Op::SharedAddress, barriers_.memory(), {barrier});
}

std::unique_ptr<LoweredPipeline> pipeline_of_tensor_copies(const Handover& handover, Role role) {
  return std::make_unique<TensorCopies>(handover, role);
}

void split_roles(const Handover& handover, const Body& producer, const Body& consumer) {
  // The optimiser takes every thread's number to be within the workgroup.
  const Word thread = opaque(local_index());
  const std::uint32_t consumers = Trace::current().function.workgroup_size;
  if_(thread == 0, [&] { handover.create(); });
  handover.act(0, handover.is_paired ? StageAction::MeetPair : StageAction::MeetAll);
  // The shuffle shows NVIDIA's compiler that a whole team takes one branch, so it keeps their counters in one place.
  if_(subgroup_shuffle(thread, 0) >= consumers, [&] {
    handover.act(0, StageAction::BecomeProducer);
    if_(thread == consumers && handover.has_maps, producer);
  }).else_([&] {
    handover.act(0, StageAction::BecomeConsumer);
    consumer();
  });
  // Neither may end while the other can still reach into its memory.
  if (handover.is_paired) handover.act(0, StageAction::MeetPair);
}

std::pair<Value<>, Value<bool>> tensor_map_of(const lang::MemoryRef& buffer, const lang::TensorLayout& layout,
                                              tiles::Sides sides, bool is_for_pair) {
  const unsigned run = 16 / size_of(buffer.type);
  const Index longest_stride = (1LL << 40) / size_of(buffer.type);
  const Value<UIndex> offset = cast<UIndex>(layout.offset());
  Value<bool> is_valid = offset % run == 0;
  Tuple axes;
  for (std::size_t axis = layout.rank(); axis-- > 0;) {
    const Value<Index> length = layout.shape(axis);
    const Value<Index> stride = layout.stride(axis);
    const Value<bool> has_fit_stride =
        axes.empty() ? stride == 1 : stride > 0 && stride < longest_stride && (stride & (run - 1)) == 0;
    is_valid = is_valid && has_fit_stride && length > 0 && length <= farthest_corner;
    axes.insert(axes.end(), {cast<std::uint64_t>(length), cast<std::uint64_t>(stride)});
  }
  const tiles::Sides box = box_of(buffer.type, sides, is_for_pair);
  const Tuple operands = joined({offset, is_valid, Word(box.rows), Word(box.columns)}, axes);
  return {emit_access(ir::Op::TensorMap, buffer, operands, DType::U64), is_valid};
}

}  // namespace treadle::passes
