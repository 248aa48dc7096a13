// sin takes a rare branch for large arguments, which the CPU's vectors skip unless a lane takes it.
#include <cmath>

#include "support/devices.hpp"
#include "treadle/codegen/source.hpp"

namespace rare_branches_test {
namespace {

DEVICE_SUITE(RareBranches);

constexpr float large = 1e30F;
constexpr std::uint32_t length = 64;
using Turn = std::function<void(const td::InOut<float>&, const td::Value<>&, td::Var<float>&)>;

/// Runs one thread's loop over the items. The variable that the turns share goes to the last.
std::vector<float> after_loop(td::Stream& stream, const std::vector<float>& items, const Turn& turn) {
  const td::Buffer<float> buffer = stream.upload(items);
  const td::Kernel kernel({}, "rare", {1}, [&] {
    td::Var<float> carried(0.0F);
    td::for_({0, length - 1, 1, td::Unroll::Never}, [&](const td::Value<>& k) { turn(buffer.view(), k, carried); });
    buffer.store(length - 1, carried);
  });
  stream.launch(kernel, 1);
  return stream.download(buffer);
}

TEST_P(RareBranches, OneLargeArgumentAmongSmallOnesIsRightInPlace) {
  for (const float odd_one : {2.0F, large}) {
    std::vector<float> items(length, 1);
    items[37] = odd_one;
    const std::vector<float> results = after_loop(stream, items, [](const auto& view, const auto& k, auto& sum) {
      const td::Value<float> sine = td::sin(view[k]);
      view.store(k, sine);
      sum += sine;
    });
    for (std::size_t k = 0; k + 1 < length; ++k) EXPECT_NEAR(results[k], std::sin(items[k]), 1e-6) << k;
    EXPECT_NEAR(results.back(), (length - 2) * std::sin(1.0) + std::sin(odd_one), 1e-3);
  }
}

TEST_P(RareBranches, ALargeArgumentThatAnEarlierTurnStoredIsSeen) {
  const std::vector<float> results =
      after_loop(stream, std::vector<float>(length, 1), [](const auto& view, const auto& k, auto& last) {
        last = td::sin(view[k]);
        view.store(k + 1, large);
      });
  EXPECT_NEAR(results.back(), std::sin(large), 1e-6);
}

TEST_P(RareBranches, AnIndexFromASineStaysInRange) {
  const std::vector<float> results =
      after_loop(stream, std::vector<float>(length, large), [](const auto& view, const auto& k, auto& last) {
        last = view.unchecked()[td::cast<std::uint32_t>(td::abs(td::sin(view[k] * 1e-20F)) * 60)];
      });
  EXPECT_EQ(results.back(), large);
}

TEST(RareBranchesOnTheCpu, AreSkippedByAVectorThatHasNoLargeItem) {
  std::string source;
  td::DeviceOptions options;
  options.on_compile = [&](const auto& kernel, const auto& target, const auto& variant) {
    source += td::generate_source(td::lower(kernel, target, variant), td::Dialect::C);
  };
  td::Stream stream(support::open_device("cpu", options));
  const td::Buffer<float> items = stream.upload(std::vector<float>(length, 1));
  td::transform(stream, td::Source(items).map([](const td::Value<float>& x) { return td::sin(x); }), items);
  EXPECT_NE(source.find("__builtin_expect(ANY("), std::string::npos) << source;
}

}  // namespace
}  // namespace rare_branches_test
