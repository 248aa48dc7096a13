#include "treadle/runtime/device.hpp"

#include "base/system.hpp"
#include "runtime/device_state.hpp"
#include "runtime/registry.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {
namespace {

// WebGPU's interface does not give the size, so a kernel asks.
std::uint32_t measure_subgroup_size(const Device& device) {
  const Kernel probe("subgroup_size", [](const Out<std::uint32_t>& size) {
    if_(local_index() == 0, [&] { size.store(0, subgroup_size()); });
  });
  Stream stream(device);
  const Buffer<std::uint32_t> size(device, 1);
  stream.launch(probe, 1, size);
  const std::uint32_t measured = stream.download(size)[0];
  return std::has_single_bit(measured) && measured <= 128 ? measured : 1;
}

std::shared_ptr<DeviceState> shared_device(std::string_view name) {
  note_driver_use();
  static std::mutex mutex;
  // Never destroyed: drivers may have shut down by the time that static objects are.
  static auto& open = *new std::map<std::string, std::shared_ptr<DeviceState>, std::less<>>();
  const std::scoped_lock lock(mutex);
  if (const auto found = open.find(name); found != open.end()) return found->second;
  const std::string full_name = find_device(name).info.name;
  if (!open.contains(full_name)) open.emplace(full_name, Device(full_name, {}).state()).first->second->is_shared = true;
  return open.emplace(name, open.at(full_name)).first->second;
}

}  // namespace

Device::Device() : Device(system::environment("TREADLE_DEVICE").value_or("auto")) {}

Device::Device(std::string_view name) : state_(shared_device(name)) {}

Device::Device(std::string_view name, const DeviceOptions& options) {
  const FoundDevice found = find_device(name);
  *this = backend::make_device(found.backend.open(found.index, options), found.info, options);
}

Device backend::make_device(std::unique_ptr<Driver> driver, const DeviceInfo& info, const DeviceOptions& options) {
  note_driver_use();
  const Device device(std::make_shared<DeviceState>(std::move(driver), info, options));
  if (device.properties().target.subgroup_size == 0) {
    device.state()->properties.target.subgroup_size = measure_subgroup_size(device);
    device.trim();
  }
  return device;
}

const DeviceProperties& Device::properties() const { return state_->properties; }

Counters Device::counters() const {
  require_unforked();
  Counters counters = {state_->launches, state_->compiles, state_->disk_hits, state_->readbacks,
                       state_->readback_bytes};
  state_->pool.report(counters);
  return counters;
}

void Device::reset_peak_bytes() const { state_->pool.reset_peak(); }

void Device::trim() const {
  require_unforked();
  state_->foreign.release_finished();
  state_->pool.trim();
}

}  // namespace treadle
