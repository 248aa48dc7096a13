#include "backends/cuda/staging.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "backends/host/thread_pool.hpp"
#include "base/system.hpp"

namespace treadle::cuda {
namespace {

constexpr std::uint64_t piece_bytes = 2 << 20;
/// A lane needs a few pieces to overlap its copies, and to repay waking its thread.
constexpr std::uint64_t least_lane_bytes = 2 * piece_bytes;
/// This many threads fill PCIe 5.
constexpr unsigned most_lanes = 14;

std::shared_ptr<std::byte> pin(Context context, std::uint64_t bytes) {
  const Current current(context);
  void* memory = nullptr;
  context.api.check(context.api.cuMemHostAlloc(&memory, bytes, 0), "pin host memory");
  return {static_cast<std::byte*>(memory), [context](std::byte* pinned) {
            const Current freeing(context);
            context.api.cuMemFreeHost(pinned);
          }};
}

}  // namespace

/// Hands out the pieces of one copy.
class Staging::Pieces {
 public:
  struct Piece {
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;  ///< 0 once there are no more.
  };

  explicit Pieces(std::uint64_t bytes) : bytes_(bytes) {}

  Piece next() {
    const std::uint64_t start = std::min(next_.fetch_add(piece_bytes), bytes_);
    return {start, std::min(piece_bytes, bytes_ - start)};
  }

 private:
  std::uint64_t bytes_;
  std::atomic<std::uint64_t> next_ = 0;
};

/// One thread's two buffers, each with a stream.
class Staging::Lane {
 public:
  explicit Lane(Context context) : context_(context), memory_(pin(context, 2 * piece_bytes)) {
    for (Owned& stream : streams_)
      api_.check(api_.cuStreamCreate(stream.place(), stream_non_blocking), "make a stream");
  }

  void upload(DevicePointer to, std::span<const std::byte> from, Pieces& pieces) const {
    unsigned side = 0;
    for (Pieces::Piece piece = pieces.next(); piece.bytes != 0; piece = pieces.next(), side ^= 1) {
      wait(side);
      std::memcpy(buffer(side), &from[piece.start], piece.bytes);
      api_.check(api_.cuMemcpyHtoDAsync_v2(to + piece.start, buffer(side), piece.bytes, stream(side)), "upload");
    }
    wait(0);
    wait(1);
  }

  void download(std::span<std::byte> to, DevicePointer from, Pieces& pieces) const {
    const auto fetch_next = [&](unsigned side) {
      const Pieces::Piece piece = pieces.next();
      if (piece.bytes != 0) {
        api_.check(api_.cuMemcpyDtoHAsync_v2(buffer(side), from + piece.start, piece.bytes, stream(side)), "download");
      }
      return piece;
    };
    unsigned side = 0;
    for (Pieces::Piece piece = fetch_next(side); piece.bytes != 0; side ^= 1) {
      const Pieces::Piece arrived = std::exchange(piece, fetch_next(side ^ 1));
      wait(side);
      std::memcpy(&to[arrived.start], buffer(side), arrived.bytes);
    }
  }

 private:
  std::byte* buffer(unsigned side) const { return memory_.get() + side * piece_bytes; }
  Handle stream(unsigned side) const { return streams_.at(side).get(); }
  void wait(unsigned side) const { api_.check(api_.cuStreamSynchronize(stream(side)), "finish a copy"); }

  Context context_;
  const DriverApi& api_ = context_.api;
  std::shared_ptr<std::byte> memory_;
  std::array<Owned, 2> streams_ = {{{context_, api_.cuStreamDestroy_v2}, {context_, api_.cuStreamDestroy_v2}}};
};

Staging::Staging(Context context) : context_(context), lanes_(std::min(system::core_count(), most_lanes)) {}

Staging::~Staging() = default;

std::shared_ptr<std::byte> Staging::allocate(std::uint64_t bytes) {
  std::shared_ptr<std::byte> memory = pin(context_, bytes);
  const std::scoped_lock lock(mutex_);
  allocated_[memory.get()] = bytes;
  return {memory.get(), [this, memory](std::byte* start) mutable {
            const std::scoped_lock freeing(mutex_);
            allocated_.erase(start);
            memory.reset();
          }};
}

bool Staging::is_worth_using(std::span<const std::byte> host) {
  if (host.size() < 2 * least_lane_bytes || lanes_.size() == 1) return false;
  const std::scoped_lock lock(mutex_);
  const auto after = allocated_.upper_bound(host.data());
  return after == allocated_.begin() || std::prev(after)->first + std::prev(after)->second <= host.data();
}

void Staging::run_lanes(std::uint64_t bytes, const std::function<void(Lane&, Pieces&)>& copy) {
  const std::scoped_lock lock(copying_);
  Pieces pieces(bytes);
  const auto lanes = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes / least_lane_bytes, lanes_.size()));
  host::run_on_all_cores(lanes, [&](std::uint32_t first, std::uint32_t /*end*/) {
    const Current current(context_);
    if (!lanes_[first]) lanes_[first] = std::make_unique<Lane>(context_);
    copy(*lanes_[first], pieces);
  });
}

void Staging::upload(DevicePointer to, std::span<const std::byte> from) {
  run_lanes(from.size(), [&](const Lane& lane, Pieces& pieces) { lane.upload(to, from, pieces); });
}

void Staging::download(std::span<std::byte> to, DevicePointer from) {
  run_lanes(to.size(), [&](const Lane& lane, Pieces& pieces) { lane.download(to, from, pieces); });
}

}  // namespace treadle::cuda
