// What the Python tests of the layers cannot reach: a browser's limits, and the compilers of CUDA and HIP. The expected
// values are plain array code on the interpreter, in f64.
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

class Layers : public support::OnDevice {
 protected:
  /// Multiples of 1/8 from -1 to 1, which every float type holds.
  static td::Array eighths(const td::Shape& shape) {
    const auto count = static_cast<std::size_t>(td::ArrayLayout::row_major(shape).size());
    std::vector<double> items = support::random_items<double>(count, count);
    for (double& item : items) item = std::round(item * 16 - 8) / 8;
    static const td::Device reference = support::open_unrecorded("interpreter", {});
    return td::asarray(items, shape, reference);
  }

  td::Array placed(const td::Array& x, td::ItemType type) const { return td::astype(x, type).to_device(device); }

  static testing::AssertionResult is_near(const td::Array& result, const td::Array& expected, double error) {
    return support::near_items(td::astype(result, td::float32).to_vector<float>(), expected.to_vector<double>(), error,
                               error);
  }
};
ON_EVERY_DEVICE(Layers);

TEST_P(Layers, CausalAttentionEndsAtTheLastKey) {
  const td::Array k = eighths({1, 1, 70, 24});
  const td::Array v = eighths({1, 1, 70, 8});
  for (const std::int64_t queries : {1, 19}) {
    const td::Array q = eighths({1, 2, queries, 24});
    const td::Array seen = td::tri(queries, 70, 70 - queries, td::bool_, q.place());
    const td::Array weights = td::nn::softmax(td::where(seen, td::matmul(q, td::matrix_transpose(k)) / 4, -1e9));
    const td::Array result =
        td::nn::attention(placed(q, td::float16), placed(k, td::float16), placed(v, td::float16), true, 0.25);
    EXPECT_TRUE(is_near(result, td::matmul(weights, v), 1e-3));
  }
}

TEST_P(Layers, ConvolutionAndPoolingMatchSlidingWindows) {
  // Only the form for tensor cores treats three channels differently.
  for (const std::int64_t channels :
       target.is_interpreted() || target.has_tensor_cores ? td::Shape{3, 8} : td::Shape{8}) {
    const td::Array x = eighths({1, 7, 6, channels});
    const td::Array weights = eighths({3, 3, channels, 16});
    const td::Array taps = td::sliding_window_view(td::pad(x, {0, 0, 1, 1, 1, 1, 0, 0}), {3, 3}, {1, 2});
    const td::Array images = placed(x, td::float16);
    // These sums are exact in f16.
    EXPECT_TRUE(is_near(td::nn::conv2d(images, placed(weights, td::float16), {1}, {1}),
                        td::tensordot(taps, weights, {4, 5, 3}, {0, 1, 2}), 0));
    EXPECT_TRUE(is_near(td::nn::avg_pool2d(images, {3}, td::Shape{1}, {1}), td::mean(taps, {4, 5}), 1e-3));
  }
}

TEST_P(Layers, WeightsOfSixteenLevelsSurviveFourBits) {
  td::Array w = td::minimum(eighths({40, 12}), 0.875);
  for (const std::int64_t group : {0, 32}) {
    w.set({group}, -1);
    w.set({group + 1}, 0.875);
  }
  td::nn::Quantized packed = td::nn::quantize(td::astype(w, td::float16), 4, 32);
  for (td::Array* part : {&packed.codes, &packed.scales, &packed.offsets}) *part = part->to_device(device);
  for (const std::int64_t rows : {1, 9}) {
    const td::Array x = eighths({rows, 40});
    EXPECT_TRUE(is_near(td::nn::quantized_matmul(placed(x, td::float16), packed), td::matmul(x, w), 0));
  }
}

TEST(LayersChecked, LanesWithoutSubgroupsAndNarrowGroupsHaveNoRaces) {
  const td::Device checker = support::open_unrecorded("interpreter", {.subgroup_size = 1, .checking = true});
  const auto ones = [&](const td::Shape& shape) { return td::ones(shape, td::float32, checker); };
  const td::Array heads = ones({1, 2, 70, 24});
  EXPECT_TRUE(support::near_items(td::nn::attention(ones({1, 2, 1, 24}), heads, heads).to_vector<float>(),
                                  std::vector(48, 1.0), 1e-6));
  EXPECT_EQ(td::nn::conv2d(ones({1, 4, 3, 6}), ones({3, 3, 2, 9}), {1}, {0}, {1}, 3).to_vector<float>(),
            std::vector(18, 18.0F));
}

}  // namespace
