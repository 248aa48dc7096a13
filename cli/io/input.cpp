#include "io/input.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <system_error>
#include <utility>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

/// Puts the input's name into a failure.
template <class Call>
auto reading(const std::string& name, const Call& call) {
  try {
    return call();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read " + name);
  }
}

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(reading(name_, [&] { return system::InputFile(path == "-" ? std::nullopt : std::optional(path)); })) {}

std::size_t Input::read_from_file(std::span<std::uint8_t> bytes) {
  if (is_drained_ || bytes.empty()) return 0;
  const std::size_t count = reading(name_, [&] { return file_.read(bytes); });
  // A short read of a whole regular file has found its end, which saves a system call for each small file.
  is_drained_ = count == 0 || (count == file_.size() && count < bytes.size());
  return count;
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
  const std::uint64_t start = reading(name_, [&] { return file_.position(); });
  const std::size_t wanted = std::min<std::size_t>(bytes.size(), std::max(file_.size().value_or(0), start) - start);
  const std::size_t share = std::max<std::size_t>(wanted / pool.size() / 4096 * 4096 + 4096, 1 << 18);
  std::atomic<bool> is_whole = true;
  pool.run([&](unsigned member) {
    const std::size_t first = std::min(member * share, wanted);
    const std::size_t size = std::min(share, wanted - first);
    if (size != 0 && !file_.read_at(start + first, bytes.subspan(first, size))) is_whole = false;
  });
  // A plain read takes what a file has grown by, and finds where one has shrunk to or why it failed.
  const std::size_t done = is_whole ? wanted : 0;
  reading(name_, [&] { file_.seek(start + done); });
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

bool Input::would_wait() const { return !is_drained_ && given_ == held_.size() && !file_.is_ready(); }

std::optional<std::uint64_t> Input::expected_size() const { return file_.size() == 0U ? std::nullopt : file_.size(); }

bool Input::is(const std::filesystem::path& path) const { return system::file_id(path) == file_.id(); }

bool Input::is_output() const {
  static const std::optional<system::FileId> output = system::standard_output_id();
  return is_regular() && output == file_.id();
}

}  // namespace treadle::cli
