#include "base/system/waiting.hpp"

#include "base/system/windows/windows.hpp"

namespace treadle::system {

void sleep_while(const std::atomic<unsigned>& word, unsigned seen) {
  while (word == seen) WaitOnAddress(const_cast<std::atomic<unsigned>*>(&word), &seen, sizeof seen, INFINITE);
}

void wake_all(std::atomic<unsigned>& word) { WakeByAddressAll(&word); }

}  // namespace treadle::system
