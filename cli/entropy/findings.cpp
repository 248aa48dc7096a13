#include "entropy/findings.hpp"

#include <algorithm>
#include <iomanip>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

void print_totals(std::ostream& out, const Level& level, const Summary& all) {
  const double share = static_cast<double>(level.window_count()) / static_cast<double>(all.count);
  out << with_decimals(100 * share, 1) << "% of the windows, in " << counted(level.region_count(), "region");
  if (level.longest().size() < level.region_count()) out << " (the longest " << level.longest().size() << " listed)";
  out << '\n';
}

/// Each with its level, in the order of the input.
std::vector<std::pair<Region, std::string>> longest_regions(const Regions& regions) {
  std::vector<std::pair<Region, std::string>> rows;
  for (const Region& region : regions.high.longest()) rows.emplace_back(region, "high");
  for (const Region& region : regions.low.longest()) rows.emplace_back(region, "low");
  std::ranges::sort(rows, {}, [](const auto& row) { return row.first.begin; });
  return rows;
}

void print_regions(std::ostream& out, const Findings& findings) {
  const auto rows = longest_regions(findings.regions);
  if (rows.empty()) return;

  const auto offset_width = static_cast<int>(hex_offset(findings.size).size() + 4);
  const auto length_width = static_cast<int>(grouped(findings.size).size() + 4);
  const auto print_row = [&](const std::string& level, const std::string& begin, const std::string& end,
                             const std::string& length, const std::string& mean) {
    out << std::left << std::setw(5) << level << std::right << std::setw(offset_width) << begin
        << std::setw(offset_width) << end << std::setw(length_width) << length << std::setw(8) << mean << '\n';
  };
  out << '\n';
  print_row("level", "begin", "end", "size", "mean");
  for (const auto& [region, level] : rows) {
    print_row(level, hex_offset(region.begin, findings.size), hex_offset(region.end, findings.size),
              grouped(region.length()), with_decimals(region.entropy.mean(), 2));
  }
}

}  // namespace

std::string describe_windows(const Findings& findings) {
  return counted(findings.size, "byte") + ", " + counted(findings.regions.all.count, "window") + " of " +
         counted(findings.windows.length, "byte") + " at stride " + grouped(findings.windows.stride);
}

void print_findings(std::ostream& out, const Findings& findings) {
  const Regions& regions = findings.regions;
  out << findings.name << ": " << describe_windows(findings) << '\n';
  out << "bits a byte: mean " << with_decimals(regions.all.mean(), 2) << ", from "
      << with_decimals(regions.all.least, 2) << " to " << with_decimals(regions.all.most, 2) << "; random data gives "
      << with_decimals(random_entropy(findings.windows.length), 2) << '\n';
  out << "high, " << with_decimals(regions.thresholds.high, 2) << " or more: ";
  print_totals(out, regions.high, regions.all);
  out << "low, " << with_decimals(regions.thresholds.low, 2) << " or less: ";
  print_totals(out, regions.low, regions.all);
  print_regions(out, findings);
}

void write_regions(Format format, const Regions& regions) {
  Records records(format, {"level", "begin", "end", "size", "mean"});
  for (const auto& [region, level] : longest_regions(regions)) {
    records.write({level, region.begin, region.end, region.length(), Field(region.entropy.mean())});
  }
}

}  // namespace treadle::cli
