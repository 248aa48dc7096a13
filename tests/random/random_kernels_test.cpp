#include "random/outcome.hpp"
#include "support/devices.hpp"
#include "support/flags.hpp"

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

/// A long run would bury its first faults under listings.
std::string listing_of(const RandomKernel& drawn) {
  const bool among_first = testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count() < 3;
  return among_first && drawn.kernel ? td::ir::to_text(drawn.kernel->code()) : "";
}

struct Contenders {
  std::string name;
  td::Device reference;
  td::Device optimised;
  td::Device unoptimised;
};

void compare(std::uint64_t seed, const Contenders& devices) {
  const td::Target& target = devices.optimised.properties().target;
  const RandomKernel drawn = generate(seed, target, Logging::Some);
  const Outcome expected = run(drawn, devices.reference);
  for (const td::Device& device : {devices.optimised, devices.unoptimised}) {
    const std::string fault = fault_of(drawn, device, expected);
    if (fault.empty()) continue;
    const RandomKernel full = generate(seed, target, Logging::All);
    const std::string earliest = fault_of(full, device, run(full, devices.reference));
    ADD_FAILURE() << "seed " << seed << " on " << devices.name
                  << (device == devices.optimised ? ", optimised" : ", not optimised")
                  << (earliest.empty() ? ", only with some values unlogged: " + fault : ": " + earliest) << "\n"
                  << listing_of(earliest.empty() ? drawn : full);
  }
}

TEST_P(RandomKernels, AgreeWithTheInterpreterOptimisedAndNot) {
  const auto open = [&] {
    return Contenders{GetParam(),
                      {"interpreter", {.subgroup_size = target.subgroup_size, .checking = true, .optimize = false}},
                      support::open_unrecorded(GetParam(), {.cache_folder = ""}),
                      support::open_unrecorded(GetParam(), {.cache_folder = "", .optimize = false})};
  };
  const auto [first, count] = support::seeds();
  Contenders devices = open();
  for (std::uint64_t done = 0; done < count; ++done) {
    const std::uint64_t seed = first + done;
    // A device keeps every kernel that it has compiled.
    if (done % 200 == 199) devices = open();
    Contenders chosen = devices;
    // The toolchain tests compile all that the shared device records, and a few of these are enough for them.
    if (seed < 4) chosen.optimised = device;
    try {
      compare(seed, chosen);
    } catch (const td::Error& error) {
      ADD_FAILURE() << "seed " << seed << " for " << GetParam() << " fails on the reference: " << error.what();
    }
  }
}

}  // namespace
}  // namespace random_kernels
