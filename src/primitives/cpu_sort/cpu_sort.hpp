// The sort for a device whose workgroups are single threads. A radix sort suits a GPU, whose threads rank thousands of
// items at once. A CPU moves one item at a time, so this moves each only once or twice, into small buckets, and sorts
// those with vector instructions.
#pragma once

#include "primitives/segmented/segments.hpp"
#include "primitives/sort/sort_options.hpp"

namespace treadle::primitives {

struct SortMemory {
  std::vector<Buffer<>> sorted;  ///< Where the items end.
  std::vector<Buffer<>> spare;   ///< As much again.
};

/// Sorts fewer than 2^32 unfiltered items, which are not read from the spare memory.
void sort_by_distribution(Stream& stream, const Source& items, const SortMemory& memory, const KeyOrder& order);

/// The same in one launch of one thread, for items too few to repay more.
void sort_on_one_thread(Stream& stream, const Source& items, const SortMemory& memory, const KeyOrder& order);

/// Sorts each segment of the first `count` items that has at most `longest`, on one thread. If the reader reads any of
/// the memory, it reads each item where its own index is.
void sort_each_on_one_thread(Stream& stream, const Function& reader, const Count& count, const Segments& segments,
                             std::uint32_t longest, const SortMemory& memory, const KeyOrder& order);

}  // namespace treadle::primitives
