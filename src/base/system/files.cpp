#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>

#include "base/system/internal.hpp"

namespace treadle::system {

std::string read_rest(std::FILE* file) {
  std::string bytes;
  std::array<char, 1 << 14> piece{};
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
  }
  return bytes;
}

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  try {
    const auto require = [](bool succeeded) {
      if (!succeeded) throw std::system_error(errno, std::generic_category());
    };
    const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    const std::filesystem::file_status older = std::filesystem::status(target);
    // A pipe or a device has nothing to lose, and must stay what it is.
    if (exists(older) && !is_regular_file(older)) return write_file(target, bytes);
    require(!exists(older) || is_writable(target));

    const TemporaryFolder folder(target.parent_path());
    const std::filesystem::path draft = folder.path() / "draft";
    File file = create_file(draft);
    require(file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
    require(sync_file(file.get()) && std::fclose(file.release()) == 0);
    std::error_code unsupported;
    if (exists(older)) std::filesystem::permissions(draft, older.permissions(), unsupported);
    std::filesystem::rename(draft, target);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

void make_private_folders(const std::filesystem::path& path) {
  if (path.empty() || std::filesystem::exists(path)) return;
  // A drive that does not exist is its own parent.
  if (path.has_relative_path()) make_private_folders(path.parent_path());
  if (!make_private_folder(path) && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + path.string());
  }
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::random_device random;
  while (!make_private_folder(path_ = parent / ("treadle-" + std::to_string(random())))) {
    const int error = errno;
    if (error == EEXIST) continue;
    throw std::system_error(error, std::generic_category(), "cannot make a folder in " + parent.string());
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace treadle::system
