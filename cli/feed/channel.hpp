#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace treadle::cli {

/// Hands items from one thread to another, in order.
template <class T>
class Channel {
 public:
  void push(T item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_all();
  }

  /// Waits for an item. Gives none once the channel is closed and empty.
  std::optional<T> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !items_.empty(); });
    return take_first();
  }

  /// Does not wait.
  std::optional<T> try_pop() {
    const std::scoped_lock lock(mutex_);
    return take_first();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

 private:
  std::optional<T> take_first() {
    if (items_.empty()) return std::nullopt;
    std::optional<T> item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
  bool is_closed_ = false;
};

}  // namespace treadle::cli
