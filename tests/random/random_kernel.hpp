// A kernel that is drawn from a seed, with all that one launch of it needs. It has no race and reads nothing unwritten,
// so every device must give the same results.
#pragma once

#include <optional>

#include "random/dice.hpp"
#include "treadle/treadle.hpp"

namespace random_kernels {

/// How a device's result may differ from the reference's. Nothing is computed from a result that has any leeway.
enum class Leeway : std::uint8_t {
  None,
  FewUlp,   ///< WebGPU's division and square root.
  Unfused,  ///< It may instead be the value that was logged just before it.
};

/// A place in the kernel that makes a value.
struct Site {
  std::string operation;
  td::DType type = td::DType::U32;
  std::vector<std::uint32_t> operands{};  ///< Their sites.
  Leeway leeway = Leeway::None;
};

/// Threads log their values in order of time, so the first entry that differs names the faulty operation. Entry k of
/// thread t is at k * threads + t. Past `log_length` entries a thread writes to one more, which is not compared.
struct LogEntry {
  std::uint32_t site = 0;  ///< 0 where nothing was logged.
  std::uint32_t unused = 0;
  std::uint64_t bits = 0;
};
constexpr std::uint32_t log_length = 192;

/// The contents of an allocation, and the part of it that the kernel is given.
struct Contents {
  td::DType type = td::DType::U32;
  std::vector<std::uint64_t> items{};
  std::uint64_t first = 0;
  std::uint64_t size = 0;
};

struct RandomKernel {
  /// Takes the log, then `buffers`, then `scalars`.
  std::optional<td::Kernel> kernel;
  std::vector<Contents> buffers;
  std::vector<td::Scalar> scalars;
  td::Workgroup workgroup;
  td::Grid count;
  /// If there is one, the count is on the device, in this type, and `capacity` bounds it.
  std::optional<td::DType> count_type;
  td::Grid capacity;
  std::uint32_t threads = 0;  ///< The most that run.
  std::vector<Site> sites = {Site()};
};

/// Logging a value keeps it from being optimised away, so most kernels log only some of theirs.
enum class Logging : std::uint8_t { Some, All };

/// Uses the types that `target` has, and for WebGPU keeps clear of the float results that its drivers may change.
RandomKernel generate(std::uint64_t seed, const td::Target& target, Logging logging);

}  // namespace random_kernels
