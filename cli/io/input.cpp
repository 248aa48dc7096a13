#include "io/input.hpp"

#include <cerrno>
#include <system_error>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

[[noreturn]] void cannot_read(const std::string& name, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot read " + name);
}

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_ || fstat(fileno(file_.get()), &status_) != 0) cannot_read(name_);
  if (S_ISDIR(status_.st_mode)) cannot_read(name_, EISDIR);
}

std::size_t Input::read(std::span<std::uint8_t> bytes) {
  // A terminal would go on giving input after its end.
  if (std::feof(file_.get()) != 0) return 0;
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) cannot_read(name_);
  bytes_read_ += count;
  return count;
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
