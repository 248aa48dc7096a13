#include <cerrno>

#include "base/system/windows/windows.hpp"

namespace treadle::system {

std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), text.size(), wide.data(), wide.size()));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), text.size(), bytes.data(), bytes.size(), nullptr, nullptr));
  return bytes;
}

std::error_code last_error() {
  const std::error_code error(static_cast<int>(GetLastError()), std::system_category());
  const std::error_condition common = error.default_error_condition();
  return common.category() == std::generic_category() ? std::error_code(common.value(), common.category()) : error;
}

bool fail_with_errno() {
  const std::error_code error = last_error();
  errno = error.category() == std::generic_category() ? error.value() : EIO;
  return false;
}

}  // namespace treadle::system
