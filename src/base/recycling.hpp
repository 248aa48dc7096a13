#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace treadle {

/// An allocator of single objects that each thread reuses. The C library does that for only seven blocks of a size,
/// and a graph frees hundreds of nodes at once.
template <class T>
class Recycling {
 public:
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  Recycling() = default;
  template <class Other>
  Recycling(const Recycling<Other>& /*other*/) {}

  T* allocate(std::size_t /*count*/) {
    Spares& own = spares;
    if (own.first == nullptr) return std::allocator<T>().allocate(1);
    --own.count;
    return reinterpret_cast<T*>(std::exchange(own.first, own.first->next));
  }

  void deallocate(T* object, std::size_t /*count*/) {
    Spares& own = spares;
    if (own.count >= most_spares) return std::allocator<T>().deallocate(object, 1);
    if (!std::exchange(own.is_watched, true)) free_when_thread_ends();
    ++own.count;
    own.first = new (object) Spare{own.first};
  }

  bool operator==(const Recycling&) const = default;

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t most_spares = 0;
#else
  static constexpr std::size_t most_spares = 2048;
#endif

  struct Spare {
    Spare* next;
  };

  /// It has no destructor, since objects are still freed while a thread's other variables are destroyed.
  struct Spares {
    Spare* first;
    std::size_t count;
    bool is_watched;
  };

  static void free_when_thread_ends() {
    const auto free_all = [](Spares* own) {
      while (own->first != nullptr) {
        std::allocator<T>().deallocate(reinterpret_cast<T*>(std::exchange(own->first, own->first->next)), 1);
      }
      own->count = most_spares;
    };
    thread_local const std::unique_ptr<Spares, decltype(free_all)> watcher(&spares);
  }

  static inline thread_local constinit Spares spares = {};
};

}  // namespace treadle
