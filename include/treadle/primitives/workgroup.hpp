// Collectives of a whole workgroup, for use inside kernels. All its threads must reach the same call.
#pragma once

#include "treadle/lang/memory.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle {

/// Shared arrays that together hold tuples.
class SharedTuples {
 public:
  /// One array of `count` items for each type, with unspecified contents.
  SharedTuples(const std::vector<DType>& types, std::uint64_t count, const Where& where = Where::current());

  /// The caller promises that the index is in range.
  Tuple operator[](const Operand& index) const;
  void store(const Operand& index, const Tuple& values) const;

 private:
  std::vector<InOut<>> columns_;
};

/// What a collective must know of its workgroup when it is traced.
struct WorkgroupShape {
  std::uint32_t threads = 256;
  std::uint32_t subgroup = 1;  ///< Threads in each subgroup. It divides `threads`.

  /// For a kernel of `threads` on a device whose Target::subgroup_size is given.
  WorkgroupShape(std::uint32_t threads, std::uint32_t device_subgroup)
      : threads(threads), subgroup(threads % device_subgroup == 0 ? device_subgroup : 1) {}

  std::uint32_t subgroups() const { return threads / subgroup; }
};

/// Thread 0's value, in a form that branches and loops with barriers may depend on.
Value<> workgroup_broadcast(const Value<>& value);

/// What each thread gets from a collective scan.
struct ScanResult {
  Tuple before;  ///< The combination of all that comes earlier, or the identity.
  Tuple total;   ///< The combination of all, which is the reduction.
};

/// Scans one tuple a lane, in lane order.
ScanResult subgroup_exclusive_scan(const Tuple& values, const Tuple& identity, const Combine& combine);

/// Transposes among teams of as many neighbouring lanes as there are `rows`: a power of two, at most the subgroup's
/// size. A team's member m ends with row m of each member.
std::vector<Tuple> subgroup_transpose(std::vector<Tuple> rows);

/// Scans one tuple a subgroup, which all its lanes give.
ScanResult scan_subgroups(const WorkgroupShape& shape, const Tuple& values, const Tuple& identity,
                          const Combine& combine);

/// Scans one tuple a thread, in thread order.
ScanResult workgroup_exclusive_scan(const WorkgroupShape& shape, const Tuple& values, const Tuple& identity,
                                    const Combine& combine);

}  // namespace treadle
