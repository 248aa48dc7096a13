#include "array/placement/choice.hpp"

#include <gtest/gtest.h>

#include "treadle/runtime/backend.hpp"
#include "treadle/treadle.hpp"

namespace {

namespace lazy = treadle::lazy;
using lazy::Tier;

/// With a CPU of 2 cores and a GPU that is open.
Tier cheaper(const lazy::Demand& demand) {
  const lazy::Costs cpu = {.launch = 15e-6, .byte = 0.05e-9, .operation = 0.03e-9, .compile = 0.05};
  const lazy::Costs gpu = lazy::built_in_costs(treadle::DeviceKind::Gpu);
  return estimate(demand, Tier::Gpu, gpu, true).weighed < estimate(demand, Tier::Cpu, cpu, true).weighed ? Tier::Gpu
                                                                                                         : Tier::Cpu;
}

lazy::Demand one_pass(double operations_an_item, Tier holder, unsigned uses) {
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
  lazy::Demand demand = one_pass(32, Tier::Gpu, 0);
  demand.work.serial = demand.work.operations;
  EXPECT_EQ(cheaper(demand), Tier::Cpu);
}

TEST(Choice, ReadingTheResultBackCountsAgainstTheGpu) {
  lazy::Demand demand = one_pass(2, Tier::Cpu, 2);
  demand.bytes_to_host = demand.operands[0].bytes;
  EXPECT_EQ(cheaper(demand), Tier::Cpu);
}

TEST(Choice, AGpuThatAProgramMadeForItselfIsLeftToIt) {
  const auto sum_beside_it = [] {
    const treadle::Device own = treadle::backend::make_device(treadle::backend::open_driver("interpreter"),
                                                              {"own:0", "", treadle::DeviceKind::Gpu}, {});
    treadle::stream_of(own);
    const treadle::Array sum = treadle::sum(treadle::arange(0, 12, 1, treadle::int32, treadle::Place("auto")));
    return treadle::explain(sum).find("own:0") == std::string::npos && sum.item<std::int64_t>() == 66;
  };
  // In a new process, since `auto` looks at the open devices only until it has resolved on one.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(sum_beside_it() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
