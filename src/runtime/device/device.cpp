#include "treadle/runtime/device.hpp"

#include "base/fork.hpp"
#include "base/system.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/probes.hpp"
#include "runtime/device/registry.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {
namespace {

// WebGPU's interface does not give the size, so a kernel asks.
/// A GPU that is listed may still fail to open or to run a kernel, as when another process holds it alone.
Device open_first_working(const std::function<Device(const std::string&)>& open) {
  const auto attempt = [&](const DeviceInfo& info) -> std::optional<Device> {
    try {
      Device device = open(info.name);
      if (info.kind == DeviceKind::Gpu && device.counters().launches == 0) measure_subgroup_size(device);
      return device;
    } catch (const OutOfMemoryError&) {
      // Under a tight limit there may be no room even for the trial.
      return open(info.name);
    } catch (const DeviceError&) {
      return std::nullopt;
    }
  };
  const DeviceInfo best = find_device("auto").info;
  if (best.kind == DeviceKind::EmulatedGpu) {
    try {
      find_device("cpu");
    } catch (const DeviceError& missing) {
      warn_of_missing_cpu(missing.what());
    }
  }
  if (auto device = attempt(best)) return *device;
  for (const DeviceInfo& other : list_devices().devices) {
    if (auto device = other.name == best.name ? std::nullopt : attempt(other)) return *device;
  }
  return open(best.name);
}

std::shared_ptr<DeviceState> shared_device(std::string_view name) {
  static RecursiveMutex mutex;
  // A fork waits for the lock, and so cannot leave a child with the map's initialization half done.
  const std::scoped_lock lock(mutex);
  // Never destroyed: drivers may have shut down by the time that static objects are.
  static auto& open = *new std::map<std::string, std::shared_ptr<DeviceState>, std::less<>>();
  if (const auto found = open.find(name); found != open.end() && !found->second->is_lost()) return found->second;
  if (name == "auto") {
    return open["auto"] = open_first_working([](const std::string& full_name) { return Device(full_name); }).state();
  }
  const std::string full_name = find_device(name).info.name;
  if (!open.contains(full_name)) open.emplace(full_name, Device(full_name, {}).state()).first->second->is_shared = true;
  return open.emplace(name, open.at(full_name)).first->second;
}

}  // namespace

Device::Device() : Device(system::environment("TREADLE_DEVICE").value_or("auto")) {}

Device::Device(std::string_view name) : state_(shared_device(name)) {}

Device::Device(std::string_view name, const DeviceOptions& options) {
  if (name == "auto") {
    *this = open_first_working([&](const std::string& full_name) { return Device(full_name, options); });
    return;
  }
  const FoundDevice found = find_device(name);
  DeviceOptions all = options;
  all.checking |= found.checks;
  *this = backend::make_device(found.backend.open(found.index, all), found.info, all);
}

Device backend::make_device(std::unique_ptr<Driver> driver, const DeviceInfo& info, const DeviceOptions& options) {
  const auto close = [](const DeviceState* state) {
    if (!state->is_lost()) delete state;
  };
  const Device device({new DeviceState(std::move(driver), info, options), close});
  if (device.properties().target.subgroup_size == 0) {
    device.state()->properties.target.subgroup_size = measure_subgroup_size(device);
    device.trim();
  }
  if (device.properties().target.matrices.cooperative_like_teams) {
    device.state()->properties.target.matrices.cooperative_like_teams = multiplies_tiles_rightly(device);
    device.trim();
  }
  return device;
}

const DeviceProperties& Device::properties() const { return state_->properties; }

Counters Device::counters() const {
  Counters counters = {state_->launches,  state_->compiles,       state_->disk_hits,
                       state_->readbacks, state_->readback_bytes, state_->copied_bytes};
  state_->pool.report(counters);
  return counters;
}

void Device::reset_peak_bytes() const { state_->pool.reset_peak(); }

void Device::trim() const {
  state_->require_usable();
  state_->foreign.release_finished();
  state_->pool.trim();
}

}  // namespace treadle
