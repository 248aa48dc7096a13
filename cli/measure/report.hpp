#pragma once

#include <functional>
#include <ostream>

#include "measure/measurement.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::measure {

/// Says why each back end is missing, and what to install.
void print_missing(std::ostream& out, const std::vector<MissingBackend>& missing);

/// One device's measurements, printed as they arrive.
class Table {
 public:
  /// Starts with the device's own copy, which the later rows are held against.
  Table(std::ostream& out, const Measurement& copy);

  void add(const Measurement& row);
  bool all_right() const { return all_right_; }

 private:
  std::ostream& out_;
  double copy_speed_;
  bool all_right_ = true;
};

/// Runs workloads on the device's stream, with as many items as suit it.
using Workloads = std::function<void(Stream& stream, std::size_t items, Table& table)>;

/// Prints a table for each device, and goes on past one that fails. Gives whether all ran and were right.
bool report_on(std::ostream& out, const std::vector<DeviceInfo>& devices, const Workloads& workloads);

}  // namespace treadle::measure
