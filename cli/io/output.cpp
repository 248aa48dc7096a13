#include "io/output.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <random>
#include <system_error>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

using DraftName = const std::filesystem::path::value_type*;

// A signal handler may read these, since they take no lock.
std::array<std::atomic<DraftName>, 8> drafts;

void replace_draft(DraftName before, DraftName after) {
  for (std::atomic<DraftName>& slot : drafts) {
    DraftName expected = before;
    if (slot.compare_exchange_strong(expected, after)) return;
  }
}

void remove_drafts() {
  for (const std::atomic<DraftName>& slot : drafts) {
    if (DraftName draft = slot) system::remove_file_now(draft);
  }
}

}  // namespace

Output::Output(const std::filesystem::path& path) : name_(printable(path.string())) {
  // Through a symbolic link, the file that it names is replaced.
  std::error_code error;
  path_ = std::filesystem::weakly_canonical(path, error);
  if (error) throw std::system_error(error, "cannot write " + name_);
  if (std::filesystem::exists(path_)) {
    if (!is_regular_file(path_)) throw std::runtime_error("cannot write " + name_ + ": it is not a regular file");
    check(system::is_writable(path_));
  }

  draft_ = path_.parent_path() / (".treadle-" + std::to_string(std::random_device()()) + ".part");
  system::on_termination(remove_drafts);
  replace_draft(nullptr, draft_.c_str());
  file_ = system::create_file(draft_);
  if (!file_) replace_draft(draft_.c_str(), nullptr);
  check(file_ != nullptr);
  // An older file passes on its permissions, where the file system has any.
  const std::filesystem::file_status older = std::filesystem::status(path_, error);
  if (!error) std::filesystem::permissions(draft_, older.permissions(), error);
}

Output::~Output() {
  file_.reset();
  system::remove_file_now(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void Output::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void Output::rewind() { check(std::fseek(file_.get(), 0, SEEK_SET) == 0); }

void Output::close() { check(system::sync_file(file_.get()) && std::fclose(file_.release()) == 0); }

void Output::publish() {
  std::error_code error;
  std::filesystem::rename(draft_, path_, error);
  if (error) throw std::system_error(error, "cannot write " + name_);
}

void Output::check(bool succeeded) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + name_);
}

}  // namespace treadle::cli
