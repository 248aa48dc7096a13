#pragma once

#include <list>
#include <optional>
#include <unordered_map>

#include "base/fork.hpp"
#include "treadle/base/digest.hpp"

namespace treadle {

/// Keeps the values that were used most recently, up to a number of them. Any thread may use it.
template <class T>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  std::optional<T> find(const Digest& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }

  /// Gives the value that is kept, which is an earlier one if the key has one.
  T keep(const Digest& key, T value) {
    Entries evicted;  // Destroyed after the lock is released, since that may call a driver.
    const std::scoped_lock lock(mutex_);
    if (const auto found = places_.find(key); found != places_.end()) return found->second->second;
    entries_.emplace_front(key, std::move(value));
    places_.emplace(key, entries_.begin());
    if (entries_.size() > capacity_) {
      places_.erase(entries_.back().first);
      evicted.splice(evicted.begin(), entries_, std::prev(entries_.end()));
    }
    return entries_.front().second;
  }

 private:
  using Entries = std::list<std::pair<Digest, T>>;

  std::size_t capacity_;
  Mutex mutex_;
  Entries entries_;  ///< The most recently used first.
  std::unordered_map<Digest, typename Entries::iterator, Digest::Hash> places_;
};

}  // namespace treadle
