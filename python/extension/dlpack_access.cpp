// Which borrowed memory may not be lent on for writing.
#include <map>
#include <mutex>

#include "dlpack.hpp"

namespace treadle::python::dlpack {
namespace {

struct Restrictions {
  std::mutex mutex;
  /// A weak pointer keeps its identity, where an address may come again in a later allocation.
  std::map<std::weak_ptr<Allocation>, Access, std::owner_less<>> by_allocation;
  std::size_t size_after_pruning = 0;
};

Restrictions& restrictions() {
  static Restrictions& all = *new Restrictions();
  return all;
}

}  // namespace

void note_access(const Buffer<>& borrowed, Access access) {
  if (access == Access::Writable || !borrowed.range().allocation) return;
  Restrictions& all = restrictions();
  const std::scoped_lock lock(all.mutex);
  if (all.by_allocation.size() > 2 * all.size_after_pruning) {
    std::erase_if(all.by_allocation, [](const auto& entry) { return entry.first.expired(); });
    all.size_after_pruning = all.by_allocation.size();
  }
  all.by_allocation[borrowed.range().allocation] = access;
}

Access access_to(const Buffer<>& buffer) {
  Restrictions& all = restrictions();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.by_allocation.find(buffer.range().allocation);
  return found == all.by_allocation.end() ? Access::Writable : found->second;
}

}  // namespace treadle::python::dlpack
