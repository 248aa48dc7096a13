#pragma once

#include "runtime/device_state.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle {

/// Where a launch tells of a failure, and of what it prints.
struct Report {
  Buffer<std::uint32_t> words;  ///< The error word, or a whole ir::ReportLayout. Zero until something is told.
  /// See backend::Dispatch::fault.
  std::shared_ptr<std::string> fault = std::make_shared<std::string>();

  bool has_log() const { return words.size() > 1; }
};

/// Lends out reports and reads them. The error words are one buffer, so that one download reads all.
class Reports : public std::enable_shared_from_this<Reports> {
 public:
  Reports(const Device& device, backend::Queue& queue);

  /// When thousands are out, later ones share a word, and so each other's failures.
  std::shared_ptr<Report> lend();
  std::shared_ptr<Report> lend_with_log(const std::shared_ptr<backend::Queue>& queue) const;

  /// For reports whose launches have finished: prints their lines, gives each one's cause or null, and blanks them.
  std::vector<Cause> collect(backend::Queue& queue, const std::vector<const Report*>& reports) const;

 private:
  std::uint32_t read_log(backend::Queue& queue, const Report& report) const;

  Device device_;
  Buffer<std::uint32_t> words_;
  std::mutex mutex_;
  std::vector<std::uint32_t> free_;
};

}  // namespace treadle
