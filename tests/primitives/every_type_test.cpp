#include <algorithm>
#include <numeric>

#include "primitives/any_type.hpp"
#include "support/devices.hpp"

namespace every_type_test {
namespace {

using any_type::Column;
using any_type::Exact;

class EveryType : public testing::TestWithParam<td::DType> {
 protected:
  static constexpr std::size_t size = 8200;

  td::DType type = GetParam();
  td::Stream stream{support::test_device("interpreter")};
  td::Buffer<> results{stream.device(), type, size};
  Column values = any_type::random_edge_values(type, size);
};

INSTANTIATE_TEST_SUITE_P(Of, EveryType, testing::ValuesIn(any_type::all),
                         [](const auto& instance) { return std::string(td::name_of(instance.param)); });

TEST_P(EveryType, IsReducedAndScanned) {
  // So few ones add up exactly in every type but bool, whose sum is "or".
  for (std::size_t k = 0; k < size; ++k) values[k] = k % 71 == 5 ? 1 : 0;
  const td::Buffer<> items = numbers::upload(stream, values, type);
  std::inclusive_scan(values.begin(), values.end(), values.begin(),
                      [&](Exact a, Exact b) { return type == td::DType::Bool ? std::max(a, b) : a + b; });
  td::reduce(stream, items, results.slice(0, 1));
  EXPECT_TRUE(any_type::holds(stream, results.slice(0, 1), {values.back()}));
  td::inclusive_scan(stream, items, results);
  EXPECT_TRUE(any_type::holds(stream, results, values));
}

TEST_P(EveryType, IsSelected) {
  const td::Counted kept = td::select(stream, numbers::upload(stream, values, type),
                                      [&](const td::Value<>& value) { return value != td::cast(0, type); });
  std::erase(values, 0);
  EXPECT_TRUE(any_type::holds(stream, kept.count.on_device().value(), {static_cast<Exact>(values.size())}));
  EXPECT_TRUE(any_type::holds(stream, kept.items.slice(0, values.size()), values));
}

TEST_P(EveryType, IsSorted) {
  td::sort(stream, numbers::upload(stream, values, type), results);
  std::ranges::stable_sort(values, any_type::precedes);
  EXPECT_TRUE(any_type::holds(stream, results, values));
}

TEST_P(EveryType, IsSortedDescending) {
  td::sort(stream, numbers::upload(stream, values, type), results, {.descending = true});
  std::ranges::stable_sort(values, [](Exact a, Exact b) { return any_type::precedes(b, a); });
  EXPECT_TRUE(any_type::holds(stream, results, values));
}

}  // namespace
}  // namespace every_type_test
