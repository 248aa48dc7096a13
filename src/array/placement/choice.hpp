// The rule by which "auto" weighs devices, apart from the devices themselves.
#pragma once

#include "array/placement/costs.hpp"

namespace treadle::lazy {

/// Where "auto" may run a graph. The first two are the same device, the host, whose kernels can be interpreted.
enum class Tier : std::uint8_t { Interpreter, Cpu, Gpu };
inline constexpr std::size_t tiers = 3;

constexpr unsigned bit_of(Tier tier) { return 1U << static_cast<unsigned>(tier); }

/// What a graph asks of a device.
struct Demand {
  struct Operand {
    double bytes = 0;
    unsigned present = 0;  ///< A bit for each tier that holds it.
    unsigned uses = 0;     ///< By earlier graphs.
  };

  Work work;
  std::vector<Operand> operands;
  double bytes_to_host = 0;
  unsigned runs = 0;      ///< Of graphs with the same kernels.
  unsigned compiled = 0;  ///< A bit for each tier that has those kernels.
};

struct Estimate {
  double run = 0;
  double transfers = 0;
  double compiling = 0;
  double opening = 0;
  /// Their sum, with each cost that is paid once spread over the uses that are likely to follow.
  double weighed = 0;
};

Estimate estimate(const Demand& demand, Tier tier, const Costs& costs, bool is_open);

}  // namespace treadle::lazy
