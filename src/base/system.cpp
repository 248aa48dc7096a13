#include "base/system.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::system {
namespace {

struct Suggestions {
  std::mutex mutex;
  std::map<std::string, std::vector<std::string>> paths_by_name;
};

Suggestions& suggestions() {
  static Suggestions all;
  return all;
}

std::vector<std::string> with_suggestions(const std::vector<std::string>& names) {
  const std::scoped_lock lock(suggestions().mutex);
  std::vector<std::string> all;
  for (const std::string& name : names) {
    all = joined(all, suggestions().paths_by_name[name]);
    all.push_back(name);
  }
  return all;
}

}  // namespace

void Library::suggest(const std::string& name, const std::string& path) {
  const std::scoped_lock lock(suggestions().mutex);
  suggestions().paths_by_name[name].push_back(path);
}

Library::Library(const std::vector<std::string>& names) {
  std::string reason;
  for (const std::string& name : with_suggestions(names)) {
    if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      name_ = name;
      handle_ = std::shared_ptr<void>(handle, dlclose);
      return;
    }
    if (reason.empty()) reason = dlerror();
  }
  throw DeviceError(reason);
}

void Library::keep_loaded() const { dlopen(name_.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE); }

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);  // NOLINT(misc-const-correctness): it is returned as it is.
  if (address == nullptr) throw DeviceError(concat(name_, " is too old: it has no ", name));
  return address;
}

std::filesystem::path temporary_root() { return environment("TMPDIR").value_or("/tmp"); }

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string pattern = parent / "treadle-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + parent.string());
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

ProcessResult run_process(std::vector<std::string> arguments) {
  const TemporaryFolder folder;
  const std::filesystem::path log = folder.path() / "output";
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {false, concat(arguments[0], ": ", std::generic_category().message(failure))};

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, read_file(log).value_or("")};
}

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  try {
    const auto require = [](bool succeeded) {
      if (!succeeded) throw std::system_error(errno, std::generic_category());
    };
    const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    const std::filesystem::file_status older = std::filesystem::status(target);
    // A pipe or a device has nothing to lose, and must stay what it is.
    if (exists(older) && !is_regular_file(older)) return write_file(target, bytes);
    require(!exists(older) || access(target.c_str(), W_OK) == 0);

    const TemporaryFolder folder(target.parent_path());
    const std::filesystem::path draft = folder.path() / "draft";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), "wbe"), std::fclose);
    require(file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
    require(std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0);
    std::error_code unsupported;
    if (exists(older)) std::filesystem::permissions(draft, older.permissions(), unsupported);
    std::filesystem::rename(draft, target);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache";
  return std::nullopt;
}

void in_forked_children(void (*notice)()) { pthread_atfork(nullptr, nullptr, notice); }

void skip_exit_handlers() {
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

unsigned core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::shared_ptr<std::byte> allocate_pages(std::uint64_t bytes) {
  constexpr std::uint64_t large_page = 2 << 20;
  const std::uint64_t alignment = bytes >= large_page ? large_page : 64;
  void* memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
  if (memory == nullptr) return nullptr;
  if (alignment == large_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace treadle::system
