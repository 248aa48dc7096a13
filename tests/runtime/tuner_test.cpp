#include "base/system.hpp"
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Tuning);

/// Work whose policy is {launches, value}: it fills the output with the value so many times.
td::Trial repeated_fill(td::Stream& stream, double tolerance = 0) {
  const td::Buffer<float> output(stream.device(), 4096);
  const auto run = [&stream, output](const td::Policy& policy) {
    for (std::uint32_t k = 0; k < policy[0]; ++k) td::fill(stream, output, policy[1]);
  };
  return {run, {output}, tolerance};
}

TEST_P(Tuning, KeepsTheFastestForItsNameAndSizeClassAcrossOpenings) {
  const td::system::TemporaryFolder folder;
  const auto open = [&] { return support::open_device(GetParam(), {.cache_folder = folder.path()}); };
  td::Stream own(open());
  const td::Tuner tuner(own.device(), "fill");
  EXPECT_FALSE(tuner.choice(4096));

  const td::Policy fastest = {1, 7};
  EXPECT_EQ(tuner.tune(own, 4096, {{300, 7}, fastest, {200, 7}}, repeated_fill(own)).best, fastest);
  EXPECT_EQ(tuner.choice(16383), fastest);
  EXPECT_FALSE(tuner.choice(4095));
  EXPECT_FALSE(tuner.choice(16384));
  EXPECT_FALSE(td::Tuner(own.device(), "other").choice(4096));
  EXPECT_EQ(td::Tuner(open(), "fill").choice(4096), fastest);

  tuner.forget(4096);
  EXPECT_FALSE(tuner.choice(4096));
  EXPECT_FALSE(td::Tuner(open(), "fill").choice(4096));
}

TEST_P(Tuning, SkipsCandidatesThatAreRefusedOrFail) {
  td::Stream own(support::open_device(GetParam(), {.cache_folder = ""}));
  const td::Buffer<std::uint32_t> output(own.device(), 1);
  const auto run = [&](const td::Policy& policy) {
    const td::Param sound(policy[1]);
    td::KernelCall("candidate").with(output, sound, policy[0]).launch(own, 1, {32}, [&] {
      const td::Shared<std::uint32_t> words(policy[0]);
      td::check(sound.get() != 0, "unsound");
      td::if_(td::local_index() == 0, [&] {
        words.store(sound.get(), 5);
        output.store(0, words[1]);
      });
    });
  };
  const td::Tuner tuner(own.device(), "shared");
  const td::TuningReport report = tuner.tune(own, 1, {{1 << 20, 1}, {8, 0}, {8, 1}}, {run, {output}});
  EXPECT_EQ(report.best, (td::Policy{8, 1}));
  EXPECT_NE(report.candidates[0].failure, "");
  EXPECT_NE(report.candidates[1].failure, "");
  EXPECT_TRUE(support::throws<td::ExecutionError>("every policy failed",
                                                  [&] { tuner.tune(own, 1, {{8, 0}}, {run, {output}}); }));
}

TEST(TuningOnTheInterpreter, ThrowsWhenCandidatesDisagreeAndKeepsTheFormerChoice) {
  td::Stream stream(support::open_device("interpreter", {.cache_folder = ""}));
  const td::Tuner tuner(stream.device(), "fill");
  const td::Policy former = tuner.tune(stream, 1, {{1, 1000}, {1, 1001}}, repeated_fill(stream, 0.01)).best;
  for (const td::Policy& wrong : {td::Policy{1, 1100}, td::Policy{0, 1000}}) {
    EXPECT_TRUE(support::throws<td::ExecutionError>(
        "disagree in output 1", [&] { tuner.tune(stream, 1, {{1, 1000}, wrong}, repeated_fill(stream, 0.01)); }));
  }
  EXPECT_EQ(tuner.choice(1), former);
}

TEST(TuningOnTheInterpreter, RefusesAnEmptyTrialAnotherDeviceAndAPlan) {
  td::Stream stream(support::open_device("interpreter", {.cache_folder = ""}));
  const td::Tuner tuner(stream.device(), "fill");
  const td::Trial trial = repeated_fill(stream);
  EXPECT_TRUE(support::throws<td::ArgumentError>("takes candidates", [&] { tuner.tune(stream, 1, {}, trial); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "tuner's device", [&] { td::Tuner(support::test_device("cpu"), "fill").tune(stream, 1, {{1, 1}}, trial); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("records only", [&] {
    td::Plan(stream.device(), [&](td::Stream& recorder) { tuner.tune(recorder, 1, {{1, 1}}, trial); });
  }));
}

}  // namespace
