// Runs the scan, entropy, window, NaN and vector kernels on a file, on every device found.
#include <iostream>

#include "io/input.hpp"
#include "io/text.hpp"
#include "kernels.hpp"
#include "measure/workloads.hpp"

namespace demo {
namespace {

/// The start of the input, repeated if it is short, since a small launch shows latency and not speed.
std::vector<std::uint8_t> sample_of(td::cli::Input& input) {
  std::vector<std::uint8_t> sample(td::measure::most_items);
  const std::size_t size = input.read(sample);
  if (size == 0) throw std::runtime_error(input.name() + " is empty");
  for (std::size_t k = size; k < sample.size(); ++k) sample[k] = sample[k - size];
  return sample;
}

bool run(const std::string& path) {
  td::cli::Input input(path);
  const std::vector<std::uint8_t> sample = sample_of(input);
  std::cout << "Read " << td::cli::counted(input.bytes_read(), "byte") << " of " << input.name()
            << ". Each byte makes an item; they are cut or repeated to suit each device.\n"
               "Times are medians on resident data, and GB/s counts bytes read and written.\n";

  const td::DeviceList list = td::list_devices();
  td::measure::print_missing(std::cout, list.missing);
  return td::measure::report_on(std::cout, list.devices, [&](td::Stream& stream, std::size_t items, Table& table) {
    const Bytes data = Bytes(sample).first(items);
    show_scans(stream, data, table);
    table.add(td::measure::entropy(stream, data));
    show_windows(stream, items, table);
    show_nan_scans(stream, data, table);
    show_vectors(stream, data, table);
  });
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("give one file to run on");
    if (!demo::run(argv[1])) throw std::runtime_error("a device failed or gave a wrong result");
    std::cout << "\nEvery result matches its reference.\n";
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "treadle_demo: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
