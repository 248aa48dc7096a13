#pragma once

#include "backends/webgpu/transfers.hpp"

namespace treadle::webgpu {

/// Makes marks, whose timestamps share query sets. The caller holds the context's lock.
class Marks {
 public:
  Marks(Context& context, Batch& batch, Transfers& transfers, bool has_timestamps)
      : context_(context), batch_(batch), transfers_(transfers), has_timestamps_(has_timestamps) {}

  /// Without timestamps it waits, and reads the host's clock.
  std::unique_ptr<backend::Mark> make();

 private:
  class WebGpuMark;

  /// In seconds from any fixed moment.
  double read(WGPUQuerySet queries, std::uint32_t index);

  Context& context_;
  const Api& wgpu_ = context_.wgpu;
  Batch& batch_;
  Transfers& transfers_;
  bool has_timestamps_;
  std::shared_ptr<Owned<WGPUQuerySet>> queries_;
  std::uint64_t made_ = 0;
  Owned<WGPUBuffer> resolved_;
  std::optional<std::uint64_t> first_tick_;
};

}  // namespace treadle::webgpu
