#pragma once

#include <cmath>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace treadle::measure {

/// One workload, timed and checked.
struct Measurement {
  std::string name;
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;  ///< The least that one call must read and write.
  double seconds = 0;
  std::string fault;  ///< Empty if the results were right.
};

struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// Describes the first item that is not within the tolerance of `expected(k)`, or gives nothing. It asks for the items
/// in order, so `expected` may keep a running total.
template <class T, class Expected>
std::string first_fault(const std::vector<T>& actual, Expected expected, const Tolerance& tolerance = {}) {
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const auto wanted = static_cast<double>(expected(k));
    const auto found = static_cast<double>(actual[k]);
    if (std::abs(found - wanted) <= tolerance.absolute + tolerance.relative * std::abs(wanted)) continue;
    std::ostringstream fault;
    fault.precision(17);
    fault << "item " << k << " is " << found << ", not " << wanted;
    return fault.str();
  }
  return "";
}

}  // namespace treadle::measure
