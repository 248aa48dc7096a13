// A queue's transfers for whole buffers, cut at their segments.
#pragma once

#include "runtime/device/device_state.hpp"

namespace treadle {

void upload_to(backend::Queue& queue, const BufferRange& to, std::span<const std::byte> bytes);
void download_from(backend::Queue& queue, const BufferRange& from, std::span<std::byte> bytes);
void copy_between(backend::Queue& queue, const BufferRange& to, const BufferRange& from);

}  // namespace treadle
