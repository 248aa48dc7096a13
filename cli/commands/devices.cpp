#include <iomanip>
#include <iostream>

#include "commands/commands.hpp"
#include "measure/report.hpp"

namespace treadle::cli {
namespace {

const char* kind_name(DeviceKind kind) {
  if (kind == DeviceKind::Gpu) return "GPU";
  return kind == DeviceKind::Cpu ? "CPU" : "emulated GPU";
}

}  // namespace

void run_devices() {
  const DeviceList list = list_devices();
  for (const DeviceInfo& device : list.devices) {
    std::cout << std::left << std::setw(16) << device.name << std::setw(15) << kind_name(device.kind)
              << device.description << (&device == list.devices.data() ? "  [auto]" : "") << '\n';
  }
  measure::print_missing(std::cout, list.missing);
}

}  // namespace treadle::cli
