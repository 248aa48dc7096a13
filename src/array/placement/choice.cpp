#include "array/placement/choice.hpp"

#include <cmath>

namespace treadle::lazy {
namespace {

// What has come back twice is probably in a loop, so the expectation grows fast.
double likely_uses(unsigned earlier) { return std::pow(16.0, std::min(earlier, 8U)); }

}  // namespace

Estimate estimate(const Demand& demand, Tier tier, const Costs& costs, bool is_open) {
  Estimate result = {.run = costs.seconds(demand.work)};
  if ((demand.compiled & bit_of(tier)) == 0) result.compiling = costs.seconds_to_compile(demand.work);
  if (!is_open) result.opening = costs.open;
  result.weighed = result.run + (result.compiling + result.opening) / likely_uses(demand.runs);
  const auto transfer = [&](double seconds, unsigned uses) {
    result.transfers += seconds;
    result.weighed += seconds / likely_uses(uses);
  };
  for (const Demand::Operand& operand : demand.operands) {
    if ((operand.present & bit_of(tier)) != 0) continue;
    const bool from_gpu = operand.present == bit_of(Tier::Gpu);
    transfer((from_gpu ? built_in_costs(DeviceKind::Gpu) : costs).seconds_to_transfer(operand.bytes), operand.uses);
  }
  if (tier == Tier::Gpu && demand.bytes_to_host > 0) transfer(costs.seconds_to_transfer(demand.bytes_to_host), 0);
  return result;
}

}  // namespace treadle::lazy
