#include "measure/report.hpp"

#include <cstdlib>
#include <iomanip>
#include <numeric>

#include "measure/workloads.hpp"
#include "treadle/base/error.hpp"

namespace treadle::measure {
namespace {

constexpr int name_width = 32;
constexpr int figure_width = 11;

double billions_a_second(std::uint64_t count, double seconds) { return static_cast<double>(count) / seconds / 1e9; }

}  // namespace

void print_missing(std::ostream& out, const std::vector<MissingBackend>& missing) {
  for (const MissingBackend& backend : missing) {
    out << '\n' << backend.name << " is missing: " << backend.reason << "\n  " << backend.remedy << '\n';
  }
}

Table::Table(std::ostream& out, const Measurement& copy)
    : out_(out), copy_speed_(billions_a_second(copy.bytes, copy.seconds)) {
  out_ << std::setw(2 + name_width) << "" << std::right;
  for (const char* title : {"ms", "G items/s", "GB/s", "of copy"}) out_ << std::setw(figure_width) << title;
  out_ << "  result\n";
  add(copy);
}

void Table::add(const Measurement& row) {
  const double speed = billions_a_second(row.bytes, row.seconds);
  out_ << "  " << std::left << std::setw(name_width) << row.name << std::right << std::fixed << std::setprecision(3);
  for (const double figure : {1e3 * row.seconds, billions_a_second(row.items, row.seconds), speed}) {
    out_ << std::setw(figure_width) << figure;
  }
  out_ << std::setw(figure_width - 1) << std::setprecision(1) << 100 * speed / copy_speed_ << "%  "
       << (row.fault.empty() ? "right" : "WRONG: " + row.fault) << '\n'
       << std::flush;
  all_right_ &= row.fault.empty();
}

bool report_on(std::ostream& out, const std::vector<DeviceInfo>& devices, const Workloads& workloads) {
  bool all_right = true;
  for (const DeviceInfo& info : devices) {
    out << '\n' << info.name << ", " << info.description << std::flush;
    try {
      const Device device(info.name);
      Stream stream(device);
      std::vector<std::uint32_t> ramp(items_for(device));
      std::iota(ramp.begin(), ramp.end(), 0);
      out << ", " << ramp.size() << " items\n";
      Table table(out, device_copy(stream, ramp));
      workloads(stream, ramp.size(), table);
      all_right &= table.all_right();
      device.trim();
    } catch (const Error& error) {
      out << "\n  FAILED: " << error.what() << '\n';
      all_right = false;
    }
  }
  return all_right;
}

}  // namespace treadle::measure
