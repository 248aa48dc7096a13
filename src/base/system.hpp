// All of the library that is particular to the operating system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::system {

/// A shared library opened at run time.
class Library {
 public:
  /// Opens the first of `names` that loads. Throws DeviceError with the loader's reason for the first.
  explicit Library(const std::vector<std::string>& names);

  /// From now on, `path` is tried before the loader looks for `name`, and after paths suggested earlier.
  static void suggest(const std::string& name, const std::string& path);

  /// Points `function` at the symbol. Throws DeviceError if there is none.
  template <class Function>
  void load(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

  /// Leaves the library loaded until the process ends, as drivers with threads of their own need.
  void keep_loaded() const;

 private:
  void* symbol(const char* name) const;

  std::string name_;
  std::shared_ptr<void> handle_;
};

/// TMPDIR, or /tmp.
std::filesystem::path temporary_root();

/// A new private folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = temporary_root());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program from the PATH, with no shell between, and waits for it.
ProcessResult run_process(std::vector<std::string> arguments);

std::optional<std::string> read_file(const std::filesystem::path& path);
/// Throws std::system_error on failure.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same, but an older file stays as it was unless all bytes reach the disk. It passes on its permissions, and a
/// symbolic link is followed.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Where this user's programs keep caches.
std::optional<std::filesystem::path> user_cache_folder();

/// Has each child that is forked from now on call `notice` first.
void in_forked_children(void (*notice)());

/// Makes exit() flush the C streams and end the process, without the handlers that have been registered so far.
void skip_exit_handlers();

/// The cores that this process may run on.
unsigned core_count();
std::uint64_t physical_memory();

/// A type's name as the source has it, from what std::type_info gives.
std::string demangled(const char* name);

/// Host memory aligned for any vector, on large pages where that helps. Null on failure.
std::shared_ptr<std::byte> allocate_pages(std::uint64_t bytes);

}  // namespace treadle::system
