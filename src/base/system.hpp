// All that the library and the command ask of the operating system. The folder system/ implements it for Linux, macOS
// and Windows, and no other source tests which of them it is built for. Text is UTF-8 on every system.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace treadle::system {

// Shared libraries

/// A shared library opened at run time. A name is a path, or the library's name on Linux, such as "libvulkan.so.1".
/// Other systems look for their own form of that name.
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

  /// Gives the loader's reason if it fails.
  std::optional<std::string> open(const std::string& name);
  void* symbol(const char* name) const;

  std::string name_;
  std::shared_ptr<void> handle_;
};

/// The C compiler's options to build a shared library for this very processor.
std::vector<std::string> native_library_options();
/// ".so", ".dylib" or ".dll".
std::string_view library_extension();

// Files

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Binary streams that child processes do not inherit. On failure they are null, and errno says why.
File open_file(const std::filesystem::path& path);
/// The file must not exist yet.
File create_file(const std::filesystem::path& path);
/// Waits until all that was written is on the disk. Sets errno if it gives false, as is_writable() does.
bool sync_file(std::FILE* file);
bool is_writable(const std::filesystem::path& path);
bool is_terminal(std::FILE* file);

std::optional<std::string> read_file(const std::filesystem::path& path);
/// Throws std::system_error on failure.
void write_file(const std::filesystem::path& path, std::string_view bytes);
/// The same, but an older file stays as it was unless all bytes reach the disk. It passes on its permissions, and a
/// symbolic link is followed.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

/// Whether this user owns the file or folder, and nobody else may write to it.
bool is_private(const std::filesystem::path& path);
/// Makes the folder and its missing parents, for this user alone. Throws std::system_error on failure.
void make_private_folders(const std::filesystem::path& path);
/// The contents of a regular file that is_private(). The test is of the very file that is read.
std::optional<std::string> read_private_file(const std::filesystem::path& path);

/// Equal for all the names of one file.
struct FileId {
  std::uint64_t volume = 0;
  std::uint64_t number = 0;

  bool operator==(const FileId&) const = default;
};

/// Links are followed.
std::optional<FileId> file_id(const std::filesystem::path& path);
std::optional<FileId> standard_output_id();

/// A file, a pipe or a terminal, read with no buffer between. Failures throw std::system_error, and a folder is one.
class InputFile {
 public:
  /// Without a path it is standard input, which stays open afterwards.
  explicit InputFile(const std::optional<std::string>& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Waits for one byte only, and gives 0 at the end.
  std::size_t read(std::span<std::uint8_t> bytes) const;
  /// Whether read() would return at once.
  bool is_ready() const;

  /// These three are for regular files. The first gives whether it filled `bytes`. Several threads may call it at once,
  /// and it leaves the position unspecified.
  bool read_at(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
  std::uint64_t position() const;
  void seek(std::uint64_t offset) const;

  FileId id() const { return id_; }
  /// What a regular file claimed to hold when it was opened. Other kinds have no size.
  std::optional<std::uint64_t> size() const { return size_; }

 private:
  bool is_owned_;
  std::intptr_t handle_;
  FileId id_;
  std::optional<std::uint64_t> size_;
};

// Folders

/// Calls `visit` for each regular file and folder in a folder, and for each entry whose kind cannot be found.
std::error_code list_folder(const std::string& path, bool follows_links,
                            const std::function<void(std::string name, bool is_folder)>& visit);
/// By the system's own rules for wildcards.
bool matches_wildcards(const std::string& pattern, const char* name);

/// TMPDIR, or else the system's place for temporary files.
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

/// Where this user's programs keep caches.
std::optional<std::filesystem::path> user_cache_folder();

// Processes and threads

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program from the PATH, with no shell between, and waits for it. A `temporary` folder becomes its TMPDIR.
ProcessResult run_process(std::vector<std::string> arguments, const std::filesystem::path& temporary = {});

/// The file that run_process() would run for that name, with links followed.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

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

/// As pthread_atfork(), where processes fork. The library's own code uses on_fork().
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

/// Makes exit() flush the C streams and end the process, without the handlers that have been registered so far. Only
/// Linux has a way to.
void skip_exit_handlers();
/// Whether the process is ending and has only this thread left. Windows ends the others, wherever they are, before it
/// runs a shared library's exit handlers and static destructors.
bool other_threads_are_gone();

/// For a command's main(). Makes the standard streams carry bytes unchanged, and gives the arguments, the program's
/// name first.
std::vector<std::string> start_command(int argc, char** argv);
/// Has `clean_up` called if a signal or Ctrl-C ends the process. It may take no lock, and can call remove_file_now().
/// From now on a write past the limit on file sizes fails, as one to a full disk does.
void on_termination(void (*clean_up)());
void remove_file_now(const std::filesystem::path::value_type* path);

// Characters

/// Whether the system has the tables that the next two need.
bool knows_unicode();
/// Tests a code point for a POSIX class such as "alpha". Null if there is no such class.
std::function<bool(char32_t)> character_class(const std::string& name);
/// The lower case of the upper case.
char32_t fold_case(char32_t code);

// The machine

/// The cores that this process may run on.
unsigned core_count();
/// The number of the core that this thread is on, which may change at any time. Not every system tells.
std::optional<unsigned> current_core();
/// Text that differs between processors whose instruction sets do.
std::string processor_description();
std::uint64_t physical_memory();

/// A type's name as the source has it, from what std::type_info gives.
std::string demangled(const char* name);

/// Host memory aligned for any vector, on large pages where that helps. Null on failure.
std::shared_ptr<std::byte> allocate_pages(std::uint64_t bytes);

}  // namespace treadle::system
