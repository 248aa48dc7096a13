#include "runtime/device/disk_cache.hpp"

#include <algorithm>

#include "base/system.hpp"

namespace treadle {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_size = 32;

std::string checksum(Digest key, std::string_view bytes) { return key.add(bytes).hex(); }

// The folder may hold files of the user's too, so entries have an ending of their own.
constexpr std::string_view entry_ending = ".treadle";

fs::path entry_name(const Digest& key) { return key.hex().append(entry_ending); }

}  // namespace

std::optional<std::string> DiskCache::find(const Digest& key) const {
  const auto entry = system::is_private(folder_) ? system::read_private_file(folder_ / entry_name(key)) : std::nullopt;
  if (!entry || entry->size() < checksum_size) return std::nullopt;
  std::string bytes = entry->substr(checksum_size);
  if (!entry->starts_with(checksum(key, bytes))) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(folder_ / entry_name(key), fs::file_time_type::clock::now(), read_only);
  return bytes;
}

void DiskCache::keep(const Digest& key, const std::string& bytes) const {
  if (folder_.empty()) return;
  try {
    system::make_private_folders(folder_);
    if (!system::is_private(folder_)) return;
    const system::TemporaryFolder draft(folder_);
    system::write_file(draft.path() / "entry", checksum(key, bytes) + bytes);
    fs::permissions(draft.path() / "entry", fs::perms::owner_read | fs::perms::owner_write);
    fs::rename(draft.path() / "entry", folder_ / entry_name(key));
    unmeasured_bytes_ += checksum_size + bytes.size();
    if (unmeasured_bytes_ > most_bytes_ / 8) make_room();
  } catch (const std::system_error&) {
    return;
  }
}

// It leaves an eighth free, and so need not look again until that is written.
void DiskCache::make_room() const {
  unmeasured_bytes_ = 0;
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (file.path().extension() != entry_ending || file.path().stem().native().size() != checksum_size) continue;
    std::error_code gone;
    const auto used = file.last_write_time(gone);
    const std::uint64_t size = file.file_size(gone);
    if (!gone) entries.emplace_back(used, size, file.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [used, size, path] : entries) {
    total += size;
    if (total > most_bytes_ - most_bytes_ / 8) fs::remove(path);
  }
}

}  // namespace treadle
