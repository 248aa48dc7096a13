#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace treadle::cli {

/// One line on standard error, if that is a terminal. Destruction clears it.
class Progress {
 public:
  explicit Progress(std::optional<std::uint64_t> total_bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(std::uint64_t bytes_done);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::uint64_t> total_bytes_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_;
};

}  // namespace treadle::cli
