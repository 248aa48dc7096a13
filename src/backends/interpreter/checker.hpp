#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "backends/host/host_driver.hpp"

namespace treadle::interpreter {

/// Watches the accesses of one dispatch, whose workgroups run one after another, and keeps the first mistake.
class Checker {
 public:
  /// After its buffers the dispatch has a shadow of each, whose bytes are 1 where the buffer's have been written.
  Checker(const ir::Function& function, const host::HostDispatch& dispatch);

  void begin_workgroup(std::uint32_t workgroup);
  void barrier(ir::Fence fence);
  /// An access in range. `item` is its address, which tells arguments that overlap.
  void access(ir::Id id, std::uint32_t thread, std::uint64_t index, const std::byte* item);
  void out_of_range(ir::Id id, std::uint32_t thread, std::uint64_t index, std::uint64_t size);
  void commit_copies(std::uint32_t thread);
  void wait_for_copies(std::uint32_t thread, std::size_t pending);

  const std::string& fault() const { return fault_; }

 private:
  struct Visit {
    ir::Id node = no_node;
    std::uint32_t workgroup = 0;
    std::uint32_t thread = 0;
    std::uint32_t barriers = 0;  ///< How many had been passed that order its memory.
  };
  /// For each kind of access, plain or atomic and reading or writing, two that came from different threads. Whoever
  /// comes next differs from one of them.
  using History = std::array<std::array<Visit, 2>, 4>;
  struct Copy {
    ir::Id node;
    const std::byte* item;
  };
  static constexpr ir::Id no_node = ~0U;

  Visit visit_by(ir::Id id, std::uint32_t thread) const;
  void check_written(const Visit& visit, std::uint64_t index);
  void check_race(const Visit& visit, std::uint64_t index, History& history);
  static void remember(const Visit& visit, std::array<Visit, 2>& seen);
  void report(const Visit& visit, std::uint64_t index, std::string_view mistake);

  const ir::Function& function_;
  std::vector<ir::MemoryUse> uses_;
  std::vector<std::uint8_t*> written_;  ///< For each memory.
  std::vector<std::vector<std::uint8_t>> own_written_;
  std::uint32_t workgroup_ = 0;
  std::uint32_t shared_barriers_ = 0;
  std::uint32_t full_barriers_ = 0;
  std::unordered_map<const std::byte*, History> buffer_items_;
  std::unordered_map<const std::byte*, History> shared_items_;
  std::vector<std::deque<std::vector<Copy>>> copy_groups_;  ///< For each thread; the last is not committed yet.
  std::unordered_map<const std::byte*, ir::Id> in_flight_;
  std::string fault_;
};

}  // namespace treadle::interpreter
