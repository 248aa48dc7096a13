// The CPU drops a workgroup's range tests when its first and last thread agree.
#include "support/devices.hpp"

namespace full_workgroups_test {
namespace {

DEVICE_SUITE(FullWorkgroups);

TEST_P(FullWorkgroups, RangeTestsHoldOnEachSideOfEveryEdge) {
  const td::Kernel kernel("shifted", [](const td::Out<std::uint32_t>& out, const td::In<std::uint32_t>& in,
                                        const td::Value<std::uint32_t>& back) {
    const auto i = td::global_index();
    td::if_(i >= out.size(), [] { td::return_(); });
    // The first threads' index wraps.
    out.store(i, in[i + (0 - td::cast<td::Index>(back))]);
  });
  for (const std::uint32_t back : {0U, 3U}) {
    for (const std::uint32_t size : {255U, 256U, 509U, 511U, 512U, 513U}) {
      std::vector<std::uint32_t> expected(800);
      std::fill_n(expected.begin() + back, size, 7);
      const td::Buffer<std::uint32_t> out(device, expected.size());
      const td::Buffer<std::uint32_t> sevens = stream.upload(std::vector<std::uint32_t>(1024, 7));
      stream.launch(kernel, out.size(), out, sevens.slice(0, size), back);
      EXPECT_EQ(stream.download(out), expected) << size << " items, " << back << " back";
    }
  }
}

}  // namespace
}  // namespace full_workgroups_test
