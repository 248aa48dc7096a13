#pragma once

#include <chrono>

namespace treadle::host {

/// Polls a GPU until the condition holds, and gives false if the caller should sleep instead. A thread that sleeps in a
/// driver wakes tens of microseconds late, which matters little once it has waited this long.
template <class Condition>
bool poll_gpu(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

}  // namespace treadle::host
