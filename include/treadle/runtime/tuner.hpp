#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle {

/// The numbers that select one form of some work, such as its threads and its items a thread.
using Policy = std::vector<std::uint32_t>;

/// Work to time under each policy.
struct Trial {
  /// Puts the work on the stream. It is called many times, and must give the same outputs each time.
  std::function<void(const Policy&)> run;
  /// What it writes. They are zeroed before the run that is checked, so they are not among its inputs.
  std::vector<Buffer<>> outputs;
  /// Two floats agree if they differ by at most this part of the largest of them and 1. All else must be equal.
  double tolerance = 0;
};

/// What Tuner::tune() found.
struct TuningReport {
  struct Candidate {
    Policy policy;
    double seconds = 0;   ///< Of one run.
    std::string failure;  ///< Why it was skipped, if it was.
  };

  Policy best;                        ///< The fastest, which is now the choice.
  std::vector<Candidate> candidates;  ///< In the order given.
};

/// Keeps the fastest policy of some named work for each device and size class, in memory and in the cache folder. A
/// class holds the sizes from one power of four to below the next. Nothing is timed except by tune().
class Tuner {
 public:
  /// Choices outlive the program, so change `name` when the meaning of a policy changes.
  Tuner(Device device, std::string name);

  /// What tune() chose for this size's class, if it has. Only the first look-up of a class reads the disk.
  std::optional<Policy> choice(std::uint64_t size) const;

  /// Checks and times each candidate, and keeps the fastest. Meanwhile choice() gives nothing for the class. One that
  /// throws an Error is skipped. Throws ExecutionError if all do or if two disagree, and the former choice then stands.
  TuningReport tune(Stream& stream, std::uint64_t size, const std::vector<Policy>& candidates,
                    const Trial& trial) const;

  /// Drops the choice for this size's class.
  void forget(std::uint64_t size) const;

 private:
  Digest key_of(std::uint64_t size) const;

  Device device_;
  std::string name_;
};

}  // namespace treadle
