#pragma once

#include <memory>
#include <mutex>

#include "backends/vulkan/capabilities.hpp"

namespace treadle::vulkan {

struct Destroyer {
  Handle device = nullptr;
  Destroy* destroy = nullptr;

  void operator()(Handle object) const { destroy(device, object, nullptr); }
};

/// An object of a device, which outlives it.
using Owned = std::unique_ptr<void, Destroyer>;

/// A VkDevice and the one queue of it that Treadle submits to.
struct DeviceHandles {
  Handle device = nullptr;
  U32 queue_family = 0;
  Handle queue = nullptr;             ///< Null for the family's first.
  std::mutex* queue_mutex = nullptr;  ///< An application's, if it has one.
  bool is_adopted = false;
};

/// Opens a device with all of the adapter's features.
DeviceHandles open_device(const InstanceApi& vk, const Adapter& adapter);

/// An open device, and all that never changes about it. It destroys the device unless that is adopted.
class Context {
 public:
  Context(const InstanceApi& instance, Adapter adapter, const DeviceHandles& handles, const DeviceOptions& options);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  template <class Info>
  Owned make(Create<Info>* create, Destroy* destroy, const Info& info, std::string_view doing) const {
    Handle object = nullptr;
    check(create(device, &info, nullptr, &object), doing);
    return {object, {device, destroy}};
  }

  const DeviceApi vk;
  const Adapter adapter;
  const Capabilities capabilities;
  const DeviceHandles handles;
  void* const device = handles.device;
};

}  // namespace treadle::vulkan
