#include "treadle/runtime/native.hpp"

#include "runtime/sample_kernels.hpp"

namespace native_test {
namespace {

using namespace sample_kernels;

TEST(NativeMemory, IsUsedWhereItLiesAndHeldUntilTheLastBufferGoes) {
  for (const char* name : {"cpu", "interpreter"}) {
    td::Stream stream{td::Device(name)};
    auto items = std::make_shared<std::vector<std::uint32_t>>(1000, 5);
    const std::weak_ptr<void> watched = items;
    std::uint32_t* second = &(*items)[1];
    {
      const td::Buffer<> wrapped = td::native::wrap(stream, second, td::DType::U32, 998, std::move(items));
      EXPECT_EQ(td::native::address_of(wrapped.slice(2)), second + 2);
      stream.launch(add(), 998, wrapped, 1);
      EXPECT_EQ((std::vector{second[-1], second[0], second[997], second[998]}), (std::vector{5U, 6U, 6U, 5U}));
      EXPECT_FALSE(watched.expired());
    }
    stream.record().synchronize();
    EXPECT_TRUE(watched.expired());
  }
}

TEST(NativeMemory, HoldsAPlansResultsWhenItsReplayReturns) {
  const td::Device device("cpu");
  td::Stream stream(device);
  std::vector<std::uint32_t> items(1 << 20);
  const td::Buffer<> wrapped = td::native::wrap(stream, items.data(), td::DType::U32, items.size(), nullptr);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    for (int k = 0; k < 20; ++k) recorder.launch(add(), items.size(), wrapped, 1);
  });
  plan.replay(stream);
  EXPECT_EQ(items.back(), 20U);
  stream.synchronize();
}

TEST(NativeMemory, IsRefusedOffItsAlignmentAndOnWebGpu) {
  alignas(4) std::array<std::byte, 8> bytes{};
  td::Stream host{td::Device("cpu")};
  EXPECT_THROW(td::native::wrap(host, &bytes[1], td::DType::U32, 1, nullptr), td::ArgumentError);
  td::Stream gpu{td::Device("webgpu")};
  EXPECT_THROW(td::native::wrap(gpu, bytes.data(), td::DType::U32, 1, nullptr), td::UnsupportedError);
  EXPECT_THROW(td::native::address_of(td::Buffer<float>(gpu.device(), 1)), td::UnsupportedError);
}

}  // namespace
}  // namespace native_test
