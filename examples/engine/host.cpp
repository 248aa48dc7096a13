#include "engine/host.hpp"

#include <cstring>
#include <stdexcept>

namespace engine {

// wgpu-native answers each request before the call returns.
Host::Host(bool asks_for_more) {
  // One lasts for the process. Releasing it would unload the drivers, which leak a little each time.
  static WGPUInstance instance = wgpuCreateInstance(nullptr);
  const auto take_adapter = [](WGPURequestAdapterStatus, WGPUAdapter found, WGPUStringView, void* host, void*) {
    static_cast<Host*>(host)->adapter = found;
  };
  WGPURequestAdapterOptions wanted{};
  wanted.powerPreference = WGPUPowerPreference_HighPerformance;
  wgpuInstanceRequestAdapter(instance, &wanted,
                             {nullptr, WGPUCallbackMode_AllowSpontaneous, take_adapter, this, nullptr});
  if (adapter == nullptr) throw std::runtime_error("there is no WebGPU adapter");

  WGPULimits limits{};
  wgpuAdapterGetLimits(adapter, &limits);
  std::vector<WGPUFeatureName> features;
  for (const auto name : {WGPUNativeFeature_Subgroup, WGPUNativeFeature_ShaderInt64, WGPUNativeFeature_ShaderF64,
                          WGPUNativeFeature_ShaderInt64AtomicAllOps, WGPUNativeFeature_ShaderFloat32Atomic}) {
    const auto feature = static_cast<WGPUFeatureName>(name);
    if (asks_for_more && wgpuAdapterHasFeature(adapter, feature) != 0) features.push_back(feature);
  }
  const auto count_error = [](const WGPUDevice*, WGPUErrorType, WGPUStringView, void* host, void*) {
    ++static_cast<Host*>(host)->errors;
  };
  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = asks_for_more ? &limits : nullptr;
  descriptor.uncapturedErrorCallbackInfo = {nullptr, count_error, this, nullptr};
  const auto take_device = [](WGPURequestDeviceStatus, WGPUDevice opened, WGPUStringView, void* host, void*) {
    static_cast<Host*>(host)->device = opened;
  };
  wgpuAdapterRequestDevice(adapter, &descriptor,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, take_device, this, nullptr});
  if (device == nullptr) throw std::runtime_error("the adapter gives no device");
  queue_ = wgpuDeviceGetQueue(device);
}

Host::~Host() {
  for (WGPUBuffer buffer : buffers_) wgpuBufferRelease(buffer);
  wgpuQueueRelease(queue_);
  wgpuDeviceRelease(device);
  wgpuAdapterRelease(adapter);
}

WGPUBuffer Host::make_buffer(std::uint64_t bytes, WGPUBufferUsage usage) {
  const WGPUBufferDescriptor descriptor = {nullptr, {}, usage, bytes, 0};
  return buffers_.emplace_back(wgpuDeviceCreateBuffer(device, &descriptor));
}

void Host::write(WGPUBuffer buffer, const std::vector<std::uint32_t>& words) const {
  wgpuQueueWriteBuffer(queue_, buffer, 0, words.data(), 4 * words.size());
}

std::vector<std::uint32_t> Host::read(WGPUBuffer buffer) {
  const std::uint64_t bytes = wgpuBufferGetSize(buffer);
  WGPUBuffer stage = make_buffer(bytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  frame([&](WGPUCommandEncoder encoder) { wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, stage, 0, bytes); });
  const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
  wgpuBufferMapAsync(stage, WGPUMapMode_Read, 0, bytes,
                     {nullptr, WGPUCallbackMode_AllowSpontaneous, ignore, nullptr, nullptr});
  wgpuDevicePoll(device, 1, nullptr);
  std::vector<std::uint32_t> words(bytes / 4);
  std::memcpy(words.data(), wgpuBufferGetConstMappedRange(stage, 0, bytes), bytes);
  wgpuBufferUnmap(stage);
  return words;
}

void Host::frame(const std::function<void(WGPUCommandEncoder)>& record) const {
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
  record(encoder);
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
  wgpuQueueSubmit(queue_, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
}

}  // namespace engine
