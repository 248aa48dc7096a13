#include <cmath>
#include <iomanip>
#include <iostream>

#include "commands/commands.hpp"
#include "io/text.hpp"
#include "treadle/algorithms/bytes/statistics.hpp"

namespace treadle::cli {
namespace {

struct StatsColumn {
  const char* heading;
  int width;
  int decimals;
};

constexpr int size_width = 15;
constexpr std::array<StatsColumn, 6> stats_columns = {{{"entropy", 10, 6},
                                                       {"chi-square", 18, 2},
                                                       {"mean", 10, 4},
                                                       {"variance", 10, 2},
                                                       {"deviation", 11, 4},
                                                       {"serial", 11, 6}}};

/// Each column of statistics in turn, with an entry for each file.
template <class Real>
std::vector<double> measured(Stream& stream, const Chunk& chunk, const bytes::RunningStatistics& running) {
  const std::uint64_t count = chunk.files.size();
  const Buffer<Real> all(stream.device(), stats_columns.size() * count);
  const auto column = [&](unsigned k) { return all.slice(k * count, count); };
  const bytes::Statistics<Buffer<>> results = {column(0), column(1), column(2), column(3), column(4), column(5)};
  if (chunk.is_part()) {
    running.get(stream, results);
  } else {
    bytes::statistics(stream, {stream, chunk.on_device, stream.upload(chunk.offsets)}, results);
  }
  const std::vector<Real> values = stream.download(all);
  return {values.begin(), values.end()};
}

void print_stats_heading() {
  std::cout << std::setw(size_width) << "bytes";
  for (const StatsColumn& column : stats_columns) std::cout << std::setw(column.width) << column.heading;
  std::cout << "  file\n";
}

void print_stats(const Chunk& chunk, const std::vector<double>& values, Format format, Records& records) {
  const std::size_t count = chunk.files.size();
  for (std::size_t k = 0; k < count; ++k) {
    const ChunkFile& file = chunk.files[k];
    if (!file.failure.empty()) continue;
    if (format != Format::Text) {
      const auto at = [&](unsigned column) { return Field(values[column * count + k]); };
      records.write({file.path, chunk.size_of(k), at(0), at(1), at(2), at(3), at(4), at(5)});
      continue;
    }
    std::cout << std::setw(size_width) << grouped(chunk.size_of(k));
    for (std::size_t column = 0; column < stats_columns.size(); ++column) {
      const double value = values[column * count + k];
      std::cout << ' ' << std::setw(stats_columns[column].width - 1)
                << (std::isnan(value) ? "-" : with_decimals(value, stats_columns[column].decimals));
    }
    std::cout << "  " << printable(file.path) << '\n';
  }
}

}  // namespace

int run_stats(const StatsOptions& options) {
  Stream stream(device_for(options.feed, 400e6));
  Records records(options.format, {"file", "size", "entropy", "chi_square", "mean", "variance", "standard_deviation",
                                   "serial_correlation"});
  if (options.format == Format::Text) print_stats_heading();
  const auto measure = stream.device().properties().target.has_f64 ? measured<double> : measured<float>;
  Feed feed(options.feed, stream.device());
  bytes::RunningStatistics running(stream);
  while (const Chunk* chunk = feed.next()) {
    if (chunk->is_part()) {
      if (chunk->position == 0) running = bytes::RunningStatistics(stream);
      running.add(stream, chunk->on_device);
      // Uploads would otherwise run ahead of the counting, and fill the device.
      stream.synchronize();
    }
    if (chunk->is_last) print_stats(*chunk, measure(stream, *chunk, running), options.format, records);
  }
  return feed.has_failed() ? trouble_status : EXIT_SUCCESS;
}

}  // namespace treadle::cli
