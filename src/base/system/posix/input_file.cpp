#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/system.hpp"

namespace treadle::system {
namespace {

/// macOS refuses a read of 2 GiB or more, where Linux shortens it.
constexpr std::size_t longest_read = 1 << 30;

FileId id_of(const struct stat& status) { return {static_cast<std::uint64_t>(status.st_dev), status.st_ino}; }

[[noreturn]] void throw_error(int error = errno) { throw std::system_error(error, std::generic_category()); }

}  // namespace

std::optional<FileId> file_id(const std::filesystem::path& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? std::optional(id_of(status)) : std::nullopt;
}

std::optional<FileId> standard_output_id() {
  struct stat status = {};
  return fstat(STDOUT_FILENO, &status) == 0 ? std::optional(id_of(status)) : std::nullopt;
}

InputFile::InputFile(const std::optional<std::string>& path)
    : is_owned_(path.has_value()), handle_(path ? open(path->c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO) {
  if (handle_ < 0) throw_error();
  struct stat status = {};
  const bool is_known = fstat(handle_, &status) == 0;
  if (!is_known || S_ISDIR(status.st_mode)) {
    const int error = is_known ? EISDIR : errno;
    if (is_owned_) close(handle_);
    throw_error(error);
  }
  id_ = id_of(status);
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

InputFile::~InputFile() {
  if (is_owned_) close(handle_);
}

std::size_t InputFile::read(std::span<std::uint8_t> bytes) const {
  while (true) {
    const ssize_t count = ::read(handle_, bytes.data(), std::min(bytes.size(), longest_read));
    if (count >= 0) return count;
    if (errno != EINTR) throw_error();
  }
}

bool InputFile::is_ready() const {
  pollfd request = {static_cast<int>(handle_), POLLIN, 0};
  return size_ || poll(&request, 1, 0) != 0;
}

bool InputFile::read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  return std::cmp_equal(pread(handle_, bytes.data(), bytes.size(), static_cast<off_t>(offset)), bytes.size());
}

std::uint64_t InputFile::position() const {
  const off_t offset = lseek(handle_, 0, SEEK_CUR);
  if (offset < 0) throw_error();
  return offset;
}

void InputFile::seek(std::uint64_t offset) const {
  if (lseek(handle_, static_cast<off_t>(offset), SEEK_SET) < 0) throw_error();
}

}  // namespace treadle::system
