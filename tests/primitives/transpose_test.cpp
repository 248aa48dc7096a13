#include "primitives/any_type.hpp"

namespace {

DEVICE_SUITE(Transpose);

void expect_transposed(td::Stream& stream, const std::vector<td::DType>& types, std::size_t rows, std::size_t columns) {
  std::vector<any_type::Column> values;
  std::vector<td::Buffer<>> inputs;
  std::vector<td::Buffer<>> outputs;
  for (const td::DType type : types) {
    values.push_back(any_type::random_edge_values(type, rows * columns, values.size()));
    inputs.push_back(numbers::upload(stream, values.back(), type));
    outputs.push_back(td::Buffer<>(stream.device(), type, rows * columns + 1).slice(1));
  }
  td::transpose(stream, td::Source::zip(inputs), rows, columns, td::Sink::zip(outputs));
  for (std::size_t which = 0; which < types.size(); ++which) {
    any_type::Column expected(rows * columns);
    for (std::size_t k = 0; k < expected.size(); ++k) expected[k % columns * rows + k / columns] = values[which][k];
    EXPECT_TRUE(any_type::holds(stream, outputs[which], expected));
  }
}

TEST_P(Transpose, MovesMatricesOfAnyShape) {
  const std::vector<std::pair<std::size_t, std::size_t>> shapes = {{0, 5}, {1, 1},   {3, 700}, {700, 7},
                                                                   {8, 8}, {32, 64}, {33, 31}, {65, 130}};
  for (const auto& [rows, columns] : shapes) expect_transposed(stream, {td::DType::I16}, rows, columns);
}

TEST_P(Transpose, TakesSmallerSquaresForWideTuples) {
  expect_transposed(stream, {td::DType::U64, td::DType::I64, td::DType::Bool}, 35, 49);
}

TEST(TransposeOnTheInterpreter, MovesEveryType) {
  td::Stream stream(support::test_device("interpreter"));
  expect_transposed(stream, any_type::all, 35, 49);
}

TEST(TransposeOnTheInterpreter, RefusesAWrongShapeAndWorkInPlace) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<int> items(stream.device(), 12);
  EXPECT_TRUE(support::throws<td::ArgumentError>("12 items are not a matrix of 5 by 2",
                                                 [&] { td::transpose(stream, items, 5, 2, items); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("overlaps", [&] { td::transpose(stream, items, 3, 4, items); }));
}

}  // namespace
