#include "base/system/windows/windows.hpp"
// The rest need the types of <windows.h>.
#include <fcntl.h>
#include <io.h>
#include <shlwapi.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>

namespace treadle::system {
namespace {

HANDLE handle_of(std::FILE* file) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))); }

File open_stream(const std::filesystem::path& path, DWORD access, DWORD disposition, const char* mode) {
  HANDLE handle = CreateFileW(path.c_str(), access, share_all, nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    fail_with_errno();
    // Windows denies access to a folder.
    if (std::error_code unknown; errno == EACCES) errno = is_directory(path, unknown) ? EISDIR : EACCES;
    return {nullptr, std::fclose};
  }
  return {_fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_BINARY), mode), std::fclose};
}

/// Windows cannot remove a library that is loaded, so the folders of a process's kernels outlive it. One that is
/// younger than this may hold a library that is being built.
constexpr auto age_to_sweep = std::chrono::hours(1);

void sweep(const std::filesystem::path& root) {
  namespace fs = std::filesystem;
  std::error_code in_use;
  for (const fs::directory_entry& folder : fs::directory_iterator(root, in_use)) {
    const fs::file_time_type written = folder.last_write_time(in_use);
    if (!in_use && written + age_to_sweep < fs::file_time_type::clock::now()) fs::remove_all(folder, in_use);
  }
}

}  // namespace

File open_file(const std::filesystem::path& path) { return open_stream(path, GENERIC_READ, OPEN_EXISTING, "rb"); }

File create_file(const std::filesystem::path& path) { return open_stream(path, GENERIC_WRITE, CREATE_NEW, "wb"); }

bool sync_file(std::FILE* file) {
  return std::fflush(file) == 0 && (FlushFileBuffers(handle_of(file)) != 0 || fail_with_errno());
}

bool is_writable(const std::filesystem::path& path) {
  return own(CreateFileW(path.c_str(), GENERIC_WRITE, share_all, nullptr, OPEN_EXISTING, 0, nullptr)) ||
         fail_with_errno();
}

// _isatty() is also true of NUL.
bool is_terminal(std::FILE* file) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(file), &mode) != 0;
}

void remove_file_now(const wchar_t* path) { DeleteFileW(path); }

std::error_code list_folder(const std::string& path, bool follows_links,
                            const std::function<void(std::string, bool)>& visit) {
  WIN32_FIND_DATAW entry{};
  HANDLE first = FindFirstFileExW((path_of(path) / "*").c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch,
                                  nullptr, FIND_FIRST_EX_LARGE_FETCH);
  // The root of an empty drive has not even "." in it.
  if (first == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_FILE_NOT_FOUND ? std::error_code() : last_error();
  const std::unique_ptr<void, decltype(&FindClose)> search(first, FindClose);
  do {
    // Junctions count as links. Other reparse points, such as the files of a cloud drive, do not.
    const bool is_link =
        (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(entry.dwReserved0);
    std::string name = to_utf8(entry.cFileName);
    if (name == "." || name == ".." || (is_link && !follows_links)) continue;
    visit(std::move(name), (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0);
  } while (FindNextFileW(search.get(), &entry) != 0);
  return GetLastError() == ERROR_NO_MORE_FILES ? std::error_code() : last_error();
}

bool matches_wildcards(const std::string& pattern, const char* name) {
  return PathMatchSpecW(to_utf16(name).c_str(), to_utf16(pattern).c_str()) != 0;
}

std::filesystem::path temporary_root() {
  if (const auto folder = environment("TMPDIR")) return path_of(*folder);
  std::array<wchar_t, MAX_PATH + 1> folder{};
  GetTempPathW(folder.size(), folder.data());
  return folder.data();
}

std::filesystem::path executable_temporary_root() {
  const std::filesystem::path root = temporary_root() / "treadle-kernels";
  make_private_folders(root);
  if (!is_private(root)) {
    throw std::system_error(std::make_error_code(std::errc::permission_denied), "others may write to " + root.string());
  }
  static std::atomic<bool> is_swept = false;
  if (!is_swept.exchange(true)) sweep(root);
  return root;
}

std::optional<std::filesystem::path> user_cache_folder() {
  const std::optional<std::string> folder = environment("LOCALAPPDATA");
  return folder ? std::optional(path_of(*folder)) : std::nullopt;
}

}  // namespace treadle::system
