// Pipelines that Hopper's copy engine fills.
//
// Each stage has two barrier objects. A phase of the first ends when the stage is full, and one of the second when
// every team has given it up. One thread is the producer, and waits for the second before it refills a stage. So no
// team waits for another.
#pragma once

#include "ir/matrix_forms.hpp"
#include "passes/tiles/pipelines.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::passes {

/// The barrier objects of one pipeline.
class Handover {
 public:
  /// Unless `has_maps`, which the launch's strides decide, they go unused and the pipeline has asynchronous copies.
  Handover(unsigned stages, const Value<bool>& has_maps, bool is_paired)
      : stages(stages), has_maps(has_maps), is_paired(is_paired), barriers_(2ULL * stages) {}

  /// One thread calls each of these two.
  void create() const;
  void destroy() const;

  tiles::Word full(const tiles::Word& step) const { return step % stages; }
  tiles::Word given_up(const tiles::Word& step) const { return step % stages + stages; }
  void act(const tiles::Word& barrier, ir::StageAction action, const tiles::Word& number = 0) const;
  void wait(const tiles::Word& barrier, const tiles::Word& step) const;
  Value<> address_of(const tiles::Word& barrier) const;

  unsigned stages;
  Value<bool> has_maps;
  bool is_paired;

 private:
  Shared<std::uint64_t> barriers_;
};

/// The part that the threads which run the code being traced have in a pipeline.
enum class Role : std::uint8_t {
  Both,  ///< The first of them is the producer too.
  Producer,
  Consumer,
};

std::unique_ptr<LoweredPipeline> pipeline_of_tensor_copies(const Handover& handover, Role role);

/// Has the launch add a warpgroup, one thread of which runs `producer`. The kernel's own threads run `consumer`, with
/// the registers that the others give up.
void split_roles(const Handover& handover, const Body& producer, const Body& consumer);

/// Emits the Op::TensorMap of a copy's tensor, and gives it and whether the engine can read that tensor.
std::pair<Value<>, Value<bool>> tensor_map_of(const lang::MemoryRef& buffer, const lang::TensorLayout& layout,
                                              tiles::Sides sides, bool is_for_pair);

}  // namespace treadle::passes
