// Radix selection by one workgroup. All its threads must reach each call, and all get the result.
#pragma once

#include "primitives/ranks/rank_job.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::primitives {

using KeyAt = std::function<Value<>(const Value<>& place)>;

/// The keys from `low` to `high`, both included, cut into bins of one width.
struct KeyRange {
  Value<> low;
  Value<> high;

  Value<bool> holds(const Value<>& key) const { return key - low <= high - low; }
  /// The log2 of the least width with which 2^`bin_bits` bins cover the range.
  Value<std::uint32_t> shift_for(unsigned bin_bits) const;
  Value<std::uint32_t> bin_of(const Value<>& key, const Value<std::uint32_t>& shift) const {
    return cast<std::uint32_t>((key - low) >> shift);
  }
  KeyRange of_bin(const Value<std::uint32_t>& bin, const Value<std::uint32_t>& shift) const;
};

using KeyVisit = std::function<void(const Value<>& place, const Value<>& key)>;

/// Shares the keys below `count` among the threads. Each starts `loads` of them at once, to hide their latency.
void for_each_key(const WorkgroupShape& shape, const KeyAt& key_at, const Value<std::uint32_t>& count, unsigned loads,
                  const KeyVisit& visit);

/// For a CPU's one thread: shows `see` every key, in a loop that can be made of vectors, and gives `take` those in each
/// range, with the range's number. It has no branch for each key, which could not be predicted.
void sift_in_blocks(const KeyAt& key_at, const Value<UIndex>& begin, const Value<UIndex>& end,
                    const std::vector<KeyRange>& ranges, const std::function<void(const Value<>&)>& see,
                    const std::function<void(unsigned, const Value<>&)>& take);

/// Where a rank falls among the counts of a histogram. Only `total` is defined if the rank is not below that.
struct RankedBin {
  Value<std::uint32_t> bin;
  Value<> below;
  Value<> inside;
  Value<> total;
};

/// The counts have the rank's type, and the threads divide their number.
RankedBin bin_at_rank(const WorkgroupShape& shape, std::uint32_t bins, const KeyAt& count_at, const Value<>& rank);

/// A condition that all threads share, in a form that may guard a barrier.
inline Value<bool> agreed(const Value<bool>& condition) {
  return workgroup_broadcast(cast<std::uint32_t>(condition)) != 0;
}

/// Combines one tuple from each thread.
Tuple workgroup_total(const WorkgroupShape& shape, const Tuple& values, const Combine& combine);

/// One thread on a CPU, and otherwise `threads`.
WorkgroupShape selecting_workgroup(const DeviceProperties& device, std::uint32_t threads = 256);

/// How many keys a workgroup may hold in shared memory, beside its bins.
std::uint32_t room_for_keys(const DeviceProperties& device, DType key_type);

/// Narrows the range of the keys by one histogram after another, until it holds one value or few enough to compare.
/// A workgroup of one thread uses quickselect() instead, on at most `longest_workgroup_line` keys.
class WorkgroupSelection {
 public:
  using Word = Value<std::uint32_t>;

  /// There is at least one key. If `room` is not 0 they fit it, and are read only once.
  WorkgroupSelection(const WorkgroupShape& shape, DType key_type, const Word& count, KeyAt key_at, std::uint32_t room);

  const Value<>& greatest() const { return range_.high; }
  RankedKey at(const Word& rank) const;
  /// The same in one pass, given the key of the rank before.
  RankedKey after(const RankedKey& previous, const Word& rank) const;

 private:
  void for_each(const KeyVisit& visit) const { for_each_key(shape_, key_at_, count_, loads_, visit); }
  void for_each_within(const KeyRange& range, const std::function<void(const Value<>& key)>& take) const;
  RankedKey among_few(const KeyRange& range, const Word& rank) const;

  WorkgroupShape shape_;
  Word count_;
  std::uint32_t room_;
  KeyAt key_at_;
  unsigned loads_ = 4;
  KeyRange range_;
};

}  // namespace treadle::primitives
