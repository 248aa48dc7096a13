// Pipelines as they are traced. lower_tiles() chooses how their stages are filled and handed over.
#include "lang/tiles/stages.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/placement.hpp"
#include "lang/trace.hpp"

namespace treadle::tiles {

void Stages::Filling::copy(std::size_t slot, const Window& window) const {
  Trace& trace = Trace::current(window.where);
  const auto access = [&](ir::Op op, DType type, const lang::MemoryRef& memory, const Tuple& operands) {
    return trace.emit(
        {.op = op, .type = type, .bounds = Bounds::Unchecked, .immediate = memory.memory, .where = window.where},
        operands);
  };
  if (window.memory.trace != trace.serial() || trace.function.memories[window.memory.memory].space != ir::Space::Buffer)
    ir::reject(window.where, "a pipeline's windows are of the kernel's arguments");
  const Value<> address = access(ir::Op::Address, DType::U64, window.memory, {cast<UIndex>(window.layout.offset())});
  Tuple operands = {tiles[slot].place(0, 0), address, pipeline};
  for (std::size_t axis = 0; axis < window.corner.size(); ++axis)
    operands.insert(operands.end(), {window.layout.shape(axis), window.layout.stride(axis), window.corner[axis]});
  access(ir::Op::TileCopy, DType::U32, tiles[slot].items.memory(), operands);
}

Stages::Stages(const Operand& steps, const std::vector<Slot>& slots, unsigned count, Fill fill)
    : steps_(cast<Index>(steps)), count_(count), fill_(std::move(fill)), taken_({Word(0)}) {
  const Where& where = steps.where;
  if (count < 2 || count > ir::most_pipeline_stages)
    ir::reject(where, concat("a pipeline has 2 to ", ir::most_pipeline_stages, " stages, not ", count));
  Tuple operands = {Word(count)};
  for (const Slot& slot : slots) {
    const Distribution is_possible(slot.sides, where);
    rings_.emplace_back(slot.type, slot.sides, count, where);
    if (slot.is_same_in_pairs) operands.push_back(rings_.back().place(0, 0));
  }
  pipeline_ = Trace::current(where).emit({.op = ir::Op::StartPipeline, .where = where}, operands);
  if (count == 2) {
    fetch(0, where);
  } else {
    for_({0, count - 1, 1, Unroll::Never}, [&](const Word& step) { fetch(step, where); });
  }
}

void Stages::fetch(const Word& step, const Where& where) const {
  if_({step < steps_, where}, [&] {
    fill_(step, {pipeline_, map_list(rings_, [&](const Staged& ring) { return ring.at_stage(step % count_); })});
  });
  Trace::current(where).emit({.op = ir::Op::CommitStage, .where = where}, {pipeline_});
}

std::vector<Tile> Stages::take(const Where& where) const {
  const Word present = taken_.get(where)[0];
  taken_.set({present + 1}, where);
  Trace::current(where).emit({.op = ir::Op::TakeStage, .where = where}, {pipeline_});
  fetch(present + (count_ - 1), where);
  *last_take_ = Trace::position_of(present);
  return map_list(rings_, [&](const Staged& ring) {
    const auto stage = std::make_shared<Staged>(ring.at_stage(present % count_));
    stage->last_take = last_take_;
    stage->own_take = *last_take_;
    return Tile(stage);
  });
}

Pipeline::Pipeline(const Operand& steps, Windows windows, unsigned stages) {
  const std::vector<Stages::Slot> slots = map_list(windows(0), [](const Window& window) {
    require_readable(window);
    return Stages::Slot{window.memory.type, window.sides};
  });
  auto fill = [windows = std::move(windows)](const Value<Index>& step, const Stages::Filling& stage) {
    const std::vector<Window> given = windows(step);
    for (std::size_t k = 0; k < given.size(); ++k) {
      if (given.size() != stage.tiles.size() || given[k].sides != stage.tiles[k].sides() ||
          given[k].memory.type != stage.tiles[k].items.type()) {
        ir::reject(given[k].where, "a pipeline's windows must have the same sides and types in each iteration");
      }
      stage.copy(k, given[k]);
    }
  };
  stages_ = std::make_shared<const Stages>(steps, slots, stages, std::move(fill));
}

// The pipeline's own count chooses the memory, so that a wrong step cannot reach outside it.
std::vector<Tile> Pipeline::take(const Operand& step) const {
  const Word present = stages_->next();
  check({cast<Index>(step) == present && present < stages_->steps(), step.where},
        "a pipeline's steps are taken in order from 0, each once, and with none skipped");
  return stages_->take(step.where);
}

}  // namespace treadle::tiles
