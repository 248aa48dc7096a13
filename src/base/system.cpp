#include "base/system.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <system_error>

#include "base/cores.hpp"
#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::system {
namespace {

struct Suggestions {
  Mutex mutex;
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

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File file_of(int descriptor) { return {descriptor < 0 ? nullptr : fdopen(descriptor, "rb"), std::fclose}; }

std::string read_rest(std::FILE* file) {
  std::string bytes;
  std::array<char, 1 << 14> piece{};
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
  }
  return bytes;
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

void Library::suggest(const std::string& name, const std::string& path) {
  const std::scoped_lock lock(suggestions().mutex);
  suggestions().paths_by_name[name].push_back(path);
}

Library::Library(const std::vector<std::string>& names, const std::function<void(const Library&)>& accept) {
  std::string absence;
  std::string refusal;
  for (const std::string& name : with_suggestions(names)) {
    if (!open(name)) {
      if (absence.empty()) absence = dlerror();
      continue;
    }
    try {
      if (accept) accept(*this);
      return;
    } catch (const DeviceError& error) {
      if (refusal.empty()) refusal = error.what();
      // While it is loaded, the loader would take it for a later name.
      handle_.reset();
    }
  }
  throw DeviceError(refusal.empty() ? absence : refusal);
}

std::optional<Library> Library::find(const std::vector<std::string>& names,
                                     const std::function<bool(const Library&)>& suits) {
  for (const std::string& name : with_suggestions(names)) {
    try {
      Library library;
      if (library.open(name) && suits(library)) return library;
    } catch (const DeviceError&) {
      continue;
    }
  }
  return std::nullopt;
}

bool Library::open(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return false;
  name_ = name;
  handle_ = std::shared_ptr<void>(handle, dlclose);
  return true;
}

void Library::keep_loaded() const { dlopen(name_.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE); }

void* Library::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);  // NOLINT(misc-const-correctness): it is returned as it is.
  if (address == nullptr) throw DeviceError(concat(name_, " is too old: it has no ", name));
  return address;
}

std::filesystem::path temporary_root() { return environment("TMPDIR").value_or("/tmp"); }

std::filesystem::path executable_temporary_root() {
  const std::vector<std::filesystem::path> roots = {temporary_root(), "/tmp", user_cache_folder().value_or(""),
                                                    "/var/tmp", environment("HOME").value_or("")};
  for (const std::filesystem::path& root : roots) {
    struct statvfs volume = {};
    // The "." fails for a file that is not a folder.
    if (root.empty() || access((root / ".").c_str(), W_OK | X_OK) != 0 || statvfs(root.c_str(), &volume) != 0) continue;
    const bool is_full = volume.f_blocks != 0 && volume.f_bavail == 0;
    if ((volume.f_flag & ST_NOEXEC) == 0 && !is_full) return root;
  }
  throw std::system_error(EACCES, std::generic_category(),
                          "TMPDIR, /tmp, /var/tmp and the home folder are each unwritable, full or mounted noexec");
}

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

ProcessResult run_process(std::vector<std::string> arguments, const std::filesystem::path& temporary) {
  // Unlike a pipe, this cannot be held open by a child that another thread forks meanwhile.
  const File log = file_of(memfd_create("output", MFD_CLOEXEC));
  if (!log) throw std::system_error(errno, std::generic_category(), "cannot run " + arguments[0]);
  std::vector<std::string> variables;
  if (!temporary.empty()) variables.push_back("TMPDIR=" + temporary.string());
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    if (temporary.empty() || !std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(log.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, null_terminated(arguments).data(),
                                   null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) return {false, concat(arguments[0], ": ", std::generic_category().message(failure))};

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::fseek(log.get(), 0, SEEK_SET);
  return {status == 0, read_rest(log.get())};
}

bool is_private(const std::filesystem::path& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && is_private(status);
}

void make_private_folders(const std::filesystem::path& path) {
  if (path.empty() || std::filesystem::exists(path)) return;
  make_private_folders(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + path.string());
  }
}

std::optional<std::string> read_private_file(const std::filesystem::path& path) {
  const File file = file_of(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status)) {
    return std::nullopt;
  }
  return read_rest(file.get());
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
    const File file(std::fopen(draft.c_str(), "wbe"), std::fclose);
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

ScopedVariable::ScopedVariable(const char* name, const char* value)
    : name_(std::getenv(name) == nullptr ? name : nullptr) {
  setenv(name, value, 0);
}

ScopedVariable::~ScopedVariable() {
  if (name_ != nullptr) unsetenv(name_);
}

void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) { pthread_atfork(before, in_parent, in_child); }

Thread::Thread(std::size_t stack_bytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* given) -> void* {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return nullptr;
  };
  auto owned = std::make_unique<Work>(std::move(work));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const int failure = pthread_create(&handle_, &attributes, run, owned.get());
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start a thread");
  std::ignore = owned.release();
}

void Thread::join() const { pthread_join(handle_, nullptr); }

void skip_exit_handlers() {
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

unsigned core_count() {
  // Not a guarded static, which a child that was forked during its initialisation would wait on for ever.
  static std::atomic<unsigned> quota = 0;
  if (quota == 0) {
    std::ostringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    quota = cpu_quota(membership.str(), "/sys/fs/cgroup").value_or(~0U);
  }
  // One set holds 1,024 cores, and the call fails on a system that could have more.
  std::array<cpu_set_t, 8> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 1;
  return std::min<unsigned>(CPU_COUNT_S(sizeof sets, sets.data()), quota);
}

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::istringstream folders(environment("PATH").value_or("/bin:/usr/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code missing;
    std::filesystem::path path = std::filesystem::canonical(std::filesystem::path(folder) / name, missing);
    if (!missing && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string processor_description() {
  std::ifstream facts("/proc/cpuinfo");
  std::string description;
  for (std::string line; std::getline(facts, line) && !line.empty();) {
    for (const char* key : {"model", "flags", "Features", "CPU part", "isa"}) {
      if (line.starts_with(key)) description += line;
    }
  }
  return description;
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
