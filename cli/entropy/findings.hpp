#pragma once

#include <ostream>
#include <string>

#include "entropy/regions.hpp"
#include "io/records.hpp"

namespace treadle::cli {

/// All that is known of an input once it has been read.
struct Findings {
  std::string name;  ///< Fit to print.
  std::uint64_t size = 0;
  Windows windows;
  Regions regions;
};

/// "4,096 bytes, 3,841 windows of 256 bytes at stride 1".
std::string describe_windows(const Findings& findings);

/// The totals, then the longest regions in the order of the input.
void print_findings(std::ostream& out, const Findings& findings);

/// Those regions alone, a record each.
void write_regions(Format format, const Regions& regions);

}  // namespace treadle::cli
