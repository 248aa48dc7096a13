#include <cstring>
#include <iostream>

#include "commands/commands.hpp"
#include "measure/reference.hpp"
#include "measure/report.hpp"
#include "measure/workloads.hpp"

namespace treadle::cli {
namespace {

void measure_speeds(Stream& stream, std::size_t items, measure::Table& table) {
  std::vector<std::uint32_t> words(items);
  const std::vector<std::uint8_t> data = measure::random_bytes(items * sizeof(std::uint32_t));
  std::memcpy(words.data(), data.data(), data.size());
  table.add(measure::copy_kernel(stream, words));
  table.add(measure::inclusive_sum(stream, words));
  table.add(measure::entropy(stream, std::span(data).first(items)));
}

}  // namespace

void run_bench(const std::optional<std::string>& device) {
  const auto devices = device ? std::vector<DeviceInfo>{Device(*device).properties()} : list_devices().devices;
  std::cout << "Median times on random data that is already on the device. GB/s counts bytes read and written.\n";
  if (!measure::report_on(std::cout, devices, measure_speeds)) {
    throw std::runtime_error("a device failed or gave a wrong result");
  }
}

}  // namespace treadle::cli
