// Plans for browsers: standard WGSL within WebGPU's default limits, and a manifest that web/treadle.js runs.
#pragma once

#include <map>

#include "treadle/runtime/plan.hpp"

namespace treadle {

/// The buffers and numbers of an exported plan that its page knows by name. Each name is used once.
class Ports {
 public:
  /// A new buffer that the page may write, read and bind. It starts as zeros.
  Buffer<> buffer(const std::string& name, DType type, std::uint64_t size);
  template <class T>
  Buffer<T> buffer(const std::string& name, std::uint64_t size) {
    return Buffer<T>(buffer(name, dtype_of<T>, size));
  }
  /// A number that the page may set for each run: a bool, an integer or an f32.
  Param scalar(const std::string& name, Scalar usual);

  /// A buffer whose first contents are exported with the plan.
  template <std::ranges::contiguous_range Items>
  auto constant(const Items& items) {
    return Stream(device_).upload(items);
  }

 private:
  friend class PlanExporter;
  explicit Ports(Device device) : device_(std::move(device)) {}
  void require_new(const std::string& name) const;

  Device device_;
  std::map<std::string, Buffer<>> buffers_;
  std::map<std::string, Param> scalars_;
};

/// Records as a Plan does, for a device that has only what the WebGPU standard promises, and writes plan.json, the
/// shaders and any constants into `folder`, which is made if need be. It needs no GPU. A kernel that prints or needs
/// f64 throws UnsupportedError, and nothing is written.
void export_plan(const std::string& folder, const std::function<void(Stream&, Ports&)>& record);

}  // namespace treadle
