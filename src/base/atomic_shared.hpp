#pragma once

#include <atomic>
#include <memory>

#include "base/fork.hpp"

namespace treadle {

/// A shared_ptr that any thread may read or change, as std::atomic<std::shared_ptr> is where the standard library has
/// it. Reading a null one takes no lock.
template <class T>
class AtomicShared {
 public:
  std::shared_ptr<T> load() const {
    if (!is_set_) return nullptr;
    const std::scoped_lock lock(mutex_);
    return pointer_;
  }

  /// Gives whether it was null.
  bool set_if_null(std::shared_ptr<T> pointer) {
    const std::scoped_lock lock(mutex_);
    if (pointer_) return false;
    pointer_ = std::move(pointer);
    is_set_ = true;
    return true;
  }

  void reset() {
    // Declared first, so that the object is destroyed outside the lock.
    std::shared_ptr<T> former;
    const std::scoped_lock lock(mutex_);
    former.swap(pointer_);
    is_set_ = false;
  }

 private:
  mutable Mutex mutex_;
  std::shared_ptr<T> pointer_;
  std::atomic<bool> is_set_ = false;
};

}  // namespace treadle
