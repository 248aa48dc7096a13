#include "random/outcome.hpp"
#include "support/devices.hpp"
#include "support/seeds.hpp"

namespace random_kernels {
namespace {

DEVICE_SUITE(RandomKernels);

/// What is wrong with the kernel's results on `device`, if anything.
std::string fault_of(const RandomKernel& drawn, const td::Device& device, const Outcome& expected) {
  try {
    return first_difference(drawn, run(drawn, device), expected);
  } catch (const td::Error& error) {
    return std::string("it throws: ") + error.what();
  }
}

TEST_P(RandomKernels, AgreeWithTheInterpreterOptimisedAndNot) {
  const td::Device reference("interpreter",
                             {.subgroup_size = target.subgroup_size, .checking = true, .optimize = false});
  const support::Seeds seeds = support::seeds();
  // The toolchain tests compile whatever is recorded, and a few of these are enough for them.
  constexpr std::uint64_t recorded = 4;
  constexpr unsigned most_listings = 3;
  // A device keeps its kernels, so a long run opens it anew from time to time.
  constexpr std::uint64_t per_opening = 100;
  std::vector<td::Device> devices;
  unsigned faults = 0;
  for (std::uint64_t seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
    if ((seed - seeds.first) % per_opening == 0) {
      devices.clear();
      for (const bool optimize : {true, false}) {
        devices.push_back(support::open_unrecorded(GetParam(), {.cache_folder = "", .optimize = optimize}));
      }
    }
    SCOPED_TRACE("--seeds=" + std::to_string(seed) + ":1");
    const RandomKernel drawn = generate(seed, target, Logging::Some);
    // If this throws, the generator has made a race or read unwritten memory.
    const Outcome expected = run(drawn, reference);
    for (const bool optimized : {true, false}) {
      const td::Device& own = devices[optimized ? 0 : 1];
      const std::string fault = fault_of(drawn, optimized && seed < recorded ? device : own, expected);
      if (fault.empty()) continue;
      const RandomKernel full = generate(seed, target, Logging::All);
      const std::string earliest = fault_of(full, own, run(full, reference));
      ADD_FAILURE() << "seed " << seed << " on " << GetParam() << (optimized ? ", optimised" : ", not optimised")
                    << (earliest.empty() ? ", only with some values unlogged: " + fault : ": " + earliest) << "\n"
                    << (++faults > most_listings ? ""
                                                 : td::ir::to_text((earliest.empty() ? drawn : full).kernel->code()));
    }
  }
}

}  // namespace
}  // namespace random_kernels
