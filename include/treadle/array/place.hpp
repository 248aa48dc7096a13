#pragma once

#include "treadle/array/item_type.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Where an array's work runs: on one device, or "auto", which chooses for each graph by its cost.
class Place {
 public:
  /// What TREADLE_DEVICE names, or "auto".
  Place();
  /// "auto", which opens nothing, or a name that Device() takes.
  Place(std::string_view name);
  Place(const char* name) : Place(std::string_view(name)) {}
  Place(const Device& device) : device_(device) {}
  /// "auto", whatever TREADLE_DEVICE says.
  static Place automatic() { return Place(std::nullopt); }

  /// Nothing for "auto".
  const std::optional<Device>& device() const { return device_; }
  std::string name() const { return device_ ? device_->name() : "auto"; }
  /// float64, or float32 on a device without it. For "auto" it is float64.
  ItemType default_float() const;

  bool operator==(const Place&) const = default;

 private:
  explicit Place(std::nullopt_t /*unused*/) {}

  std::optional<Device> device_;
};

/// The stream that takes this thread's array work on a device. synchronize() covers what is put on it straight after
/// this call.
Stream& stream_of(const Device& device);

}  // namespace treadle
