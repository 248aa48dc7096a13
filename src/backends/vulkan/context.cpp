#include "backends/vulkan/context.hpp"

namespace treadle::vulkan {
namespace {

DeviceHandles with_queue(const DeviceApi& vk, DeviceHandles handles) {
  if (handles.queue == nullptr) vk.GetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
  return handles;
}

}  // namespace

DeviceHandles open_device(const InstanceApi& vk, const Adapter& adapter) {
  DeviceHandles handles = {.queue_family = adapter.queue_family().value()};
  const float priority = 0.5;
  const DeviceQueueCreateInfo queue = {.family = handles.queue_family, .count = 1, .priorities = &priority};
  FeatureChain features(adapter.features);
  const DeviceCreateInfo info = {.link = {.next = features.first()},
                                 .queue_count = 1,
                                 .queues = &queue,
                                 .extension_count = static_cast<U32>(features.extensions().size()),
                                 .extensions = features.extensions().data()};
  check(vk.CreateDevice(adapter.handle, &info, nullptr, &handles.device), "open the device");
  return handles;
}

Context::Context(const InstanceApi& instance, Adapter adapter, const DeviceHandles& handles,
                 const DeviceOptions& options)
    : vk(instance, handles.device),
      adapter(std::move(adapter)),
      capabilities(capabilities_of(this->adapter, options)),
      handles(with_queue(vk, handles)) {}

Context::~Context() {
  if (!handles.is_adopted) vk.DestroyDevice(device, nullptr);
}

}  // namespace treadle::vulkan
