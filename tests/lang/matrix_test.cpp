#include "support/checks.hpp"
#include "support/devices.hpp"

namespace matrix_test {
namespace {

using support::same_items;
using support::throws;
using Floats = std::vector<float>;

DEVICE_SUITE(Matrices);

/// Small integers, whose products and sums are exact in every type.
Floats small_integers(std::size_t count, std::uint64_t seed) {
  Floats items = support::random_items<float>(count, seed);
  for (float& item : items) item = std::floor(item * 5) - 2;
  return items;
}

Floats product_of(const Floats& a, const Floats& b, std::size_t depth) {
  const std::size_t columns = b.size() / depth;
  Floats c(a.size() / depth * columns);
  for (std::size_t k = 0; k < c.size(); ++k) {
    for (std::size_t inner = 0; inner < depth; ++inner)
      c[k] += a[k / columns * depth + inner] * b[inner * columns + k % columns];
  }
  return c;
}

td::Buffer<> converted(td::Stream& stream, const td::Buffer<>& items, td::DType type) {
  const td::Buffer<> result(stream.device(), type, items.size());
  td::transform(stream, td::Source(items).map([&](const td::Value<>& item) { return td::cast(item, type); }), result);
  return result;
}

TEST_P(Matrices, LoadAndStoreInBothLayoutsAndFeedOneProductIntoTheNext) {
  const Floats a = small_integers(256, 3);
  const Floats b = small_integers(256, 4);
  Floats flipped(256);
  for (std::size_t k = 0; k < 256; ++k) flipped[k] = b[k % 16 * 16 + k / 16];
  const td::Kernel kernel(
      "chain", {64}, [](const td::In<td::Half>& left, const td::In<td::Half>& right, const td::Out<float>& out) {
        using td::Layout::ColumnMajor;
        const td::InOut<td::Half> staged = td::Shared<td::Half>(256).unchecked();
        td::for_({td::local_index(), 256, 64}, [&](const td::Value<>& k) { staged.store(k, right[k]); });
        td::barrier();
        const td::Matrix first =
            td::multiply_add(td::Matrix::load(left, {0, 16}), td::Matrix::load(staged, {0, 16, ColumnMajor}),
                             td::Matrix::fill(td::DType::F32, td::cast<float>(td::team_index())));
        const td::Matrix second =
            td::multiply_add(first.cast(td::DType::F16), td::Matrix::load(right, {0, 16, ColumnMajor}),
                             td::Matrix::fill(td::DType::F32, 0));
        const auto own = td::team_index() * 512;
        second.map([](const td::Value<>& x) { return -x; }).store(out, {own, 16, ColumnMajor});
        first.for_each([&](auto row, auto column, auto item) { out.store(own + 256 + 16 * row + column, item); });
      });
  const td::Buffer<float> out(device, 1024);
  stream.launch(kernel, 64, converted(stream, stream.upload(a), td::DType::F16),
                converted(stream, stream.upload(flipped), td::DType::F16), out);

  Floats expected;
  for (const float team : {0.0F, 1.0F}) {
    Floats first = product_of(a, b, 16);
    for (float& item : first) item += team;
    const Floats second = product_of(first, b, 16);
    for (std::size_t k = 0; k < 256; ++k) expected.push_back(-second[k % 16 * 16 + k / 16]);
    expected.insert(expected.end(), first.begin(), first.end());
  }
  EXPECT_TRUE(same_items(stream.download(out), expected));
}

TEST_P(Matrices, AsynchronousCopiesFillWithZerosPastTheEndAndTakeAnyAlignment) {
  const td::Kernel kernel("copies", {8}, [](const td::In<std::uint16_t>& in, const td::Out<std::uint16_t>& out) {
    const td::Shared<std::uint16_t> staged(48);
    td::copy_async(staged, 8 * td::local_index() + 1, in, 8 * td::local_index() + 7);
    td::commit_copies();
    td::wait_for_copies();
    td::barrier();
    td::for_({td::local_index(), 48, 8}, [&](const td::Value<>& k) { out.store(k, staged[k]); });
  });
  const std::vector<std::uint16_t> items = support::random_items<std::uint16_t>(40);
  for (const std::ptrdiff_t first : {0, 3}) {
    const td::Buffer<std::uint16_t> out(device, 48);
    stream.launch(kernel, 8, stream.upload(items).slice(first, 29), out);
    std::vector expected(items.begin() + first, items.begin() + first + 29);
    expected.resize(48);
    EXPECT_EQ(stream.download(out), expected);
  }
}

TEST(MatrixMistakes, AreRefusedAtTheirLine) {
  const auto refused = [](const std::string& words, std::uint32_t threads, const td::Body& body) {
    return throws<td::KernelError>(words, [&] { td::Kernel({}, "wrong", {threads}, body); });
  };
  EXPECT_TRUE(refused("copy_async: copies from a buffer to a Shared array", 32,
                      [] { td::copy_async(td::Shared<float>(4), 0, td::Shared<float>(4), 0); }));
  const auto half = [] { return td::Matrix::fill(td::DType::F16, 1); };
  const auto single = [] { return td::Matrix::fill(td::DType::F32, 1); };
  EXPECT_TRUE(refused("whole teams of 32 threads, not 48", 48, half));
  EXPECT_TRUE(refused("not f32, f16 and f32", 32, [&] { td::multiply_add(single(), half(), single()); }));
  EXPECT_TRUE(refused("load it again", 32, [&] { td::multiply_add(half(), td::MatrixVar(half()).get(), single()); }));
  EXPECT_TRUE(refused("depends on the if_ at matrix_test.cpp", 64,
                      [&] { td::if_(td::team_index() == 0, [&] { td::multiply_add(half(), half(), single()); }); }));
}

}  // namespace
}  // namespace matrix_test
