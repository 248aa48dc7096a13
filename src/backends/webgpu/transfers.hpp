#pragma once

#include <array>

#include "backends/webgpu/batch.hpp"

namespace treadle::webgpu {

/// Moves bytes between the host and a buffer at any offset. Large transfers take turns at two staging buffers, so that
/// the host's copy of one piece overlaps the device's copy of another. The caller holds the context's lock.
class Transfers {
 public:
  /// Up to so many bytes need no staging buffer.
  static constexpr std::uint64_t small_upload = 64 << 10;

  Transfers(Context& context, Batch& batch) : context_(context), batch_(batch) {}

  /// It lets go of the lock while it fills a staging buffer, so the caller allows only one large upload at a time.
  void upload(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes);
  void download(WGPUBuffer from, std::uint64_t offset, std::span<std::byte> bytes);

 private:
  struct Stage {
    Owned<WGPUBuffer> buffer;
    WGPUSubmissionIndex last_use = 0;
  };

  void upload_words(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes);
  void upload_part_of_word(WGPUBuffer to, std::uint64_t offset, std::span<const std::byte> bytes);
  void prepare(Stage& stage, WGPUBufferUsage usage);
  std::byte* map(const Stage& stage, WGPUMapMode mode, std::uint64_t bytes);

  Context& context_;
  const Api& wgpu_ = context_.wgpu;
  Batch& batch_;
  std::array<Stage, 2> up_;
  std::array<Stage, 2> down_;
  std::size_t uploads_ = 0;
};

}  // namespace treadle::webgpu
