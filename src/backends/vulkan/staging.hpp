#pragma once

#include "backends/vulkan/timeline.hpp"

namespace treadle::vulkan {

/// Moves bytes between the host and a buffer. Transfers take turns at a few mapped buffers, so that the host's copy of
/// one piece overlaps the device's copy of another. Any thread may call it.
class Staging {
 public:
  Staging(const Context& context, Timeline& timeline) : context_(context), timeline_(timeline) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { timeline_.drain(); }

  /// It waits only if the device is still to read every stage.
  void upload(BufferPlace to, std::span<const std::byte> bytes);
  void download(BufferPlace from, std::span<std::byte> bytes);

 private:
  struct Stage {
    std::optional<MemoryBlock> memory;
    U64 bytes = 0;
    Serial last_use = 0;
  };

  /// Waits until the device is done with the stage, and makes it at least this large.
  void reserve(Stage& stage, U64 bytes, MemoryUse use);

  const Context& context_;
  Timeline& timeline_;
  std::mutex uploading_;
  std::array<Stage, 3> up_;
  std::size_t current_ = 0;  ///< Small uploads fill this stage one after another.
  U64 filled_ = 0;
  std::mutex downloading_;
  std::array<Stage, 2> down_;
};

}  // namespace treadle::vulkan
