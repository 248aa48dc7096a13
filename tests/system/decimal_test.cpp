#include "base/decimal.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "support/checks.hpp"
#include "treadle/ir/scalar.hpp"

namespace decimal_test {
namespace {

using treadle::parse_decimal;

template <class Float, class Bits>
void expect_shortest_forms_read_back() {
  for (const Bits bits : support::random_items<Bits>(2000)) {
    const auto number = std::bit_cast<Float>(bits);
    const std::string text = treadle::Scalar(number).text();
    const std::optional<Float> read = parse_decimal<Float>(text);
    ASSERT_TRUE(read) << text;
    EXPECT_TRUE(std::isnan(number) ? std::isnan(*read) : std::bit_cast<Bits>(*read) == bits) << text;
  }
}

TEST(Decimal, ShortestFormsReadBackExactly) {
  expect_shortest_forms_read_back<float, std::uint32_t>();
  expect_shortest_forms_read_back<double, std::uint64_t>();
}

TEST(Decimal, TakesEachSpellingAndRoundsOnce) {
  EXPECT_EQ(parse_decimal<double>(".5"), 0.5);
  EXPECT_EQ(parse_decimal<double>("-12.E+2"), -1200);
  EXPECT_EQ(parse_decimal<double>("5e-324"), 0x1p-1074);
  EXPECT_EQ(parse_decimal<double>("0e99999999999999999999"), 0);
  EXPECT_EQ(parse_decimal<float>("-Infinity"), -INFINITY);
  EXPECT_TRUE(std::signbit(parse_decimal<float>("-0.0").value()));
  // Just above the middle of two floats, and through a double exactly on it.
  EXPECT_EQ(parse_decimal<float>("1.00000005960464477539062500001"), 1 + 0x1p-23F);
}

TEST(Decimal, RefusesWhatIsMalformedOrOutOfRange) {
  for (const char* text : {"", "-", ".", "+1", " 1", "1 ", "1,5", "1e", "1e+-2", "0x10", "--1", "infin", "1e39",
                           "1e-46", "1e99999999999999999999"}) {
    EXPECT_EQ(parse_decimal<float>(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace decimal_test
