#include "runtime/plan/scratch_sharing.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/lists.hpp"

namespace treadle {

// In order of time, each takes the smallest free block that holds it, or else enlarges the largest. It leaves alone a
// block of over twice its size, which something large will want.
SharedBlocks share_blocks(const std::vector<Lifetime>& lifetimes) {
  auto order = make_list(lifetimes.size(), [](unsigned k) { return k; });
  std::ranges::sort(order, [&](unsigned a, unsigned b) {
    return std::tuple(lifetimes[a].first, lifetimes[b].bytes, a) <
           std::tuple(lifetimes[b].first, lifetimes[a].bytes, b);
  });
  SharedBlocks shared = {std::vector<std::uint32_t>(lifetimes.size()), {}};
  std::multimap<std::size_t, std::uint32_t> busy_until;
  std::multimap<std::uint64_t, std::uint32_t> free;
  for (const unsigned number : order) {
    const Lifetime& own = lifetimes[number];
    for (; !busy_until.empty() && busy_until.begin()->first < own.first; busy_until.erase(busy_until.begin())) {
      free.emplace(shared.bytes[busy_until.begin()->second], busy_until.begin()->second);
    }
    auto chosen = free.lower_bound(own.bytes);
    if (chosen == free.end() || chosen->first / 2 > std::max<std::uint64_t>(own.bytes, 256)) {
      chosen = chosen == free.begin() ? free.end() : std::prev(chosen);
    }
    auto block = static_cast<std::uint32_t>(shared.bytes.size());
    if (chosen == free.end()) {
      shared.bytes.push_back(0);
    } else {
      block = free.extract(chosen).mapped();
    }
    shared.bytes[block] = std::max(shared.bytes[block], own.bytes);
    shared.block_of[number] = block;
    busy_until.emplace(own.last, block);
  }
  return shared;
}

void share_scratch(Recording& recording) {
  std::vector<backend::Dispatch>& dispatches = recording.work.dispatches;
  const auto scratch = std::ranges::stable_partition(recording.allocations, std::not_fn(is_scratch));
  std::vector<Lifetime> lifetimes;
  struct Segment {
    std::size_t owner;
    std::size_t number;
  };
  std::unordered_map<const backend::Storage*, Segment> segments;
  for (const std::shared_ptr<Allocation>& allocation : scratch) {
    for (std::size_t k = 0; k < allocation->block.segments.size(); ++k) {
      segments[allocation->block.segments[k].get()] = {lifetimes.size(), k};
    }
    lifetimes.push_back({.bytes = allocation->block.bytes});
  }
  const auto each_scratch_address = [&](const auto& visit) {
    for (std::size_t k = 0; k < dispatches.size(); ++k) {
      for (backend::Address& address : dispatches[k].buffers) {
        if (const auto found = segments.find(address.storage); found != segments.end())
          visit(k, address, found->second);
      }
    }
  };
  each_scratch_address([&](std::size_t time, backend::Address& /*address*/, const Segment& segment) {
    lifetimes[segment.owner].first = std::min(lifetimes[segment.owner].first, time);
    lifetimes[segment.owner].last = time;
  });

  // A block is the largest of the allocations that share it.
  const SharedBlocks shared = share_blocks(lifetimes);
  std::vector<std::shared_ptr<Allocation>> blocks(shared.bytes.size());
  for (std::size_t k = 0; k < lifetimes.size(); ++k) {
    const std::uint32_t block = shared.block_of[k];
    if (lifetimes[k].bytes == shared.bytes[block]) blocks[block] = scratch[static_cast<std::ptrdiff_t>(k)];
  }
  each_scratch_address([&](std::size_t /*time*/, backend::Address& address, const Segment& segment) {
    address.storage = blocks[shared.block_of[segment.owner]]->block.segments[segment.number].get();
  });
  recording.allocations.erase(scratch.begin(), scratch.end());
  recording.allocations = joined(std::move(recording.allocations), blocks);
}

}  // namespace treadle
