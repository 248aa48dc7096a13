#include "array/choice.hpp"

#include <gtest/gtest.h>

namespace {

namespace graph = treadle::graph;
using graph::Tier;

/// With a CPU of 2 cores and a GPU that is open.
Tier cheaper(const graph::Demand& demand) {
  const graph::Costs cpu = {.launch = 15e-6, .byte = 0.05e-9, .operation = 0.03e-9, .compile = 0.05};
  const graph::Costs gpu = graph::built_in_costs(treadle::DeviceKind::Gpu);
  return estimate(demand, Tier::Gpu, gpu, true).weighed < estimate(demand, Tier::Cpu, cpu, true).weighed ? Tier::Gpu
                                                                                                         : Tier::Cpu;
}

graph::Demand one_pass(double operations_an_item, Tier holder, unsigned uses) {
  constexpr double items = 1 << 28;
  return {.work = {.launches = 1, .bytes = 8 * items, .operations = operations_an_item * items},
          .operands = {{4 * items, bit_of(holder), uses}}};
}

TEST(Choice, CheapWorkStaysWithItsOperands) {
  EXPECT_EQ(cheaper(one_pass(2, Tier::Cpu, 0)), Tier::Cpu);
  EXPECT_EQ(cheaper(one_pass(2, Tier::Gpu, 0)), Tier::Gpu);
}

TEST(Choice, CostlyWorkOrAnOperandInRepeatedUseIsWorthATransfer) {
  EXPECT_EQ(cheaper(one_pass(200, Tier::Cpu, 0)), Tier::Gpu);
  EXPECT_EQ(cheaper(one_pass(2, Tier::Cpu, 2)), Tier::Gpu);
}

TEST(Choice, WorkForOneThreadLeavesTheGpu) {
  graph::Demand demand = one_pass(32, Tier::Gpu, 0);
  demand.work.serial = demand.work.operations;
  EXPECT_EQ(cheaper(demand), Tier::Cpu);
}

TEST(Choice, ReadingTheResultBackCountsAgainstTheGpu) {
  graph::Demand demand = one_pass(2, Tier::Cpu, 2);
  demand.bytes_to_host = demand.operands[0].bytes;
  EXPECT_EQ(cheaper(demand), Tier::Cpu);
}

}  // namespace
