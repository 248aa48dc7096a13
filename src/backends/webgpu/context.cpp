#include "backends/webgpu/context.hpp"

#include <array>

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {

namespace {

constexpr std::array error_filters = {WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory};

}  // namespace

Context::Context(const Api& api, WGPUDevice adopted)
    : wgpu(api), is_adopted_(true), device_(own(api, adopted)), queue_(own(api, api.DeviceGetQueue(adopted))) {
  wgpu.DeviceAddRef(adopted);
}

Context::Context(const Api& api, WGPUAdapter adapter, const WGPULimits& limits,
                 const std::vector<WGPUFeatureName>& features)
    : wgpu(api) {
  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  const auto uncaptured = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void* context, void*) {
    static_cast<Context*>(context)->note_error(type, message);
  };
  descriptor.uncapturedErrorCallbackInfo = {nullptr, uncaptured, this, nullptr};
  const auto note_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* context, void*) {
    static_cast<Context*>(context)->lost_ = concat("the device was lost: ", text_of(message));
  };
  descriptor.deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, note_loss, this, nullptr};

  // wgpu-native answers before the call returns.
  const auto opened = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* context, void*) {
    Context& self = *static_cast<Context*>(context);
    self.device_ = own(self.wgpu, device);
    if (device == nullptr) self.lost_ = concat("it was refused: ", text_of(message));
  };
  wgpu.AdapterRequestDevice(adapter, &descriptor, {nullptr, WGPUCallbackMode_AllowSpontaneous, opened, this, nullptr});
  if (!device_) throw DeviceError("WebGPU could not open the device: " + lost_);
  queue_ = own(wgpu, wgpu.DeviceGetQueue(device()));
}

void Context::note_error(WGPUErrorType type, WGPUStringView message) {
  if (!error_.empty() || type == WGPUErrorType_NoError) return;
  error_ = text_of(message);
  out_of_memory_ = type == WGPUErrorType_OutOfMemory;
}

void Context::open_scopes() const {
  if (!is_adopted_) return;
  for (const WGPUErrorFilter filter : error_filters) wgpu.DevicePushErrorScope(device(), filter);
}

void Context::close_scopes() {
  const auto popped = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void* context, void*) {
    static_cast<Context*>(context)->note_error(type, message);
  };
  for (std::size_t k = 0; k < error_filters.size() && is_adopted_; ++k) {
    wgpu.DevicePopErrorScope(device(), {nullptr, WGPUCallbackMode_AllowSpontaneous, popped, this, nullptr});
  }
}

void Context::lock() {
  mutex_.lock();
  open_scopes();
}

void Context::unlock() {
  close_scopes();
  mutex_.unlock();
}

void Context::check(std::string_view doing) {
  close_scopes();
  open_scopes();
  if (error_.empty() && lost_.empty()) return;
  const std::string message = concat("WebGPU could not ", doing, ": ", lost_.empty() ? error_ : lost_);
  error_.clear();
  if (out_of_memory_ && lost_.empty()) throw OutOfMemoryError(message);
  throw DeviceError(message);
}

Owned<WGPUBuffer> Context::make_buffer(std::uint64_t bytes, WGPUBufferUsage usage, bool is_mapped) {
  WGPUBufferDescriptor descriptor{};
  descriptor.usage = usage;
  descriptor.size = bytes;
  descriptor.mappedAtCreation = is_mapped ? 1 : 0;
  Owned<WGPUBuffer> buffer = own(wgpu, wgpu.DeviceCreateBuffer(device(), &descriptor));
  check("allocate");
  return buffer;
}

}  // namespace treadle::webgpu
