#include "backends/vulkan/adapters.hpp"

#include <algorithm>
#include <variant>

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

/// The primitives' usual workgroup. Vulkan 1.3 promises only half of it.
constexpr U32 least_threads = 256;
/// LP_NATIVE_VECTOR_WIDTH can make lavapipe report more, with which it gives wrong results and overruns its own memory.
constexpr U32 most_lavapipe_lanes = 16;

/// Calls a function that first counts items and then fills them in.
template <class Item, class Enumerate>
std::vector<Item> enumerated(const Enumerate& enumerate) {
  U32 count = 0;
  enumerate(&count, nullptr);
  std::vector<Item> items(count);
  if (count != 0) enumerate(&count, items.data());
  items.resize(count);
  return items;
}

Features offered_features(const InstanceApi& vk, Handle device) {
  const auto extensions = enumerated<ExtensionProperties>([&](U32* count, ExtensionProperties* items) {
    check(vk.EnumerateDeviceExtensionProperties(device, nullptr, count, items), "list a device's extensions");
  });
  // An extension's structure may be asked about only if the device has the extension.
  Features known;
  for (const FeaturePlace& place : feature_places()) {
    const auto is_its = [&](const ExtensionProperties& one) {
      return std::string_view(one.name.data()) == place.extension;
    };
    if (place.extension == nullptr || std::ranges::any_of(extensions, is_its)) known.insert(place.feature);
  }
  FeatureChain chain(known);
  vk.GetPhysicalDeviceFeatures2(device, chain.first());
  return features_in(nullptr, chain.first());
}

int preference(const Adapter& adapter) {
  if (!adapter.info().obstacle.empty()) return 3;
  if (adapter.properties.device_type == cpu_device) return 2;
  return adapter.properties.device_type == discrete_gpu ? 0 : 1;
}

Instance start_instance() {
  const system::Library loader({"libvulkan.so.1"});
  AnyFunction (*find_function)(Handle, const char*) = nullptr;
  loader.load(find_function, "vkGetInstanceProcAddr");
  loader.keep_loaded();
  // A driver's exit handlers may wait for its threads, which a forked child does not have.
  system::at_fork(nullptr, nullptr, system::skip_exit_handlers);
  // Mesa's layer that orders devices asks Wayland for the display's, which prints errors where there is no session.
  const bool has_session = system::environment("XDG_RUNTIME_DIR").value_or("").starts_with('/');
  std::optional<system::ScopedVariable> no_ordering;
  if (!has_session) no_ordering.emplace("NODEVICE_SELECT", "1");

  Result (*create_instance)(const InstanceCreateInfo*, const void*, Handle*) = nullptr;
  loader.load(create_instance, "vkCreateInstance");
  const ApplicationInfo application = {.engine_name = "Treadle", .api_version = version_1_3};
  const InstanceCreateInfo info = {.application = &application};
  Handle handle = nullptr;
  check(create_instance(&info, nullptr, &handle), "start");

  const InstanceApi vk([&](const char* name) { return find_function(handle, name); });
  const auto devices = enumerated<Handle>([&](U32* count, Handle* items) {
    const Result result = vk.EnumeratePhysicalDevices(handle, count, items);
    // That is how the loader says that none of the installed drivers has a GPU.
    if (result == initialization_failed) throw DeviceError("Vulkan finds no device");
    check(result, "find a device");
  });
  std::vector<Adapter> adapters = map_list(devices, [&](Handle device) { return describe_adapter(vk, device); });
  std::ranges::stable_sort(adapters, {}, preference);
  return {vk, std::move(adapters)};
}

}  // namespace

DeviceInfo Adapter::info() const {
  DeviceInfo info = {.description = properties.name.data(),
                     .kind = properties.device_type == cpu_device ? DeviceKind::EmulatedGpu : DeviceKind::Gpu};
  if (properties.api_version < version_1_3) {
    info.obstacle = concat(info.description, " has Vulkan 1.", properties.api_version >> 12 & 0x3ff, ", not 1.3");
  } else if (const std::string missing = missing_features(features); !missing.empty()) {
    info.obstacle = concat(info.description, " lacks ", missing);
  } else if (std::min(properties.limits.workgroup_invocations, properties.limits.workgroup_size[0]) < least_threads) {
    info.obstacle = concat(info.description, " cannot run workgroups of ", least_threads, " threads");
  } else if (driver.id == lavapipe_driver && subgroups.size > most_lavapipe_lanes) {
    info.obstacle = concat(info.description, " gives wrong results with subgroups of ", subgroups.size,
                           "; set LP_NATIVE_VECTOR_WIDTH to 512 or less");
  } else if (!queue_family()) {
    info.obstacle = concat(info.description, " has no compute queue");
  }
  return info;
}

// A queue that cannot draw runs beside the desktop's work, and does not hold it up.
std::optional<U32> Adapter::queue_family() const {
  std::optional<U32> chosen;
  for (U32 k = 0; k < queue_families.size(); ++k) {
    const QueueFamilyProperties& family = queue_families[k];
    if ((family.flags & compute_queue) == 0) continue;
    if ((family.flags & graphics_queue) == 0 && family.timestamp_bits != 0) return k;
    if (!chosen) chosen = k;
  }
  return chosen;
}

Adapter describe_adapter(const InstanceApi& vk, Handle physical_device) {
  Adapter adapter = {physical_device};
  vk.GetPhysicalDeviceProperties2(physical_device, &adapter.properties);
  if (adapter.properties.api_version < version_1_3) return adapter;
  const auto ask = [&](auto& part) {
    Properties2 head = {.link = {.next = &part}};
    vk.GetPhysicalDeviceProperties2(physical_device, &head);
  };
  ask(adapter.driver);
  ask(adapter.subgroups);
  ask(adapter.subgroup_sizes);
  ask(adapter.allocations);
  ask(adapter.buffers);
  ask(adapter.floats);
  vk.GetPhysicalDeviceMemoryProperties(physical_device, &adapter.memory);
  adapter.queue_families = enumerated<QueueFamilyProperties>([&](U32* count, QueueFamilyProperties* items) {
    vk.GetPhysicalDeviceQueueFamilyProperties(physical_device, count, items);
  });
  adapter.features = offered_features(vk, physical_device);
  const auto list_matrices = vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR;
  if (adapter.features.contains(Feature::CooperativeMatrices) && list_matrices != nullptr) {
    adapter.matrices = enumerated<CooperativeMatrixProperties>([&](U32* count, CooperativeMatrixProperties* items) {
      check(list_matrices(physical_device, count, items), "list a device's matrices");
    });
  }
  return adapter;
}

const Instance& loaded_instance() {
  // It lasts as long as the process, since destroying it at the exit would race with the driver's own end. So does a
  // failure, since each attempt would leave another instance behind.
  static const auto& started = *new std::variant<Instance, std::string>([]() -> std::variant<Instance, std::string> {
    try {
      return start_instance();
    } catch (const Error& error) {
      return error.what();
    }
  }());
  if (const auto* reason = std::get_if<std::string>(&started)) throw DeviceError(*reason);
  if (std::get<Instance>(started).adapters.empty()) throw DeviceError("Vulkan finds no device");
  return std::get<Instance>(started);
}

}  // namespace treadle::vulkan
