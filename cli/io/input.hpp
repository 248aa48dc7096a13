#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "base/system.hpp"
#include "io/thread_pool.hpp"

namespace treadle::cli {

/// A file, a pipe or standard input ("-"), read once from start to end. Failures throw std::system_error.
class Input {
 public:
  explicit Input(const std::string& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  /// Fills `bytes`, unless the input ends first. Gives how many were read.
  std::size_t read(std::span<std::uint8_t> bytes);
  /// The same for a regular file, of which each thread of the pool reads a share.
  std::size_t read(std::span<std::uint8_t> bytes, ThreadPool& pool);
  /// Waits for one byte only, and gives 0 at the end.
  std::size_t read_some(std::span<std::uint8_t> bytes);
  /// Stops once it has more than `most` bytes.
  std::string read_rest(std::uint64_t most);

  /// Makes these the next bytes to be read.
  void put_back(std::string bytes);
  /// Looks ahead, only as far as it takes to know.
  bool comes_next(std::string_view bytes);
  /// Passes over these bytes if all of them come next. Gives their number, or 0.
  std::size_t skip(std::string_view bytes);
  /// Looks ahead for one more byte.
  bool has_ended() { return !looks_ahead(1); }
  /// Whether a read would wait for another process.
  bool would_wait() const;

  /// The offset of a regular file of which nothing has been read yet. For standard input it need not be 0.
  std::uint64_t start() const { return file_.position(); }
  /// Moves a regular file's offset, for the next process that reads it.
  void leave_at(std::uint64_t offset) const { file_.seek(offset); }

  /// Shows `watcher` all that is read from now on.
  void watch(std::function<void(std::span<const std::uint8_t>)> watcher) { watcher_ = std::move(watcher); }

  /// Fit to print.
  const std::string& name() const { return name_; }
  std::uint64_t bytes_read() const { return bytes_read_; }
  bool is_regular() const { return file_.size().has_value(); }
  /// What a regular file claims to hold, if anything.
  std::optional<std::uint64_t> expected_size() const;
  /// Whether `path` leads to this very file, by any name.
  bool is(const std::filesystem::path& path) const;
  /// Whether it is the regular file that standard output goes to.
  bool is_output() const;

 private:
  std::size_t read_from_file(std::span<std::uint8_t> bytes);
  bool looks_ahead(std::size_t count);
  std::size_t counted_in(std::span<const std::uint8_t> bytes);

  std::string name_;
  system::InputFile file_;
  bool is_drained_ = false;  ///< A terminal would go on giving input after its end.
  std::string held_;         ///< Bytes that come before the rest of the file,
  std::size_t given_ = 0;    ///< but for so many of the first.
  std::uint64_t bytes_read_ = 0;
  std::function<void(std::span<const std::uint8_t>)> watcher_;
};

}  // namespace treadle::cli
