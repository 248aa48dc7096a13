#pragma once

#include <array>
#include <memory_resource>

namespace treadle {

/// Memory for the short-lived containers of one walk, which on a small graph spends more on the heap than on its work.
/// It frees nothing until it ends, and must outlive them.
class Arena {  // NOLINT(*-member-init): the bytes are written before they are read.
 public:
  std::pmr::memory_resource* get() { return &resource_; }

 private:
  std::array<std::byte, 2048> bytes_;
  std::pmr::monotonic_buffer_resource resource_{bytes_.data(), bytes_.size()};
};

}  // namespace treadle
