#include "runtime/disk_cache.hpp"

#include "base/system.hpp"

namespace treadle {
namespace {

constexpr std::size_t checksum_size = 32;

std::string checksum(Digest key, std::string_view bytes) { return key.add(bytes).hex(); }

}  // namespace

std::optional<std::string> DiskCache::find(const Digest& key) const {
  const auto entry = folder_.empty() ? std::nullopt : system::read_file(folder_ / key.hex());
  if (!entry || entry->size() < checksum_size) return std::nullopt;
  std::string bytes = entry->substr(checksum_size);
  return entry->starts_with(checksum(key, bytes)) ? std::optional(std::move(bytes)) : std::nullopt;
}

void DiskCache::keep(const Digest& key, const std::string& bytes) const {
  if (folder_.empty()) return;
  try {
    std::filesystem::create_directories(folder_);
    const system::TemporaryFolder draft(folder_);
    system::write_file(draft.path() / "entry", checksum(key, bytes) + bytes);
    std::filesystem::rename(draft.path() / "entry", folder_ / key.hex());
  } catch (const std::system_error&) {
    return;
  }
}

}  // namespace treadle
