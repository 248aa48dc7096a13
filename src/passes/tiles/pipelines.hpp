// The ways in which a pipeline's stages are filled and handed over. Each is made where its Op::StartPipeline was.
#pragma once

#include <map>

#include "lang/tiles/placement.hpp"
#include "lang/tiles/staged.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// An Op::TileCopy.
struct TileCopy {
  tiles::Placement placement() const { return {layout, buffer, corner, to.stored()}; }

  tiles::Staged to;
  lang::MemoryRef buffer;
  lang::TensorLayout layout;
  Tuple corner;
  Value<> map;               ///< Its Op::TensorMap, if its pipeline has them.
  bool is_for_pair = false;  ///< Whether the workgroups of a pair each copy half of it for both.
};

class LoweredPipeline {
 public:
  LoweredPipeline() = default;
  LoweredPipeline(const LoweredPipeline&) = delete;
  LoweredPipeline& operator=(const LoweredPipeline&) = delete;
  virtual ~LoweredPipeline() = default;

  virtual void copy(const TileCopy& copy) = 0;
  virtual void commit() = 0;
  virtual void take() = 0;
  /// After its last use. It waits for the copies that were not taken, so that their memory can serve again.
  virtual void finish() = 0;
};

/// Every thread starts copy_async() of its runs, and a barrier hands each stage over.
std::unique_ptr<LoweredPipeline> pipeline_of_async_copies(unsigned stages, Unroll unroll);

/// For a GPU without those. A thread loads its runs into registers, and stores them at the next take(), so that the
/// loads overlap the work between. `rings` are the first stages of the tiles that windows fill.
std::unique_ptr<LoweredPipeline> pipeline_through_registers(unsigned stages, const std::vector<tiles::Staged>& rings);

}  // namespace treadle::passes
