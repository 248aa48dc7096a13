// What each system provides to the code that is written once for all of them.
#pragma once

#include "base/system.hpp"

namespace treadle::system {

/// Null on failure, with the loader's reason in `failure`. `name` is as Library takes it.
std::shared_ptr<void> open_library(const std::string& name, std::string& failure);
void* find_symbol(void* library, const char* name);
/// The library that open_library() gave for that name is never unloaded.
void pin_library(void* library, const std::string& name);

/// Makes one folder for this user alone. Sets errno if it gives false.
bool make_private_folder(const std::filesystem::path& path);

/// Even an empty one.
bool has_variable(const char* name);
void add_variable(const char* name, const char* value);
void remove_variable(const char* name);

// And what that code provides to them.

#ifdef __x86_64__
constexpr const char* native_processor_option = "-march=native";
#else
constexpr const char* native_processor_option = "-mcpu=native";
#endif

std::string read_rest(std::FILE* file);

/// The parts of a name such as "libcublas.so.13", which are "cublas" and "13". The version may be empty.
struct LinuxName {
  std::string stem;
  std::string version;
};
/// Nothing for a path, or for a name of another form.
std::optional<LinuxName> parse_linux_name(const std::string& name);

}  // namespace treadle::system
