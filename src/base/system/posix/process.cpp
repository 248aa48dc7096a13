#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <tuple>

#include "base/system/posix/posix.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::system {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::atomic<void (*)()> termination_hook = nullptr;

void clean_up_and_end(int signal) {
  termination_hook.load()();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::shared_ptr<void> open_library(const std::string& name, std::string& failure) {
  for (const std::string& local_name : loader_names(name)) {
    if (void* handle = dlopen(local_name.c_str(), RTLD_NOW | RTLD_LOCAL)) return {handle, dlclose};
    if (failure.empty()) failure = dlerror();
  }
  return nullptr;
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

void pin_library(void* library, const std::string& name) {
  for (const std::string& local_name : loader_names(name)) {
    if (dlopen(local_name.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE) == library) return;
  }
}

ProcessResult run_process(std::vector<std::string> arguments, const std::filesystem::path& temporary) {
  // Unlike a pipe, this cannot be held open by a child that another thread forks meanwhile.
  const File log = file_of(open_unnamed_file());
  if (!log) throw std::system_error(errno, std::generic_category(), "cannot run " + arguments[0]);
  std::vector<std::string> variables;
  if (!temporary.empty()) variables.push_back("TMPDIR=" + temporary.string());
  for (char* const* variable = all_variables(); *variable != nullptr; ++variable) {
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
  if (failure != 0) return {false, arguments[0] + ": " + std::generic_category().message(failure)};

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::fseek(log.get(), 0, SEEK_SET);
  std::string output = read_rest(log.get());
  // POSIX lets a failure to start show only in this status.
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127 && output.empty()) output = arguments[0] + ": cannot be run";
  return {status == 0, std::move(output)};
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

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool has_variable(const char* name) { return std::getenv(name) != nullptr; }
void add_variable(const char* name, const char* value) { setenv(name, value, 0); }
void remove_variable(const char* name) { unsetenv(name); }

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
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, run, owned.get());
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start a thread");
  handle_ = std::bit_cast<std::uintptr_t>(thread);
  std::ignore = owned.release();
}

void Thread::join() const { pthread_join(std::bit_cast<pthread_t>(handle_), nullptr); }

bool other_threads_are_gone() { return false; }

std::vector<std::string> start_command(int argc, char** argv) { return {argv, argv + argc}; }

void on_termination(void (*clean_up)()) {
  termination_hook = clean_up;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT}) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, clean_up_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

std::uint64_t physical_memory() { return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::shared_ptr<std::byte> allocate_pages(std::uint64_t bytes) {
  constexpr std::uint64_t large_page = 2 << 20;
  const std::uint64_t alignment = bytes >= large_page ? large_page : 64;
  void* memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
  if (memory == nullptr) return nullptr;
  if (alignment == large_page) prefer_large_pages(memory, bytes);
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace treadle::system
