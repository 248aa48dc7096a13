// Each answer of ArrayLayout is compared with the positions that it stands for, on seeded random layouts.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "treadle/array/layout.hpp"

namespace {

using treadle::ArrayLayout;
using Positions = std::vector<std::int64_t>;

Positions listed(const ArrayLayout& layout) {
  Positions all = {layout.offset};
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    Positions next;
    for (const std::int64_t outer : all) {
      for (std::int64_t k = 0; k < layout.shape[axis]; ++k) next.push_back(outer + k * layout.strides[axis]);
    }
    all = next;
  }
  return all;
}

/// A slice of a transpose of `size` items in some shape. It is not empty.
ArrayLayout random_view(std::int64_t size, std::mt19937& random) {
  treadle::Shape shape;
  for (std::int64_t side = 2; side <= size && shape.size() < 3; side += 1 + static_cast<int>(random() % 2)) {
    if (size % side == 0) size /= shape.emplace_back(side);
  }
  shape.push_back(size);
  ArrayLayout layout = ArrayLayout::row_major(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::array<std::int64_t, 4> steps = {1, 1, 2, -1};
    if (random() % 2 == 0) layout.cut(axis, {.start = random() % shape[axis], .step = steps.at(random() % 4)});
  }
  const std::size_t other = random() % shape.size();
  std::swap(layout.shape[0], layout.shape[other]);
  std::swap(layout.strides[0], layout.strides[other]);
  return layout;
}

TEST(ArrayLayouts, MergingComposingAndInvertingKeepThePositions) {
  std::mt19937 random(1);
  int composed = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const ArrayLayout inner = random_view(720, random);
    const Positions positions = listed(inner);
    ASSERT_TRUE(inner.is_nested());
    ASSERT_EQ(listed(inner.merged()), positions);

    Positions ascending;
    for (const std::int64_t k : listed(inner.inverse())) ascending.push_back(positions.at(k));
    ASSERT_TRUE(std::ranges::is_sorted(ascending) && ascending.size() == positions.size());

    const ArrayLayout outer = random_view(inner.size(), random);
    if (const std::optional<ArrayLayout> both = outer.through(inner.merged())) {
      Positions expected;
      for (const std::int64_t k : listed(outer)) expected.push_back(positions.at(k));
      ASSERT_EQ(listed(*both), expected);
      ++composed;
    }
  }
  EXPECT_GT(composed, 400);
}

TEST(ArrayLayouts, ThoseThatAreCalledDisjointShareNoPosition) {
  std::mt19937 random(2);
  int disjoint = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const ArrayLayout a = random_view(120, random);
    const ArrayLayout b = random_view(120, random);
    if (!a.is_disjoint_from(b)) continue;
    const Positions own = listed(a);
    const std::set taken(own.begin(), own.end());
    for (const std::int64_t position : listed(b)) ASSERT_FALSE(taken.contains(position));
    ++disjoint;
  }
  EXPECT_GT(disjoint, 100);
}

}  // namespace
