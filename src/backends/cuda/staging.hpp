// Large copies between pageable memory and a GPU.
//
// The driver stages such a copy through one pinned buffer on one thread, at a quarter of the bus's speed. Here several
// threads each copy into or out of one pinned buffer while another is in flight. Pinning is slow, so the buffers stay.
#pragma once

#include <map>

#include "backends/cuda/objects.hpp"
#include "base/fork.hpp"

namespace treadle::cuda {

/// Any thread may use it.
class Staging {
 public:
  explicit Staging(Context context);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Pinned memory for the application, which the driver copies at full speed by itself.
  std::shared_ptr<std::byte> allocate(std::uint64_t bytes);

  /// Whether a copy to or from this memory gains by the two below.
  bool is_worth_using(std::span<const std::byte> host);
  /// These wait for the copy, and for nothing that was enqueued before it.
  void upload(DevicePointer to, std::span<const std::byte> from);
  void download(std::span<std::byte> to, DevicePointer from);

 private:
  class Lane;
  class Pieces;

  void run_lanes(std::uint64_t bytes, const std::function<void(Lane&, Pieces&)>& copy);

  Context context_;
  Mutex copying_;  ///< Guards the lanes. One copy at a time fills the bus.
  std::vector<std::unique_ptr<Lane>> lanes_;
  Mutex mutex_;
  std::map<const std::byte*, std::uint64_t> allocated_;
};

}  // namespace treadle::cuda
