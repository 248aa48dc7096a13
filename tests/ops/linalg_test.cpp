// What the Python tests of linear algebra cannot reach: a device without f64, and a browser's compiler.
#include "support/devices.hpp"

namespace {

DEVICE_SUITE(LinearAlgebraOnArrays);

TEST_P(LinearAlgebraOnArrays, ASingularMatrixIsToldFromAnIllConditionedOne) {
  const td::Array a = td::asarray<float>({1, 1, 3, 3, 1, 1, 1, 1 + 0x1p-23}, td::Shape{2, 2, 2}, device);
  EXPECT_EQ(td::linalg::det(a).to_vector<float>(), (std::vector<float>{0, 0x1p-23}));
  EXPECT_THROW(td::linalg::inv(a[0]), td::linalg::LinAlgError);
  EXPECT_FLOAT_EQ(td::linalg::inv(a[1]).at({1, 1}).item<float>(), 0x1p23);
}

TEST_P(LinearAlgebraOnArrays, SquaresAndProductsMayLeaveTheRangeOfF32) {
  const td::Array x = td::asarray<float>({3e30, 4e30, 3e-30, 4e-30}, td::Shape{2, 2}, device);
  const std::vector<float> norms = td::linalg::vector_norm(x, 1).to_vector<float>();
  EXPECT_FLOAT_EQ(norms[0], 5e30);
  EXPECT_FLOAT_EQ(norms[1], 5e-30);
  EXPECT_FLOAT_EQ(td::average(x[0], {}, x[0]).mean.item<float>(), 25e30 / 7);
  EXPECT_FLOAT_EQ(td::corrcoef(x, {.type = td::float32}).at({0, 1}).item<float>(), 1);
}

TEST_P(LinearAlgebraOnArrays, LeastSquaresWorksInF64WhateverTheDeviceHas) {
  // The values are whole and below 2^24, so the line fits exactly.
  const td::Array x = td::arange(0, 8000, 1, td::float32, device);
  const td::Array design = td::stack({td::ones_like(x), x}, 1);
  const td::linalg::LeastSquares fit = td::linalg::lstsq(design, 2020 + 2020 * x);
  EXPECT_EQ(fit.x.to_vector<float>(), (std::vector<float>{2020, 2020}));
  EXPECT_EQ(fit.rank.item<std::int64_t>(), 2);
  EXPECT_EQ(fit.x.place(), x.place());
  EXPECT_EQ(td::astype(td::polyfit(x, 2020 + 2020 * x, 1), td::float32).to_vector<float>(),
            (std::vector<float>{2020, 2020}));
  EXPECT_NEAR(td::matmul(td::linalg::pinv(design), design).at({0, 0}).item<float>(), 1, 1e-4);
}

}  // namespace
