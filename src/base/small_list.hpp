#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <utility>

namespace treadle {

/// A vector that holds its first `Inline` entries in itself. The lists of a graph's nodes are nearly always that short,
/// and allocating them would cost more than the work on them.
template <class T, std::uint32_t Inline>
class SmallList {  // NOLINT(*-member-init): an entry is constructed before it is read.
 public:
  SmallList() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the storage for `{}`.
  SmallList(std::initializer_list<T> entries) { append(entries); }
  SmallList(const SmallList& other) { append(other); }
  SmallList(SmallList&& other) noexcept { take(other); }
  SmallList& operator=(SmallList other) noexcept {
    release();
    take(other);
    return *this;
  }
  ~SmallList() { release(); }

  T* begin() { return entries_; }
  T* end() { return entries_ + size_; }
  const T* begin() const { return entries_; }
  const T* end() const { return entries_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t k) { return entries_[k]; }
  const T& operator[](std::size_t k) const { return entries_[k]; }
  T& back() { return entries_[size_ - 1]; }

  void push_back(T entry) {
    if (size_ == capacity_) grow();
    std::construct_at(entries_ + size_, std::move(entry));
    ++size_;
  }

  template <std::ranges::range List>
  void append(const List& entries) {
    for (const auto& entry : entries) push_back(entry);
  }

  void pop_back() { std::destroy_at(entries_ + --size_); }
  void clear() { std::destroy_n(entries_, std::exchange(size_, 0)); }

  template <class Predicate>
  void erase_if(const Predicate& goes) {
    for (const T* kept_end = std::remove_if(begin(), end(), goes); end() != kept_end;) pop_back();
  }

 private:
  T* own_storage() { return reinterpret_cast<T*>(storage_.data()); }

  void grow() {
    const std::uint32_t size = size_;
    T* larger = std::allocator<T>().allocate(2 * size);
    std::uninitialized_move_n(entries_, size, larger);
    release();
    entries_ = larger;
    capacity_ = 2 * (size_ = size);
  }

  void release() {
    clear();
    if (capacity_ != Inline) std::allocator<T>().deallocate(entries_, capacity_);
    entries_ = own_storage();
    capacity_ = Inline;
  }

  void take(SmallList& other) {
    if (other.capacity_ == Inline) {
      std::uninitialized_move_n(other.entries_, size_ = other.size_, entries_);
      return other.clear();
    }
    entries_ = std::exchange(other.entries_, other.own_storage());
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Inline);
  }

  T* entries_ = own_storage();
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = Inline;
  alignas(T) std::array<std::byte, Inline * sizeof(T)> storage_;  // NOLINT(bugprone-sizeof-expression)
};

}  // namespace treadle
