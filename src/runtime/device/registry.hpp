#pragma once

#include "treadle/runtime/backend.hpp"

namespace treadle {

struct FoundDevice {
  backend::Backend backend;
  unsigned index = 0;
  DeviceInfo info;
  bool checks = false;  ///< Whether it was named as "checker": the interpreter, with DeviceOptions::checking.
};

/// Why a device that does not survive a fork is refused in the child.
inline constexpr std::string_view lost_to_fork =
    "this process was forked after its parent started a GPU driver, which does not survive a fork; start it "
    "with spawn (in Python, multiprocessing.get_context('spawn')), or fork before the first use";

/// Tells the user, once in a process, that work is emulated for want of the CPU's back end, and what to install.
void warn_of_missing_cpu(std::string_view reason);

/// Looks up a name as Device() takes it.
FoundDevice find_device(std::string_view name);

}  // namespace treadle
