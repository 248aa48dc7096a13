// A file is private if its owner, and all whom its access list lets change it, are this user or can override any list.
#include "base/system/windows/windows.hpp"
// The rest need the types of <windows.h>.
#include <aclapi.h>
#include <sddl.h>

#include <array>

namespace treadle::system {
namespace {

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

class CurrentUser {
 public:
  CurrentUser() {
    HANDLE token = nullptr;
    DWORD size = 0;
    const Handle owner = own(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) != 0 ? token : nullptr);
    if (!owner || GetTokenInformation(token, TokenUser, &record_, sizeof record_, &size) == 0) {
      throw std::system_error(last_error(), "cannot identify the user");
    }
  }
  CurrentUser(const CurrentUser&) = delete;
  CurrentUser& operator=(const CurrentUser&) = delete;
  ~CurrentUser() = default;

  PSID sid() const { return record_.user.User.Sid; }

 private:
  struct {
    TOKEN_USER user;
    std::array<std::byte, SECURITY_MAX_SID_SIZE> room_for_sid;
  } record_{};
};

bool is_trusted(PSID account) {
  return EqualSid(account, CurrentUser().sid()) != 0 || IsWellKnownSid(account, WinLocalSystemSid) != 0 ||
         IsWellKnownSid(account, WinBuiltinAdministratorsSid) != 0;
}

bool lets_others_write(PACL list) {
  constexpr ACCESS_MASK changes = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE | WRITE_DAC |
                                  WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  for (DWORD k = 0; k < list->AceCount; ++k) {
    void* address = nullptr;
    if (GetAce(list, k, &address) == 0) return true;
    auto* entry = static_cast<ACCESS_ALLOWED_ACE*>(address);
    if (entry->Header.AceType == ACCESS_DENIED_ACE_TYPE || (entry->Header.AceFlags & INHERIT_ONLY_ACE) != 0) continue;
    if (entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE) return true;
    if ((entry->Mask & changes) != 0 && !is_trusted(&entry->SidStart)) return true;
  }
  return false;
}

bool is_private_handle(HANDLE file) {
  PSID owner = nullptr;
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, nullptr,
                      &list, nullptr, &descriptor) != ERROR_SUCCESS) {
    return false;
  }
  const LocalMemory memory(descriptor, LocalFree);
  // No list at all lets everyone do everything.
  return owner != nullptr && list != nullptr && is_trusted(owner) && !lets_others_write(list);
}

}  // namespace

bool is_private(const std::filesystem::path& path) {
  const Handle file = own(
      CreateFileW(path.c_str(), READ_CONTROL, share_all, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  return file && is_private_handle(file.get());
}

std::optional<std::string> read_private_file(const std::filesystem::path& path) {
  const Handle file = own(CreateFileW(path.c_str(), GENERIC_READ, share_all, nullptr, OPEN_EXISTING,
                                      FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  if (!file || GetFileType(file.get()) != FILE_TYPE_DISK || !is_private_handle(file.get())) return std::nullopt;
  std::string bytes;
  std::array<char, 1 << 14> piece{};
  for (DWORD count = 0; ReadFile(file.get(), piece.data(), piece.size(), &count, nullptr) != 0;) {
    if (count == 0) return bytes;
    bytes.append(piece.data(), count);
  }
  return std::nullopt;
}

bool make_private_folder(const std::filesystem::path& path) {
  wchar_t* user = nullptr;
  if (ConvertSidToStringSidW(CurrentUser().sid(), &user) == 0) return fail_with_errno();
  const LocalMemory user_memory(user, LocalFree);
  // Inherits nothing, and passes full access for this user on to its files and folders.
  const std::wstring rules = std::wstring(L"D:P(A;OICI;FA;;;") + user + L")";
  SECURITY_ATTRIBUTES attributes = {sizeof attributes, nullptr, FALSE};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1,
                                                           &attributes.lpSecurityDescriptor, nullptr) == 0) {
    return fail_with_errno();
  }
  const LocalMemory descriptor_memory(attributes.lpSecurityDescriptor, LocalFree);
  return CreateDirectoryW(path.c_str(), &attributes) != 0 || fail_with_errno();
}

}  // namespace treadle::system
