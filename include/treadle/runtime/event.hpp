#pragma once

#include "treadle/runtime/device.hpp"

namespace treadle {

namespace backend {
class Mark;
}

/// A point in a stream's work, from Stream::record(). Copies share it, and any thread may use it.
class Event {
 public:
  /// Whether all the work before it has finished.
  bool is_done() const;
  /// Waits for that. A kernel's failure is left for the stream, or for a read of what it wrote, to throw.
  void synchronize() const;
  /// Waits for both, and gives the time between them by the device's clock. They are of one device.
  double seconds_since(const Event& earlier) const;

 private:
  friend class Stream;
  Event(Device device, std::shared_ptr<backend::Mark> mark) : device_(std::move(device)), mark_(std::move(mark)) {}

  Device device_;
  std::shared_ptr<backend::Mark> mark_;
};

}  // namespace treadle
