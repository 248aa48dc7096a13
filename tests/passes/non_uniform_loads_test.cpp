#include "support/devices.hpp"

namespace {

DEVICE_SUITE(NonUniformLoads);

// Chromium validates the kernel afterwards, and is what would refuse it.
TEST_P(NonUniformLoads, MayDecideBarriersBesideWhatIsWritten) {
  const td::Kernel rotate("rotate", {4}, [](td::InOut<std::uint32_t> items, td::In<std::uint32_t> turns) {
    const td::Shared<std::uint32_t> ring(4);
    td::Var<std::uint32_t> own(items[td::local_index()]);
    td::for_(0, turns[0], [&](const td::Value<std::uint32_t>& /*turn*/) {
      ring.store(td::local_index(), own.get());
      td::shared_barrier();
      own = ring[(td::local_index() + 1) % 4];
      td::shared_barrier();
    });
    items.store(td::local_index(), own.get());
  });
  const auto all = stream.upload(std::vector<std::uint32_t>{10, 20, 30, 40, 3, 4});
  stream.launch(rotate, td::Count(all.slice(5, 1), 4), all.slice(0, 4), all.slice(4, 1));
  EXPECT_EQ(stream.download(all), (std::vector<std::uint32_t>{40, 10, 20, 30, 3, 4}));
}

}  // namespace
