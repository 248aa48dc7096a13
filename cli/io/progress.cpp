#include "io/progress.hpp"

#include <algorithm>
#include <iostream>

#include "base/system.hpp"
#include "io/text.hpp"

namespace treadle::cli {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::Progress(std::optional<std::uint64_t> total_bytes)
    : total_bytes_(total_bytes), on_terminal_(system::is_terminal(stderr)) {}

Progress::~Progress() {
  if (on_terminal_) std::cerr << clear_line;
}

void Progress::show(std::uint64_t bytes_done) {
  const Clock::time_point now = Clock::now();
  if (!on_terminal_ || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);

  std::string line = clear_line + grouped(bytes_done >> 20);
  if (total_bytes_) {
    const std::uint64_t total = std::max(*total_bytes_, bytes_done);
    line += " of " + grouped(total >> 20) + " MiB (" + std::to_string(100 * bytes_done / total) + "%)";
  } else {
    line += " MiB";
  }
  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::cerr << line + ", " + with_decimals(static_cast<double>(bytes_done) / seconds / 0x1p20, 1) + " MiB/s";
}

}  // namespace treadle::cli
