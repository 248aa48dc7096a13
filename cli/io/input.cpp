#include "io/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

[[noreturn]] void cannot_read(const std::string& name, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot read " + name);
}

bool are_one_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      is_standard_(path == "-"),
      descriptor_(is_standard_ ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  if (descriptor_ < 0 || fstat(descriptor_, &status_) != 0) cannot_read(name_);
  if (!S_ISDIR(status_.st_mode)) return;
  if (!is_standard_) close(descriptor_);
  cannot_read(name_, EISDIR);
}

// Standard input stays open, since it may be named again.
Input::~Input() {
  if (!is_standard_) close(descriptor_);
}

std::size_t Input::read_from_file(std::span<std::uint8_t> bytes) {
  while (!is_drained_ && !bytes.empty()) {
    const ssize_t count = ::read(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) cannot_read(name_);
    // A short read of a whole regular file has found its end, which saves a system call for each small file.
    is_drained_ = count == 0 || (is_regular() && count == status_.st_size && std::cmp_less(count, bytes.size()));
    if (count > 0) return count;
  }
  return 0;
}

std::size_t Input::read_some(std::span<std::uint8_t> bytes) {
  if (given_ == held_.size()) return counted_in(bytes.first(read_from_file(bytes)));
  const std::size_t count = held_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), given_);
  given_ += count;
  return counted_in(bytes.first(count));
}

std::size_t Input::read(std::span<std::uint8_t> bytes) {
  std::size_t done = 0;
  while (const std::size_t count = read_some(bytes.subspan(done))) done += count;
  return done;
}

std::size_t Input::counted_in(std::span<const std::uint8_t> bytes) {
  bytes_read_ += bytes.size();
  if (watcher_) watcher_(bytes);
  return bytes.size();
}

std::size_t Input::read(std::span<std::uint8_t> bytes, ThreadPool& pool) {
  const std::size_t held = given_ == held_.size() ? 0 : read_some(bytes);
  if (is_drained_ || held == bytes.size()) return held;
  bytes = bytes.subspan(held);
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  if (start < 0) cannot_read(name_);
  const std::size_t wanted = std::min<std::size_t>(bytes.size(), std::max<off_t>(status_.st_size - start, 0));
  const std::size_t share = std::max<std::size_t>(wanted / pool.size() / 4096 * 4096 + 4096, 1 << 18);
  std::atomic<bool> is_whole = true;
  pool.run([&](unsigned member) {
    const std::size_t first = std::min(member * share, wanted);
    const std::size_t size = std::min(share, wanted - first);
    const off_t from = start + static_cast<off_t>(first);
    if (size != 0 && pread(descriptor_, &bytes[first], size, from) != static_cast<ssize_t>(size)) is_whole = false;
  });
  // A plain read takes what a file has grown by, and finds where one has shrunk to or why it failed.
  const std::size_t done = is_whole ? wanted : 0;
  if (lseek(descriptor_, start + static_cast<off_t>(done), SEEK_SET) < 0) cannot_read(name_);
  counted_in(bytes.first(done));
  return held + done + read(bytes.subspan(done));
}

std::string Input::read_rest(std::uint64_t most) {
  std::string text;
  text.reserve(std::min(expected_size().value_or(0), most));
  std::vector<std::uint8_t> block(1 << 16);
  while (text.size() <= most && !has_ended()) text.append(reinterpret_cast<const char*>(block.data()), read(block));
  return text;
}

void Input::put_back(std::string bytes) {
  bytes_read_ -= std::min<std::uint64_t>(bytes_read_, bytes.size());
  held_ = std::move(bytes.append(held_, given_));
  given_ = 0;
}

bool Input::looks_ahead(std::size_t count) {
  while (held_.size() - given_ < count) {
    std::array<std::uint8_t, 16> next{};
    const std::size_t size = read_from_file(next);
    if (size == 0) return false;
    held_.erase(0, std::exchange(given_, 0)).append(next.begin(), next.begin() + size);
  }
  return true;
}

bool Input::comes_next(std::string_view bytes) {
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    if (!looks_ahead(k + 1) || held_[given_ + k] != bytes[k]) return false;
  }
  return true;
}

std::size_t Input::skip(std::string_view bytes) {
  if (!comes_next(bytes)) return 0;
  given_ += bytes.size();
  return bytes.size();
}

bool Input::would_wait() const {
  pollfd request = {descriptor_, POLLIN, 0};
  return !is_regular() && !is_drained_ && given_ == held_.size() && poll(&request, 1, 0) == 0;
}

std::optional<std::uint64_t> Input::expected_size() const {
  if (!is_regular() || status_.st_size == 0) return std::nullopt;
  return status_.st_size;
}

bool Input::is(const std::filesystem::path& path) const {
  struct stat other{};
  return stat(path.c_str(), &other) == 0 && are_one_file(other, status_);
}

bool Input::is_output() const {
  static const auto output = [] {
    struct stat found{};
    return fstat(STDOUT_FILENO, &found) == 0 ? std::optional(found) : std::nullopt;
  }();
  return is_regular() && output && are_one_file(*output, status_);
}

}  // namespace treadle::cli
