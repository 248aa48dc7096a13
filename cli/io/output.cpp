#include "io/output.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

// A signal handler may read these, since they take no lock.
std::array<std::atomic<const char*>, 8> drafts;

void replace_draft(const char* before, const char* after) {
  for (std::atomic<const char*>& slot : drafts) {
    const char* expected = before;
    if (slot.compare_exchange_strong(expected, after)) return;
  }
}

void remove_drafts_and_end(int signal) {
  for (const std::atomic<const char*>& slot : drafts) {
    if (const char* draft = slot) unlink(draft);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_drafts_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGABRT}) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_drafts_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past the limit on file sizes then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

Output::Output(const std::filesystem::path& path) : name_(printable(path.string())) {
  // Through a symbolic link, the file that it names is replaced.
  std::error_code error;
  path_ = std::filesystem::weakly_canonical(path, error);
  if (error) throw std::system_error(error, "cannot write " + name_);
  if (std::filesystem::exists(path_)) {
    if (!is_regular_file(path_)) throw std::runtime_error("cannot write " + name_ + ": it is not a regular file");
    check(access(path_.c_str(), W_OK) == 0);
  }

  draft_ = path_.parent_path() / (".treadle-" + std::to_string(std::random_device()()) + ".part");
  remove_drafts_on_signals();
  replace_draft(nullptr, draft_.c_str());
  file_.reset(std::fopen(draft_.c_str(), "wbxe"));
  if (!file_) replace_draft(draft_.c_str(), nullptr);
  check(file_ != nullptr);
  // An older file passes on its permissions, where the file system has any.
  const std::filesystem::file_status older = std::filesystem::status(path_, error);
  if (!error) std::filesystem::permissions(draft_, older.permissions(), error);
}

Output::~Output() {
  unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void Output::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void Output::rewind() { check(std::fseek(file_.get(), 0, SEEK_SET) == 0); }

void Output::close() {
  check(std::fflush(file_.get()) == 0 && fsync(fileno(file_.get())) == 0 && std::fclose(file_.release()) == 0);
}

void Output::publish() { check(std::rename(draft_.c_str(), path_.c_str()) == 0); }

void Output::check(bool succeeded) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + name_);
}

}  // namespace treadle::cli
