#include "base/system/waiting.hpp"

namespace treadle::system {

void sleep_while(const std::atomic<unsigned>& word, unsigned seen) { word.wait(seen); }

void wake_all(std::atomic<unsigned>& word) { word.notify_all(); }

}  // namespace treadle::system
