// All of the library that is particular to the operating system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::system {

/// A shared library opened at run time.
class Library {
 public:
  /// Opens the first of `names` that loads and that `accept`, if given, does not throw DeviceError for. Otherwise
  /// throws DeviceError with the first refusal, or else with the loader's reason for the first name.
  explicit Library(const std::vector<std::string>& names, const std::function<void(const Library&)>& accept = nullptr);

  /// The first of `names` that loads and that `suits`, if any does. A DeviceError from `suits`, such as that of a
  /// missing symbol, counts as false.
  static std::optional<Library> find(const std::vector<std::string>& names,
                                     const std::function<bool(const Library&)>& suits);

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
  Library() = default;

  bool open(const std::string& name);
  void* symbol(const char* name) const;

  std::string name_;
  std::shared_ptr<void> handle_;
};

/// TMPDIR, or /tmp.
std::filesystem::path temporary_root();

/// The first place for temporary files that can be written and lets its programs run. TMPDIR may do neither. Throws
/// std::system_error if there is none.
std::filesystem::path executable_temporary_root();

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

/// Runs a program from the PATH, with no shell between, and waits for it. A `temporary` folder becomes its TMPDIR.
ProcessResult run_process(std::vector<std::string> arguments, const std::filesystem::path& temporary = {});

/// The file that run_process() would run for that name, with links followed.
std::optional<std::filesystem::path> find_program(const std::string& name);
/// Text that differs between processors whose instruction sets do.
std::string processor_description();

/// Whether this user owns the file or folder, and nobody else may write to it.
bool is_private(const std::filesystem::path& path);
/// Makes the folder and its missing parents, for this user alone. Throws std::system_error on failure.
void make_private_folders(const std::filesystem::path& path);
/// The contents of a regular file that is_private(). The test is of the very file that is read.
std::optional<std::string> read_private_file(const std::filesystem::path& path);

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

/// Sets an environment variable that is not set, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;  ///< Null if the variable was set already.
};

/// As pthread_atfork(). The library's own code uses on_fork().
void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

/// A thread with a stack of a given size, whatever the process's limit. One that is never joined runs on.
class Thread {
 public:
  /// Throws std::system_error on failure.
  Thread(std::size_t stack_bytes, std::function<void()> work);

  void join() const;

 private:
  std::uintptr_t handle_ = 0;
};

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
