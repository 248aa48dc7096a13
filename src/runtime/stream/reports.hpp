#pragma once

#include "base/fork.hpp"
#include "ir/print_format.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle {

/// Where a launch tells of a failure, and of what it prints.
struct Report {
  Buffer<std::uint32_t>
      words;  ///< The failure's part of an ir::ReportLayout, or all of it. Zero until something is told.
  /// See backend::Dispatch::fault.
  std::shared_ptr<std::string> fault = std::make_shared<std::string>();

  bool has_log() const { return words.size() > ir::ReportLayout::failure_words; }
};

/// A page of error words as it once stood.
struct PageCopy {
  std::shared_ptr<Allocation> page;
  std::vector<std::uint32_t> words;
};

/// Lends out reports and reads them. Error words lie together in pages, so that one download reads many.
class Reports : public std::enable_shared_from_this<Reports> {
 public:
  /// The caller holds DeviceState::submitting, as for collect().
  Reports(Device device, const std::shared_ptr<backend::Queue>& queue);

  std::shared_ptr<Report> lend(const std::shared_ptr<backend::Queue>& queue);
  std::shared_ptr<Report> lend_with_log(const std::shared_ptr<backend::Queue>& queue) const;

  struct Told {
    std::vector<Cause> causes;  ///< For each report; null if its launch did not fail.
    std::vector<std::string> lines;
  };
  /// Reads and blanks reports whose launches have finished. `since`, made after they did, vouches for its blank words.
  Told collect(const std::shared_ptr<backend::Queue>& queue, const std::vector<const Report*>& reports,
               const PageCopy& since) const;
  /// Waits for the queue, as any download does. The report has no log.
  static PageCopy copy_page(backend::Queue& queue, const Report& report);
  void print(const std::vector<std::string>& lines) const;

 private:
  void add_page(const std::shared_ptr<backend::Queue>& queue);
  std::shared_ptr<Report> take_word();
  std::string failure_text(std::span<const std::uint32_t> words) const;
  /// Gives the words before the log.
  std::vector<std::uint32_t> read_log(const std::shared_ptr<backend::Queue>& queue, const Report& report,
                                      std::vector<std::string>& lines) const;

  Device device_;
  Mutex mutex_;
  std::vector<Buffer<std::uint32_t>> free_;
};

}  // namespace treadle
