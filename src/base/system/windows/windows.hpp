// What the sources for Windows share: its headers, handles, UTF-16 and error codes.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "base/system/internal.hpp"
#include "base/system/path.hpp"

namespace treadle::system {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;
/// Null for either of the two values that mean failure.
inline Handle own(HANDLE handle) { return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle}; }

/// As on other systems, a file that we have open can still be written, renamed and removed.
constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// GetLastError(), as an errno value where there is one for it, so that messages read as they do elsewhere.
std::error_code last_error();
/// Puts GetLastError() into errno, and gives false.
bool fail_with_errno();

/// The first file of that name in a folder of the PATH. The current folder is not searched.
std::optional<std::filesystem::path> find_on_path(const std::string& name);

}  // namespace treadle::system
