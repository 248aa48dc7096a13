#include <map>

#include "base/system/windows/windows.hpp"

namespace treadle::system {
namespace {

std::string dll_name(const LinuxName& name) {
  // "%" stands for the digits of the version.
  const std::map<std::string, std::string> patterns = {{"amdhip64", "amdhip64_%"},
                                                       {"crypto", "libcrypto-%-x64"},
                                                       {"cublas", "cublas64_%"},
                                                       {"cublasLt", "cublasLt64_%"},
                                                       {"cuda", "nvcuda"},
                                                       {"cusolver", "cusolver64_%"},
                                                       {"cusparse", "cusparse64_%"},
                                                       {"lapack", "liblapack"},
                                                       {"nvJitLink", "nvJitLink_%0_0"},
                                                       {"nvrtc", "nvrtc64_%0_0"},
                                                       {"nvrtc-builtins", "nvrtc-builtins64_%"},
                                                       {"openblas", "libopenblas"},
                                                       {"vulkan", "vulkan-%"}};
  std::string file = patterns.contains(name.stem) ? patterns.at(name.stem) : name.stem;
  std::string digits = name.version;
  std::erase(digits, '.');
  if (const std::size_t mark = file.find('%'); mark != std::string::npos) file.replace(mark, 1, digits);
  return file + ".dll";
}

std::filesystem::path own_folder() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     reinterpret_cast<LPCWSTR>(&own_folder), &module);
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), path.size()));
  return std::filesystem::path(path).parent_path();
}

/// Anyone may have written to the current folder, or made C:\usr, so neither is looked in.
std::vector<std::filesystem::path> places_of(const std::string& name) {
  const std::optional<LinuxName> parts = parse_linux_name(name);
  if (name.starts_with('/')) return {};
  if (!parts && path_of(name).has_parent_path()) return {std::filesystem::absolute(path_of(name)).make_preferred()};
  const std::string file = parts ? dll_name(*parts) : name;
  std::vector<std::filesystem::path> places = {path_of(file), own_folder() / path_of(file)};
  if (const auto found = find_on_path(file)) places.push_back(*found);
  return places;
}

}  // namespace

std::shared_ptr<void> open_library(const std::string& name, std::string& failure) {
  for (const std::filesystem::path& place : places_of(name)) {
    const DWORD search =
        LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (place.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    if (HMODULE module = LoadLibraryExW(place.c_str(), nullptr, search)) {
      return {module, [](void* loaded) { FreeLibrary(static_cast<HMODULE>(loaded)); }};
    }
    const std::error_code error = last_error();
    if (failure.empty()) failure = place.string() + ": " + error.message();
  }
  if (failure.empty()) failure = name + ": the path has no drive";
  return nullptr;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// A module's handle is its address.
void pin_library(void* library, const std::string& /*name*/) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<LPCWSTR>(library), &module);
}

// GCC aligns the stack to 16 bytes only on Windows, and yet spills AVX registers with moves that need 32.
std::vector<std::string> native_library_options() {
  return {native_processor_option, "-shared", "-Wa,-muse-unaligned-vector-move"};
}

std::string_view library_extension() { return ".dll"; }

}  // namespace treadle::system
