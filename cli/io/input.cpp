#include "io/input.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

[[noreturn]] void cannot_read(const std::string& name, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot read " + name);
}

}  // namespace

// Standard input stays open, since it may be named again.
Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), path == "-" ? std::ferror : std::fclose) {
  if (!file_ || fstat(fileno(file_.get()), &status_) != 0) cannot_read(name_);
  if (S_ISDIR(status_.st_mode)) cannot_read(name_, EISDIR);
}

std::size_t Input::read(std::span<std::uint8_t> bytes) {
  // A terminal would go on giving input after its end.
  if (std::feof(file_.get()) != 0) return 0;
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) cannot_read(name_);
  return counted_in(bytes.first(count));
}

std::size_t Input::counted_in(std::span<const std::uint8_t> bytes) {
  bytes_read_ += bytes.size();
  if (watcher_) watcher_(bytes);
  return bytes.size();
}

std::size_t Input::read(std::span<std::uint8_t> bytes, ThreadPool& pool) {
  const off_t start = ftello(file_.get());
  if (start < 0) cannot_read(name_);
  const std::size_t wanted = std::min<std::size_t>(bytes.size(), std::max<off_t>(status_.st_size - start, 0));
  const std::size_t share = std::max<std::size_t>(wanted / pool.size() / 4096 * 4096 + 4096, 1 << 18);
  std::atomic<bool> is_whole = true;
  pool.run([&](unsigned member) {
    const std::size_t first = std::min(member * share, wanted);
    const std::size_t size = std::min(share, wanted - first);
    const off_t from = start + static_cast<off_t>(first);
    if (size != 0 && pread(fileno(file_.get()), &bytes[first], size, from) != static_cast<ssize_t>(size)) {
      is_whole = false;
    }
  });
  // A plain read takes what a file has grown by, and finds where one has shrunk to or why it failed.
  const std::size_t done = is_whole ? wanted : 0;
  if (fseeko(file_.get(), start + static_cast<off_t>(done), SEEK_SET) != 0) cannot_read(name_);
  counted_in(bytes.first(done));
  return done + read(bytes.subspan(done));
}

std::size_t Input::skip(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const int next = std::getc(file_.get());
  if (next == std::char_traits<char>::to_int_type(bytes[0]) && 1 + skip(bytes.substr(1)) == bytes.size())
    return bytes.size();
  std::ungetc(next, file_.get());
  return 0;
}

bool Input::has_ended() {
  const int next = std::getc(file_.get());
  if (std::ferror(file_.get()) != 0) cannot_read(name_);
  return std::ungetc(next, file_.get()) == EOF;
}

std::optional<std::uint64_t> Input::expected_size() const {
  if (!S_ISREG(status_.st_mode) || status_.st_size == 0) return std::nullopt;
  return status_.st_size;
}

bool Input::is(const std::filesystem::path& path) const {
  struct stat other{};
  return stat(path.c_str(), &other) == 0 && other.st_dev == status_.st_dev && other.st_ino == status_.st_ino;
}

}  // namespace treadle::cli
