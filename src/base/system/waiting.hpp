// Sleeping until a word changes. Where libstdc++ 12 has no futex, as under MinGW, std::atomic::wait() and all that is
// built on it can miss a notification and sleep for ever.
#pragma once

#include <atomic>

namespace treadle::system {

/// Returns once the word is not `seen`. Whoever changes it then calls wake_all().
void sleep_while(const std::atomic<unsigned>& word, unsigned seen);
void wake_all(std::atomic<unsigned>& word);

}  // namespace treadle::system
