// The interpreter behind a driver that fails when it is told to.
#pragma once

#include "support/devices.hpp"

namespace faults {

enum class Fault : std::uint8_t {
  Allocation,  ///< One fails, and so does any retry until the test disarms it.
  Compile,
  Loss,  ///< Every call of the driver and its queues fails from some point on.
};

struct Injector {
  Fault fault;
  /// How many more calls of the fault's kind succeed. Nothing fails while it is negative.
  long countdown = -1;
  bool has_struck = false;
  long live_storages = 0;
  /// If not 0, each kernel keeps so many bytes in the disk cache.
  std::size_t cached_bytes = 0;
};

td::Device failing_device(const std::shared_ptr<Injector>& injector, const std::string& cache_folder = "");

}  // namespace faults
