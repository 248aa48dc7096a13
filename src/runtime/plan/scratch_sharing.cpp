#include "runtime/plan/scratch_sharing.hpp"

#include <algorithm>
#include <unordered_map>

namespace treadle {
namespace {

/// The first and the last dispatch that binds some memory.
struct Lifetime {
  std::size_t first = ~std::size_t{0};
  std::size_t last = 0;

  void include(const Lifetime& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
  bool meets(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

struct SharedBlock {
  const Block* block;
  std::vector<Lifetime> tenants;
};

}  // namespace

void share_scratch(Recording& recording) {
  std::vector<backend::Dispatch>& dispatches = recording.work.dispatches;
  std::unordered_map<const backend::Storage*, Lifetime> lifetimes;
  for (std::size_t k = 0; k < dispatches.size(); ++k) {
    for (const backend::Address& address : dispatches[k].buffers) lifetimes[address.storage].include({k, k});
  }

  // The largest come first, so any block that is met earlier has room.
  std::ranges::stable_sort(recording.allocations, std::greater(), [](const auto& each) { return each->block.bytes; });
  std::vector<SharedBlock> blocks;
  std::unordered_map<const backend::Storage*, backend::Storage*> moved;
  std::erase_if(recording.allocations, [&](const std::shared_ptr<Allocation>& allocation) {
    if (!is_scratch(allocation)) return false;
    const auto& segments = allocation->block.segments;
    Lifetime own;
    for (const auto& segment : segments) own.include(lifetimes[segment.get()]);
    const auto host = std::ranges::find_if(blocks, [&](const SharedBlock& shared) {
      return std::ranges::none_of(shared.tenants, [&](const Lifetime& tenant) { return tenant.meets(own); });
    });
    if (host == blocks.end()) {
      blocks.push_back({&allocation->block, {own}});
      return false;
    }
    host->tenants.push_back(own);
    for (std::size_t k = 0; k < segments.size(); ++k) moved[segments[k].get()] = host->block->segments[k].get();
    return true;
  });

  for (backend::Dispatch& dispatch : dispatches) {
    for (backend::Address& address : dispatch.buffers) {
      if (const auto found = moved.find(address.storage); found != moved.end()) address.storage = found->second;
    }
  }
}

}  // namespace treadle
