// What the Python tests of decompositions and sparse matrices cannot reach: the checker, and a browser's limits.
#include "support/devices.hpp"

namespace decompositions_test {
namespace {

class Decompositions : public testing::Test {
 protected:
  td::Device device = support::open_unrecorded("interpreter_checking", {});

  /// A few items off a dominant diagonal, so that few sweeps are needed.
  td::Array nearly_diagonal(std::int64_t count, std::int64_t side) const {
    std::vector<float> items(count * side * side);
    for (std::int64_t k = 0; k < count * side; ++k) {
      const std::int64_t first = k / side * side * side;
      const std::int64_t row = k % side;
      const std::int64_t column = (5 * k + 1) % side;
      items[first + row * side + column] = items[first + column * side + row] = 0.01F;
    }
    for (std::int64_t k = 0; k < count * side; ++k) items[k * side + k % side] = static_cast<float>(1 + k % side);
    return td::asarray(items, td::Shape{count, side, side}, device);
  }

  static void expect_near(const td::Array& a, const td::Array& b) {
    const std::vector<float> ours = a.to_vector<float>();
    const std::vector<float> expected = b.to_vector<float>();
    ASSERT_EQ(ours.size(), expected.size());
    for (std::size_t k = 0; k < ours.size(); ++k) ASSERT_NEAR(ours[k], expected[k], 1e-3) << k;
  }

  static void expect_factors_to_give(const td::Array& a) {
    const auto [values, vectors] = td::linalg::eigh(a);
    expect_near(td::matmul(vectors * td::expand_dims(values, -2), td::matrix_transpose(vectors)), a);
    const auto [u, s, vh] = td::linalg::svd(a);
    expect_near(td::matmul(u * td::expand_dims(s, -2), vh), a);
    const auto [q, r, order] = td::linalg::pivoted_qr(a);
    expect_near(td::matmul(q, r), td::take_along_axis(a, td::expand_dims(order, -2), -1));
    const td::Array l = td::linalg::cholesky(a);
    expect_near(td::matmul(l, td::matrix_transpose(l)), a);
    expect_near(td::matmul(a, td::linalg::solve(a, l)), l);
  }
};

TEST_F(Decompositions, NoTeamOfAnySizeRaces) {
  expect_factors_to_give(nearly_diagonal(5, 7));
  expect_factors_to_give(nearly_diagonal(2, 30));
  expect_factors_to_give(nearly_diagonal(1, 91));
}

TEST_F(Decompositions, TeamsFitABrowsersWorkgroupMemoryAndNeedNoSubgroups) {
  device = support::open_unrecorded("webgpu_standard", {});
  const td::Array a = nearly_diagonal(2, 30);
  std::vector<float> expected(60);
  for (std::size_t k = 0; k < expected.size(); ++k) expected[k] = static_cast<float>(1 + k % 30);
  expect_near(td::linalg::eigvalsh(a), td::asarray(expected, device));
}

TEST_F(Decompositions, ASparseSystemWithOneLongRowIsSolvedWithoutRaces) {
  constexpr std::int32_t side = 2500;
  std::vector<std::int32_t> indices(2 * side - 1);
  std::vector<std::int32_t> indptr(side + 1);
  for (std::int32_t k = 0; k < 2 * side - 1; ++k) indices[k] = k < side ? k : k - side + 1;
  for (std::int32_t row = 1; row <= side; ++row) indptr[row] = side + row - 1;
  const td::sparse::Csr a = td::sparse::csr(td::asarray(std::vector<float>(indices.size(), 2), device),
                                            td::asarray(indices, device), td::asarray(indptr, device), side);
  std::vector<float> sums(side, 2);
  sums[0] = 2 * side;
  const td::Array ones = td::asarray(std::vector<float>(side, 1), device);
  const auto product = [&](const td::Array& x) { return td::sparse::matmul(a, x); };
  EXPECT_EQ(product(ones).to_vector<float>(), sums);
  const td::sparse::Solution solution = td::sparse::gmres(product, product(ones), {}, 5);
  EXPECT_EQ(solution.info, 0);
  EXPECT_LE(td::linalg::norm(product(solution.x - ones)).item<float>(), 2e-5 * sums[0]);
}

}  // namespace
}  // namespace decompositions_test
