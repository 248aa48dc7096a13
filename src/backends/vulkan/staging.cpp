#include "backends/vulkan/staging.hpp"

#include <cstring>

#include "treadle/base/arithmetic.hpp"

namespace treadle::vulkan {
namespace {

constexpr U64 stage_bytes = 4 << 20;
/// Drivers copy whole vectors where both sides are aligned.
constexpr U64 piece_alignment = 16;

}  // namespace

MemoryBlock& Staging::memory_of(Stage& stage, MemoryUse use) {
  if (!stage.memory) stage.memory.emplace(context_, stage_bytes, use);
  return *stage.memory;
}

// The memory is coherent, and a submission makes the host's earlier writes to such memory visible.
void Staging::upload(BufferPlace to, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(uploading_);
  for (U64 done = 0; done < bytes.size();) {
    const U64 piece = std::min<U64>(stage_bytes, bytes.size() - done);
    if (filled_ + piece > stage_bytes) {
      timeline_.flush();
      const std::size_t next = (current_ + 1) % up_.size();
      timeline_.wait(up_.at(next).last_use);
      current_ = next;
      filled_ = 0;
    }
    Stage& stage = up_.at(current_);
    const MemoryBlock& memory = memory_of(stage, MemoryUse::Upload);
    std::memcpy(memory.mapped() + filled_, &bytes[done], piece);
    stage.last_use = timeline_.copy({to.buffer, to.offset + done}, {memory.buffer(), filled_}, piece);
    filled_ += round_up(piece, piece_alignment);
    done += piece;
  }
}

void Staging::download(BufferPlace from, std::span<std::byte> bytes) {
  const std::scoped_lock lock(downloading_);
  const auto piece_at = [&](U64 start) { return std::min<U64>(stage_bytes, bytes.size() - start); };
  const auto stage_for = [&](U64 start) -> Stage& { return down_.at(start / stage_bytes % down_.size()); };
  const auto request = [&](U64 start) {
    if (start >= bytes.size()) return;
    Stage& stage = stage_for(start);
    const BufferPlace to = {memory_of(stage, MemoryUse::Download).buffer()};
    stage.last_use = timeline_.copy(to, {from.buffer, from.offset + start}, piece_at(start));
    timeline_.flush();
  };

  request(0);
  for (U64 start = 0; start < bytes.size(); start += stage_bytes) {
    request(start + stage_bytes);
    const Stage& stage = stage_for(start);
    timeline_.wait(stage.last_use);
    stage.memory->invalidate(piece_at(start));
    std::memcpy(&bytes[start], stage.memory->mapped(), piece_at(start));
  }
}

}  // namespace treadle::vulkan
