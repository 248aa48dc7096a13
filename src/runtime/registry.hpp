#pragma once

#include "treadle/runtime/backend.hpp"

namespace treadle {

struct FoundDevice {
  backend::Backend backend;
  unsigned index = 0;
  DeviceInfo info;
};

/// Looks up a name as Device() takes it.
FoundDevice find_device(std::string_view name);

}  // namespace treadle
