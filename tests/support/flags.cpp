#include "support/flags.hpp"

#include <sstream>

#include "base/system.hpp"
#include "support/devices.hpp"
#include "support/null_gpu.hpp"
#include "support/recorder.hpp"

namespace support {

Seeds& seeds() {
  static Seeds asked;
  return asked;
}

std::string& backend_library() {
  static std::string path;
  return path;
}

std::optional<std::uint32_t>& subgroup_size() {
  static std::optional<std::uint32_t> asked;
  return asked;
}

void take_flag(const std::string& argument) {
  std::istringstream value(argument.substr(argument.find('=') + 1));
  if (argument.starts_with("--devices=")) {
    device_names().clear();
    for (std::string name; std::getline(value, name, ',');) device_names().push_back(name);
    if (device_names().empty()) throw td::ArgumentError("--devices names no device");
  } else if (argument.starts_with("--seeds=")) {
    char colon = 0;
    if (!(value >> seeds().first >> colon >> seeds().count) || colon != ':' || !value.eof() || seeds().count == 0) {
      throw td::ArgumentError("--seeds takes FIRST:COUNT, not " + value.str());
    }
  } else if (argument.starts_with("--backend=")) {
    backend_library() = std::filesystem::absolute(value.str()).string();
    td::system::Library({backend_library()}).keep_loaded();
  } else if (argument.starts_with("--null-gpu=")) {
    std::uint32_t lanes = 0;
    value >> lanes;
    open_null_gpu(lanes);
  } else if (argument.starts_with("--subgroup-size=")) {
    if (!(value >> subgroup_size().emplace()) || !value.eof()) {
      throw td::ArgumentError("--subgroup-size takes a number, not " + value.str());
    }
  } else if (argument.starts_with("--record=")) {
    record_folder() = value.str();
    std::filesystem::create_directories(value.str());
  }
}

}  // namespace support
