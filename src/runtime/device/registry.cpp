#include "runtime/device/registry.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <iostream>

#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using backend::Backend;

/// Adds `added`, if given, and lists the back ends by rank.
std::vector<Backend> backends(std::optional<Backend> added = {}) {
  static Mutex mutex;
  static std::vector<Backend> all;
  const std::scoped_lock lock(mutex);
  if (!added) return all;
  if (std::ranges::count(all, added->name, &Backend::name) != 0 || added->name == "auto") {
    throw ArgumentError(concat("there is a back end named ", added->name, " already"));
  }
  all.push_back(std::move(*added));
  std::ranges::stable_sort(all, {}, &Backend::rank);
  return all;
}

/// The fork_generation() in which a driver that does not survive a fork was first started. One vendor's drivers share
/// state, so after that fork none may be started either.
constexpr unsigned never = ~0U;
std::atomic<unsigned> drivers_started_in = never;

bool is_lost_to_fork(const Backend& backend) {
  return !backend.survives_fork && drivers_started_in < fork_generation();
}

std::vector<DeviceInfo> devices_of(const Backend& backend) {
  const ForkGuard while_the_driver_starts;
  std::vector<DeviceInfo> devices = backend.list();
  if (!backend.survives_fork) drivers_started_in = fork_generation();
  for (std::size_t k = 0; k < devices.size(); ++k) {
    devices[k].name = concat(backend.name, ":", k);
    devices[k].survives_fork = backend.survives_fork;
    if (backend.automatic) devices[k].rank = backend.rank;
  }
  return devices;
}

int preference(const DeviceInfo& device) {
  if (device.kind == DeviceKind::Gpu) return 0;
  return device.kind == DeviceKind::Cpu ? 1 : 2;
}

// Stops at the first GPU, so that a machine with CUDA never pays for starting Vulkan.
DeviceList survey(bool until_gpu) {
  DeviceList list;
  std::vector<DeviceInfo> by_name_only;
  for (const Backend& backend : backends()) {
    if (until_gpu && !backend.automatic) continue;
    if (is_lost_to_fork(backend)) {
      list.missing.push_back({backend.name, std::string(lost_to_fork), ""});
      continue;
    }
    try {
      for (const DeviceInfo& device : devices_of(backend)) {
        if (device.obstacle.empty()) {
          (backend.automatic ? list.devices : by_name_only).push_back(device);
        } else {
          list.missing.push_back({device.name, device.obstacle, backend.remedy});
        }
      }
    } catch (const DeviceError& error) {
      list.missing.push_back({backend.name, error.what(), backend.remedy});
    }
    std::ranges::stable_sort(list.devices, {}, preference);
    if (until_gpu && !list.devices.empty() && list.devices[0].kind == DeviceKind::Gpu) break;
  }
  list.devices = joined(std::move(list.devices), by_name_only);
  return list;
}

}  // namespace

void backend::add(Backend backend) {
  const std::string& name = backend.name;
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw ArgumentError(concat("a back end's name is lower-case letters, digits and underscores, not '", name, "'"));
  }
  if (!backend.list || !backend.open) throw ArgumentError(concat("back end ", name, " needs both list and open"));
  backends(std::move(backend));
}

std::unique_ptr<backend::Driver> backend::open_driver(std::string_view name, const DeviceOptions& options) {
  const FoundDevice found = find_device(name);
  return found.backend.open(found.index, options);
}

void warn_of_missing_cpu(std::string_view reason) {
  static std::atomic<bool> has_warned = false;
  if (!has_warned.exchange(true))
    std::cerr << concat("treadle: work on the host is interpreted, which is slow. ", reason, "\n");
}

DeviceList list_devices() { return survey(false); }

FoundDevice find_device(std::string_view name) {
  if (name == "auto") return find_device(survey(true).devices.at(0).name);
  if (name == "checker" || name == "checker:0") {
    FoundDevice found = find_device("interpreter");
    found.info.name = "checker:0";
    found.checks = true;
    return found;
  }
  const std::size_t colon = name.find(':');
  const std::string_view digits = colon == std::string_view::npos ? "0" : name.substr(colon + 1);
  unsigned index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  const std::vector<Backend> all = backends();
  const auto backend = std::ranges::find(all, name.substr(0, colon), &Backend::name);
  if (backend == all.end() || error != std::errc() || end != digits.end()) {
    throw ArgumentError(concat("there is no device '", name, "'; use auto or one of ",
                               join(map_list(all, [](const Backend& b) { return b.name; })),
                               ", checker, with an optional :index"));
  }

  if (is_lost_to_fork(*backend)) throw DeviceError(concat(name, ": ", lost_to_fork));
  const auto unavailable = [&](std::string_view what, std::string_view reason) {
    return DeviceError(concat(what, " is not available: ", reason, ". ", backend->remedy));
  };
  std::vector<DeviceInfo> devices;
  try {
    devices = devices_of(*backend);
  } catch (const DeviceError& missing) {
    throw unavailable(backend->name, missing.what());
  }
  if (index >= devices.size()) {
    throw DeviceError(concat("there is no ", name, "; the last of its kind is ", devices.back().name));
  }
  if (!devices[index].obstacle.empty()) throw unavailable(devices[index].name, devices[index].obstacle);
  return {*backend, index, devices[index]};
}

}  // namespace treadle
