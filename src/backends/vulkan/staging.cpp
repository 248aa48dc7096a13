#include "backends/vulkan/staging.hpp"

#include <algorithm>
#include <bit>

#include "backends/host/thread_pool.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::vulkan {
namespace {

/// Drivers copy whole vectors where both sides are aligned.
constexpr U64 piece_alignment = 16;

/// A transfer needs several pieces to overlap its copies. Large ones give all cores a share, but pinning them is slow.
U64 stage_bytes_for(U64 transfer_bytes) {
  return std::clamp<U64>(std::bit_floor(transfer_bytes / 8), 4 << 20, 16 << 20);
}

}  // namespace

void Staging::reserve(Stage& stage, U64 bytes, MemoryUse use) {
  timeline_.wait(stage.last_use);
  if (stage.bytes >= bytes) return;
  stage.bytes = 0;
  stage.memory.emplace(context_, bytes, use);
  stage.bytes = bytes;
}

// The memory is coherent, and a submission makes the host's earlier writes to such memory visible.
void Staging::upload(BufferPlace to, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(uploading_);
  const U64 stage_bytes = stage_bytes_for(bytes.size());
  for (U64 done = 0; done < bytes.size();) {
    const U64 piece = std::min<U64>(stage_bytes, bytes.size() - done);
    if (filled_ + piece > up_.at(current_).bytes) {
      timeline_.flush();
      const std::size_t next = (current_ + 1) % up_.size();
      reserve(up_.at(next), stage_bytes, MemoryUse::Upload);
      current_ = next;
      filled_ = 0;
    }
    Stage& stage = up_.at(current_);
    const MemoryBlock& memory = *stage.memory;
    host::copy_on_all_cores(memory.mapped() + filled_, &bytes[done], piece);
    stage.last_use = timeline_.copy({to.buffer, to.offset + done}, {memory.buffer(), filled_}, piece);
    filled_ += round_up(piece, piece_alignment);
    done += piece;
  }
}

void Staging::download(BufferPlace from, std::span<std::byte> bytes) {
  const std::scoped_lock lock(downloading_);
  const U64 stage_bytes = stage_bytes_for(bytes.size());
  const auto piece_at = [&](U64 start) { return std::min<U64>(stage_bytes, bytes.size() - start); };
  const auto stage_for = [&](U64 start) -> Stage& { return down_.at(start / stage_bytes % down_.size()); };
  const auto request = [&](U64 start) {
    if (start >= bytes.size()) return;
    Stage& stage = stage_for(start);
    reserve(stage, stage_bytes, MemoryUse::Download);
    stage.last_use = timeline_.copy({stage.memory->buffer()}, {from.buffer, from.offset + start}, piece_at(start));
    timeline_.flush();
  };

  request(0);
  for (U64 start = 0; start < bytes.size(); start += stage_bytes) {
    request(start + stage_bytes);
    const Stage& stage = stage_for(start);
    timeline_.wait(stage.last_use);
    stage.memory->invalidate(piece_at(start));
    host::copy_on_all_cores(&bytes[start], stage.memory->mapped(), piece_at(start));
  }
}

}  // namespace treadle::vulkan
