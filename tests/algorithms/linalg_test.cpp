#include <random>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace linalg_test {
namespace {

using support::same_items;
using td::linalg::Matrices;

DEVICE_SUITE(LinearAlgebra);

/// Whole numbers, whose products are exact in any order.
std::vector<float> whole_numbers(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> items(count);
  for (float& item : items) item = static_cast<float>(random() % 5) - 2;
  return items;
}

std::vector<float> host_product(const std::vector<float>& a, const std::vector<float>& b, std::size_t depth) {
  const std::size_t columns = b.size() / depth;
  std::vector<float> c(a.size() / depth * columns);
  for (std::size_t k = 0; k < c.size(); ++k) {
    for (std::size_t inner = 0; inner < depth; ++inner)
      c[k] += a[k / columns * depth + inner] * b[inner * columns + k % columns];
  }
  return c;
}

void expect_product(td::Stream& stream, td::DType type, std::size_t rows, std::size_t depth, std::size_t columns) {
  const auto uploaded = [&](const std::vector<float>& items, std::size_t height) {
    const td::Buffer<> buffer(stream.device(), type, items.size());
    td::transform(stream, td::Source(stream.upload(items)).map([&](const td::Value<>& x) { return td::cast(x, type); }),
                  buffer);
    return Matrices::row_major(buffer, height, items.size() / height);
  };
  const std::vector<float> a = whole_numbers(rows * depth, 1);
  const std::vector<float> b = whole_numbers(depth * columns, 2);
  const td::Buffer<float> c(stream.device(), rows * columns);
  td::linalg::matrix_product(stream, uploaded(a, rows), uploaded(b, depth),
                             [&](const td::SinkItem& item) { c.store(item.rank, td::cast<float>(item.result[0])); });
  EXPECT_TRUE(same_items(stream.download(c), host_product(a, b, depth)));
}

void expect_products(td::Stream& stream) {
  expect_product(stream, td::DType::F32, 3, 301, 2);
  expect_product(stream, td::DType::F32, 67, 37, 68);
  expect_product(stream, td::DType::BF16, 72, 104, 24);
}

/// Solves a x = a 1 by LU, and then a a' x = a a' 1 by Cholesky.
void expect_solutions(td::Stream& stream, std::size_t side) {
  std::vector<float> a = whole_numbers(side * side, 3);
  for (std::size_t k = 0; k < side; ++k) a[k * side + (k + 20) % side] += 30;
  std::vector<float> flipped(a.size());
  for (std::size_t k = 0; k < a.size(); ++k) flipped[k] = a[k % side * side + k / side];
  const std::vector<float> ones(side, 1);
  const auto expect_ones = [&](const Matrices& lower, bool unit, const Matrices& upper, const td::Buffer<float>& x) {
    td::linalg::substitute(stream, lower, {.has_unit_diagonal = unit}, Matrices::row_major(x, side, 1));
    td::linalg::substitute(stream, upper, {.is_lower = false}, Matrices::row_major(x, side, 1));
    for (const float item : stream.download(x)) ASSERT_NEAR(item, 1, 1e-3);
  };

  const Matrices lu = Matrices::row_major(stream.upload(flipped), side, side).transposed();
  const td::Buffer<std::uint32_t> order(stream.device(), side);
  td::linalg::factor_lu(stream, lu, order, td::Buffer<std::uint32_t>(stream.device(), side));
  const std::vector<float> sums = host_product(a, ones, side);
  std::vector<float> exchanged;
  for (const std::uint32_t row : stream.download(order)) exchanged.push_back(sums.at(row));
  expect_ones(lu, true, lu, stream.upload(exchanged));

  const std::vector<float> square = host_product(a, flipped, side);
  const Matrices lower = Matrices::row_major(stream.upload(square), side, side).transposed();
  td::linalg::factor_cholesky(stream, lower);
  expect_ones(lower, false, lower.adjoint(), stream.upload(host_product(square, ones, side)));
}

TEST_P(LinearAlgebra, ProductsWithRaggedEdgesAreExact) { expect_products(stream); }

TEST_P(LinearAlgebra, FactorsSolveTheirSystem) { expect_solutions(stream, 41); }

TEST(LinearAlgebraOnTheInterpreter, NoKernelRacesOrStraysFromItsMatrix) {
  td::Stream stream(td::Device("interpreter", {.checking = true}));
  expect_products(stream);
  expect_solutions(stream, 71);
}

TEST(LinearAlgebraOnTheInterpreter, MatricesThatDoNotFitOrAlignAreRefused) {
  td::Stream stream(td::Device("interpreter"));
  const td::Buffer<float> items = stream.upload(whole_numbers(12, 4));
  const td::Buffer<float> result(stream.device(), 16);
  const Matrices a = Matrices::row_major(items, 3, 4);
  EXPECT_THROW(td::linalg::matrix_product(stream, a, a, result), td::ArgumentError);
  EXPECT_THROW(td::linalg::matrix_product(stream, a.block(1, 0, 3, 4), a.transposed(), result), td::ArgumentError);
  EXPECT_THROW(td::linalg::matrix_product(stream, a, a.transposed(), items), td::ArgumentError);
  EXPECT_THROW(td::linalg::factor_cholesky(stream, a), td::ArgumentError);
}

}  // namespace
}  // namespace linalg_test
