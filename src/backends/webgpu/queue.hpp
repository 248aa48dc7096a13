#pragma once

#include "backends/webgpu/adapters.hpp"
#include "backends/webgpu/marks.hpp"

namespace treadle::webgpu {

/// A device has one WGPUQueue, so all its streams fill one batch and are in order with each other.
struct SharedQueue {
  SharedQueue(Context& context, const Capabilities& capabilities)
      : context(context),
        batch(context, capabilities.is_software),
        transfers(context, batch),
        marks(context, batch, transfers, capabilities.has_timestamps) {}

  Context& context;
  Batch batch;
  Transfers transfers;
  Marks marks;
  std::mutex uploading;  ///< Held for the whole of a large upload, and taken before the context's lock.
};

std::unique_ptr<backend::Queue> make_queue(SharedQueue& shared);

}  // namespace treadle::webgpu
