#include "support/devices.hpp"

#include <algorithm>
#include <map>

#include "support/flags.hpp"
#include "support/null_gpu.hpp"
#include "support/recorder.hpp"

namespace support {

std::vector<std::string>& device_names() {
  static std::vector<std::string> names = {"interpreter", "cpu", "vulkan", "webgpu", "webgpu_standard"};
  return names;
}

std::string test_suffix(std::string name) {
  std::ranges::replace(name, ':', '_');
  return name;
}

td::Device open_unrecorded(const std::string& name, td::DeviceOptions options) {
  options.standard_limits = name == "webgpu_standard";
  if (!options.subgroup_size) options.subgroup_size = subgroup_size();
  if (name == "interpreter_checking") {
    options.checking = true;
    return {"interpreter", options};
  }
  return {options.standard_limits ? "webgpu" : name, options};
}

td::Device open_device(const std::string& name, td::DeviceOptions options) {
  record_kernels(name, options);
  compile_for_null_gpu(name, options);
  return open_unrecorded(name, std::move(options));
}

td::Device test_device(const std::string& name) {
  static auto& open = *new std::map<std::string, td::Device>();
  if (!open.contains(name)) open.emplace(name, open_device(name, {}));
  return open.at(name);
}

}  // namespace support
