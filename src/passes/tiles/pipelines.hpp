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

/// Whether the target is a GPU without those.
inline bool pipelines_through_registers(const Target& target) {
  return !target.has_tensor_cores && target.execution == Execution::Parallel;
}

/// How many of a pipeline's stages of windows take Shared memory.
inline unsigned shared_stages(const Target& target, unsigned stages) {
  return pipelines_through_registers(target) ? 1 : stages;
}

/// A tile that a pipeline fills with windows of one buffer.
struct FilledTile {
  tiles::Staged tile;
  lang::MemoryRef buffer;
  bool is_aligned;  ///< Whether the buffer starts at a multiple of 16 bytes.
};

/// For such a GPU. A thread loads its runs into registers, and stores them at the next take(), so that the
/// loads overlap the work between. Such a tile has just one stage in Shared memory, since a second costs more in
/// resident workgroups than it saves in barriers.
std::unique_ptr<LoweredPipeline> pipeline_through_registers(unsigned stages, const std::vector<FilledTile>& tiles);

}  // namespace treadle::passes
