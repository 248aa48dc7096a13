#include "runtime/memory/pool.hpp"

#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

// Sizes come in steps of a sixteenth, so that near ones share blocks, and of at most 2 MiB, so that little is wasted.
std::uint64_t size_class(std::uint64_t bytes) {
  const std::uint64_t step = std::clamp<std::uint64_t>(std::bit_floor(bytes) / 16, 256, 2 << 20);
  return round_up(std::max<std::uint64_t>(bytes, 1), step);
}

}  // namespace

Block Pool::take(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t room = limit_ - used_bytes_;
  if (bytes > room || size_class(bytes) > room) refuse(bytes, concat("the limit is ", byte_size(limit_)));
  bytes = size_class(bytes);

  Block block;
  auto near = free_.lower_bound(bytes);
  const auto is_near = [&] { return near != free_.end() && near->first <= bytes + bytes / 8; };
  while (is_near() && near->second.empty()) ++near;
  if (is_near()) {
    block = std::move(near->second.back());
    near->second.pop_back();
    free_bytes_ -= block.bytes;
  } else {
    const bool hoarding = free_bytes_ > std::max<std::uint64_t>(peak_bytes_, 64 << 20);
    if (hoarding || free_bytes_ + bytes > room) drop_free_blocks();
    block = allocate(bytes);
  }
  used_bytes_ += block.bytes;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
  recent_peak_bytes_ = std::max(recent_peak_bytes_, used_bytes_);
  return block;
}

Block Pool::allocate(std::uint64_t bytes) {
  const std::uint64_t segment_bytes = properties_.target.binding.segment_bytes;
  Block block;
  while (block.bytes < bytes) {
    const std::uint64_t part = std::min(segment_bytes, bytes - block.bytes);
    try {
      block.segments.push_back(driver_.allocate(part));
      block.bytes += part;
    } catch (const OutOfMemoryError&) {
      if (free_bytes_ == 0) refuse(bytes, "the device has no more");
      drop_free_blocks();
    }
  }
  return block;
}

void Pool::refuse(std::uint64_t bytes, std::string_view reason) const {
  throw OutOfMemoryError(concat(properties_.name, ": cannot allocate ", byte_size(bytes), " beside the ",
                                byte_size(used_bytes_), " in use: ", reason));
}

void Pool::give_back(Block block) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t bytes = block.bytes;
  used_bytes_ -= bytes;
  if (!reuses_) return;
  free_bytes_ += bytes;
  free_[bytes].push_back(std::move(block));
}

void Pool::drop_free_blocks() {
  free_.clear();
  free_bytes_ = 0;
}

void Pool::trim() {
  const std::scoped_lock lock(mutex_);
  drop_free_blocks();
}

void Pool::reset_peak() {
  const std::scoped_lock lock(mutex_);
  recent_peak_bytes_ = used_bytes_;
}

void Pool::report(Counters& counters) {
  const std::scoped_lock lock(mutex_);
  counters.bytes_in_use = used_bytes_;
  counters.peak_bytes = recent_peak_bytes_;
  counters.pooled_bytes = free_bytes_;
  counters.limit_bytes = limit_;
}

}  // namespace treadle
