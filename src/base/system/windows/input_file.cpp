#include <algorithm>
#include <bit>

#include "base/system/windows/windows.hpp"

namespace treadle::system {
namespace {

/// ReadFile() counts in 32 bits.
constexpr std::size_t longest_read = 1 << 30;

std::uint64_t from_halves(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

HANDLE as_handle(std::intptr_t number) { return std::bit_cast<HANDLE>(number); }

std::optional<BY_HANDLE_FILE_INFORMATION> facts_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileType(file) != FILE_TYPE_DISK || GetFileInformationByHandle(file, &facts) == 0) return std::nullopt;
  return facts;
}

std::optional<FileId> id_of(const std::optional<BY_HANDLE_FILE_INFORMATION>& facts) {
  if (!facts) return std::nullopt;
  return FileId{facts->dwVolumeSerialNumber, from_halves(facts->nFileIndexHigh, facts->nFileIndexLow)};
}

/// It may be a folder.
HANDLE open_existing(const std::wstring& path, DWORD access) {
  return CreateFileW(path.c_str(), access, share_all, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

}  // namespace

std::optional<FileId> file_id(const std::filesystem::path& path) {
  return id_of(facts_of(own(open_existing(path.native(), 0)).get()));
}

std::optional<FileId> standard_output_id() { return id_of(facts_of(GetStdHandle(STD_OUTPUT_HANDLE))); }

InputFile::InputFile(const std::optional<std::string>& path)
    : is_owned_(path.has_value()),
      handle_(std::bit_cast<std::intptr_t>(path ? open_existing(to_utf16(*path), GENERIC_READ)
                                                : GetStdHandle(STD_INPUT_HANDLE))) {
  if (as_handle(handle_) == INVALID_HANDLE_VALUE) throw std::system_error(last_error());
  const auto facts = facts_of(as_handle(handle_));
  if (facts && (facts->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    if (is_owned_) CloseHandle(as_handle(handle_));
    throw std::system_error(std::make_error_code(std::errc::is_a_directory));
  }
  id_ = id_of(facts).value_or(FileId());
  // Not every file system gives those facts.
  LARGE_INTEGER size{};
  if (GetFileType(as_handle(handle_)) == FILE_TYPE_DISK && GetFileSizeEx(as_handle(handle_), &size) != 0) {
    size_ = size.QuadPart;
  }
}

InputFile::~InputFile() {
  if (is_owned_) CloseHandle(as_handle(handle_));
}

std::size_t InputFile::read(std::span<std::uint8_t> bytes) const {
  DWORD count = 0;
  if (ReadFile(as_handle(handle_), bytes.data(), std::min(bytes.size(), longest_read), &count, nullptr) == 0) {
    if (GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF) return 0;
    if (GetLastError() != ERROR_MORE_DATA) throw std::system_error(last_error());
  }
  return count;
}

bool InputFile::is_ready() const {
  if (size_) return true;
  DWORD waiting = 0;
  // A console signals for any key, while a read waits for a whole line.
  if (GetConsoleMode(as_handle(handle_), &waiting) != 0) return false;
  return PeekNamedPipe(as_handle(handle_), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting != 0;
}

bool InputFile::read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  DWORD count = 0;
  return ReadFile(as_handle(handle_), bytes.data(), std::min(bytes.size(), longest_read), &count, &place) != 0 &&
         count == bytes.size();
}

std::uint64_t InputFile::position() const {
  LARGE_INTEGER offset{};
  if (SetFilePointerEx(as_handle(handle_), {}, &offset, FILE_CURRENT) == 0) throw std::system_error(last_error());
  return offset.QuadPart;
}

void InputFile::seek(std::uint64_t offset) const {
  if (SetFilePointerEx(as_handle(handle_), std::bit_cast<LARGE_INTEGER>(offset), nullptr, FILE_BEGIN) == 0) {
    throw std::system_error(last_error());
  }
}

}  // namespace treadle::system
