#include "backends/webgpu/context.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {

Context::Context(WGPUAdapter adapter, const WGPULimits& limits, const std::vector<WGPUFeatureName>& features) {
  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  descriptor.uncapturedErrorCallbackInfo = {nullptr, note_error, this, nullptr};
  const auto note_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* context, void*) {
    static_cast<Context*>(context)->lost_ = concat("the device was lost: ", text_of(message));
  };
  descriptor.deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, note_loss, this, nullptr};

  // wgpu-native answers before the call returns.
  const auto opened = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* context, void*) {
    static_cast<Context*>(context)->device_.reset(device);
    if (device == nullptr) static_cast<Context*>(context)->lost_ = concat("it was refused: ", text_of(message));
  };
  wgpu().AdapterRequestDevice(adapter, &descriptor,
                              {nullptr, WGPUCallbackMode_AllowSpontaneous, opened, this, nullptr});
  check("open the device");
  queue_.reset(wgpu().DeviceGetQueue(device()));
}

void Context::note_error(const WGPUDevice* /*device*/, WGPUErrorType type, WGPUStringView message, void* context,
                         void* /*unused*/) {
  Context& self = *static_cast<Context*>(context);
  if (!self.error_.empty()) return;
  self.error_ = text_of(message);
  self.out_of_memory_ = type == WGPUErrorType_OutOfMemory;
}

void Context::check(std::string_view doing) {
  if (error_.empty() && lost_.empty()) return;
  const std::string message = concat("WebGPU could not ", doing, ": ", lost_.empty() ? error_ : lost_);
  error_.clear();
  if (out_of_memory_ && lost_.empty()) throw OutOfMemoryError(message);
  throw DeviceError(message);
}

Owned<WGPUBuffer> Context::make_buffer(std::uint64_t bytes, WGPUBufferUsage usage) {
  WGPUBufferDescriptor descriptor{};
  descriptor.usage = usage;
  descriptor.size = bytes;
  Owned<WGPUBuffer> buffer(wgpu().DeviceCreateBuffer(device(), &descriptor));
  check("allocate");
  return buffer;
}

}  // namespace treadle::webgpu
