// What the ways to find order statistics share.
#pragma once

#include "primitives/common/count_argument.hpp"
#include "primitives/common/matrices.hpp"
#include "primitives/ranks/keys.hpp"
#include "treadle/primitives/source.hpp"

namespace treadle::primitives {

/// A key that has some rank, and how many keys are less.
struct RankedKey {
  Value<> key;
  Value<> below;
};

/// The lines of items and the ranks wanted of them, as a kernel sees them. Items are compared as keys, which are u32 or
/// u64 and turn back into the items.
class RankJob {
 public:
  RankJob(const Source& items, const Matrices& matrices, const Source& ranks, Function writer);

  /// The same job on a copy of the items in which each line is contiguous.
  RankJob with_contiguous_lines(Stream& stream) const;

  void add_to(KernelCall& call) const;

  std::uint64_t lines() const { return matrices_.count * matrices_.columns; }
  /// The most items that a line may have.
  std::uint64_t capacity() const { return matrices_.rows; }
  std::uint64_t ranks_per_line() const { return ranks_.count().capacity() / lines(); }
  /// The number of each line's items, if that is on the device.
  const std::optional<Buffer<>>& length_on_device() const { return items_.count().on_device(); }
  bool is_strided() const { return is_strided_; }
  DType key_type() const { return size_of(item_type_) == 8 ? DType::U64 : DType::U32; }
  /// Keys are below 2 to this power.
  unsigned key_bits() const { return bits_of(item_type_); }

  // In a kernel. A slot is a rank's position in the source of ranks.

  Value<UIndex> length() const { return length_.get(); }
  Value<UIndex> line_count() const { return lines_.get(); }
  Value<UIndex> rank_count() const { return ranks_per_line_.get(); }
  /// Runs `body` unless the lines are empty. It may hold barriers.
  void unless_empty(const Body& body) const;
  /// Gives the key at each place of a line.
  std::function<Value<>(const Value<>&)> keys_of(const Value<UIndex>& line) const;
  Value<bool> is_nan(const Value<>& key) const;
  Value<UIndex> rank_at(const Value<UIndex>& slot) const;
  void write(const Value<UIndex>& slot, const RankedKey& found, const Value<bool>& has_nan) const;

 private:
  Source items_;
  Matrices matrices_;
  Source ranks_;
  Function writer_;
  DType item_type_;
  bool is_strided_;
  CountArgument length_;
  Param lines_;
  Param ranks_per_line_;
  Param columns_;
  Param matrix_step_;
  Param column_step_;
  Param size_;  ///< Only so that a UIndex is wide enough.
};

/// Sorting networks grow as n log² n, and past this a thread's keys no longer stay in registers.
inline constexpr std::uint64_t longest_thread_line = 32;
/// One workgroup reads its line about five times, so longer lines are shared among many.
inline constexpr std::uint64_t longest_workgroup_line = 1 << 15;

/// A thread for each line.
void select_by_network(Stream& stream, const RankJob& job);
/// A thread for several lines, where that suits the job.
bool suits_lanes(const Device& device, const RankJob& job);
void select_in_lanes(Stream& stream, const RankJob& job);
/// A workgroup for each line.
void select_in_workgroups(Stream& stream, const RankJob& job);
/// Many workgroups for each line, which is contiguous.
void select_in_rounds(Stream& stream, const RankJob& job);

}  // namespace treadle::primitives
