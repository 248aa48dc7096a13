#include <numeric>

#include "lang/numbers.hpp"

namespace bits_test {
namespace {

using numbers::Exact;
using numbers::Wide;

DEVICE_SUITE(Integers);

/// Bit `k` of the result is `bit(k)`.
Wide from_bits(int width, const std::function<Wide(int)>& bit) {
  Wide result = 0;
  for (int k = 0; k < width; ++k) result |= (bit(k) & 1) << k;
  return result;
}

/// In the order of traced_results(), before they wrap.
std::vector<Wide> expected_results(td::DType type, Wide a, Wide b, Wide offset, Wide count) {
  const int width = static_cast<int>(td::bits_of(type));
  const Wide highest = (Wide{1} << (td::is_signed(type) ? width - 1 : width)) - 1;
  const Wide lowest = td::is_signed(type) ? -highest - 1 : 0;
  const int turn = static_cast<int>(b & (width - 1));
  const int first = static_cast<int>(offset < 0 ? width : std::min<Wide>(offset, width));
  const int end = static_cast<int>(count < 0 ? width : std::min<Wide>(first + count, width));
  const Wide extension = td::is_signed(type) && end > first ? a >> (end - 1) : 0;
  const auto size = [](Wide x) { return static_cast<std::uint64_t>(x < 0 ? -x : x); };
  const std::uint64_t divisor = std::gcd(size(a), size(b));
  return {from_bits(width, [&](int k) { return a >> (width - 1 - k); }),
          from_bits(width, [&](int k) { return a >> ((k + width - turn) % width); }),
          from_bits(width, [&](int k) { return a >> ((k + turn) % width); }),
          from_bits(width, [&](int k) { return first + k < end ? a >> (first + k) : extension; }),
          from_bits(width, [&](int k) { return k >= first && k < end ? b >> (k - first) : a >> k; }),
          std::clamp(a + b, lowest, highest),
          std::clamp(a - b, lowest, highest),
          divisor,
          divisor == 0 ? 0 : size(a) / divisor * size(b),
          size(a - b)};
}

td::Tuple traced_results(const td::Tuple& in) {
  const td::Value<>& a = in[0];
  const td::Value<>& b = in[1];
  return {td::reverse_bits(a),
          td::rotate_left(a, b),
          td::rotate_right(a, b),
          td::extract_bits(a, in[2], in[3]),
          td::insert_bits(a, b, in[2], in[3]),
          td::saturating_add(a, b),
          td::saturating_subtract(a, b),
          td::gcd(a, b),
          td::lcm(a, b),
          td::absolute_difference(a, b)};
}

TEST_P(Integers, FunctionsAgreeWithWideArithmetic) {
  using enum td::DType;
  for (const td::DType type : {I8, U8, I16, U16, I32, U32, I64, U64}) {
    const std::vector<Exact> edges = numbers::edge_values(type);
    std::vector<std::vector<Exact>> columns = numbers::all_pairs(edges);
    const unsigned width = td::bits_of(type);
    columns.resize(4);
    for (std::size_t row = 0; row < columns[0].size(); ++row) {
      columns[2].push_back(row % 5 == 0 ? edges[row / 5 % edges.size()] : row % (width + 1));
      columns[3].push_back(row % 7 == 0 ? edges[row / 7 % edges.size()] : row / 3 % (width + 3));
    }
    const auto results =
        numbers::evaluate(stream, type, columns, [](const td::Tuple& in) { return traced_results(in); });
    for (std::size_t row = 0; row < results.size(); ++row) {
      const auto input = [&](int k) { return static_cast<Wide>(columns[k][row]); };
      const std::vector<Wide> expected = expected_results(type, input(0), input(1), input(2), input(3));
      for (std::size_t k = 0; k < expected.size(); ++k) {
        ASSERT_EQ(results[row][k], numbers::wrapped(expected[k], k + 1 == expected.size() ? td::bits_type(type) : type))
            << "function " << k << " of " << td::name_of(type) << " " << columns[0][row] << ", " << columns[1][row]
            << ", " << columns[2][row] << ", " << columns[3][row];
      }
    }
  }
}

TEST_P(Integers, LiteralsAndIndicesAreOperandsToo) {
  const auto results = numbers::evaluate(stream, td::DType::I32, {{-12}}, [](const td::Value<std::int32_t>& x) {
    const td::Value<std::uint32_t> distance = td::absolute_difference(30, x);
    const td::Value<td::Index> index = td::cast<td::Index>(distance);
    return td::Tuple{distance,
                     td::gcd(x, 18),
                     td::rotate_right(distance, -1),
                     td::extract_bits(x, 2, 3),
                     td::saturating_subtract(5, index),
                     td::lcm(distance, index + 21),
                     td::insert_bits(index, 3, 0, 2)};
  });
  EXPECT_EQ(results[0], (std::vector<Exact>{42, 6, 84, -3, -37, 126, 43}));
}

}  // namespace
}  // namespace bits_test
