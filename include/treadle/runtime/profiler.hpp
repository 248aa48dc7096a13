#pragma once

#include "treadle/runtime/device.hpp"

namespace treadle {

/// What a span timed. The launches of a Plan are one span.
enum class Activity : std::uint8_t { Kernel, Plan, Upload, Download, Copy, Compile };

/// One launch, replay, transfer, copy or compile.
struct ProfiledSpan {
  Activity activity = Activity::Kernel;
  std::string name;          ///< A kernel's, or else the activity's.
  std::size_t device = 0;    ///< Its position among the profiler's devices.
  std::uint64_t stream = 0;  ///< From 1 in the order that the device's streams were made. 0 for a compile.
  std::uint64_t size = 0;    ///< A launch's items, a plan's launches, or a transfer's bytes.
  double start = 0;          ///< In seconds since the profiler was made.
  double seconds = 0;        ///< By the device's clock, and for a compile by the host's.
};

/// Times all work that any thread gives to some devices while it lives. Each timed call costs a few microseconds more,
/// and on WebGPU a few dozen. A device has one profiler at a time.
class Profiler {
 public:
  /// Starts at once. Throws ArgumentError if one of the devices has a profiler already.
  explicit Profiler(const std::vector<Device>& devices);
  explicit Profiler(const Device& device) : Profiler(std::vector{device}) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// Waits for the work so far, and gives it in the order that it started.
  std::vector<ProfiledSpan> spans() const;

  /// Writes those as JSON that Perfetto and chrome://tracing open: a process for each device, and a row for each
  /// stream. Throws ArgumentError if the file cannot be written.
  void write_chrome_trace(const std::string& path) const;

 private:
  void detach();

  std::vector<Device> devices_;
};

}  // namespace treadle
