// A forked process has none of its parent's threads or driver state, and may hold locks that nobody will release.
#pragma once

#include <new>
#include <utility>

namespace treadle {

/// Called before any driver is started. A process that is forked from then on cannot use devices.
void note_driver_use();

bool is_forked();

/// Throws DeviceError in such a process.
void require_unforked();

/// Never destroys it. In such a process that could wait for ever.
template <class T>
void abandon(T object) {
  static_cast<void>(new (std::nothrow) T(std::move(object)));
}

}  // namespace treadle
