#include "primitives/affine.hpp"

namespace laws_test {
namespace {

using enum td::DType;
using V = const td::Value<>&;
using support::throws;

DEVICE_SUITE(Laws);

std::string verdict(td::Stream& stream, const td::Monoid& monoid, const std::vector<td::Sample>& samples,
                    const td::LawOptions& options = {.trials = 512}) {
  const auto broken = td::find_broken_law(stream, monoid, samples, options);
  return broken ? broken->text() : "lawful";
}

TEST_P(Laws, HoldForTheBuiltInMonoids) {
  std::vector<td::DType> types = {Bool, I8, U16, I32, U64, F16, BF16, F32};
  if (target.has_f64) types.push_back(F64);
  for (const td::Monoid& monoid :
       {td::Monoid::sum(), td::Monoid::product(), td::Monoid::minimum(), td::Monoid::maximum()}) {
    EXPECT_EQ(verdict(stream, monoid, td::seeded_samples(types)), "lawful");
  }
  EXPECT_EQ(verdict(stream, td::Monoid::argmin(), td::seeded_samples({I16, U32})), "lawful");
  const std::vector<td::Sample> awkward = {{NAN, 3U},      {NAN, 1U},  {-INFINITY, 7U},
                                           {INFINITY, 2U}, {1.0F, 0U}, {1.0F, 9U}};
  EXPECT_EQ(verdict(stream, td::Monoid::argmax(), awkward), "lawful");
}

TEST_P(Laws, CatchSubtraction) {
  const td::Monoid subtraction({0}, [](V a, V b) { return a - b; });
  EXPECT_EQ(verdict(stream, subtraction, {{5}}),
            "not associative: for a = 5, b = 5, c = 5, f(f(a, b), c) is -5 but f(a, f(b, c)) is 5");
  EXPECT_TRUE(verdict(stream, subtraction, td::seeded_samples({F32})).starts_with("not associative"));
}

TEST_P(Laws, CatchAWrongIdentityOnEitherSide) {
  const td::Monoid maximum({0}, [](V a, V b) { return td::maximum(a, b); });
  EXPECT_EQ(verdict(stream, maximum, {{3}, {0}}), "lawful");
  EXPECT_EQ(verdict(stream, maximum, {{3}, {-2}}),
            "the identity is wrong: for a = -2, f(identity, a) is 0 but a is -2");
  const td::Monoid last({0}, [](V, V b) { return b; });
  EXPECT_EQ(verdict(stream, last, {{3}}), "the identity is wrong: for a = 3, f(a, identity) is 0 but a is 3");
}

TEST_P(Laws, CatchAFalseClaimOfCommutativity) {
  const std::vector<td::Sample> maps = td::seeded_samples({U32});
  EXPECT_EQ(verdict(stream, affine::monoid(), maps), "lawful");
  const td::Counterexample broken =
      td::find_broken_law(stream, affine::monoid().commutative(), maps).value_or(td::Counterexample());
  ASSERT_EQ(broken.law, td::Law::Commutativity);
  const auto a = static_cast<std::uint32_t>(broken.operands.at(0).at(0).bits);
  const auto b = static_cast<std::uint32_t>(broken.operands.at(1).at(0).bits);
  EXPECT_EQ(broken.left, td::Sample{affine::compose(a, b)});
  EXPECT_EQ(broken.right, td::Sample{affine::compose(b, a)});
  EXPECT_NE(broken.left, broken.right);
}

TEST_P(Laws, AllowFloatsOnlyTheirTolerance) {
  const std::vector<td::Sample> cancelling = {{1e8F}, {-1e8F}, {1.0F}};
  EXPECT_EQ(verdict(stream, td::Monoid::sum(), cancelling), "lawful");
  EXPECT_TRUE(verdict(stream, td::Monoid::sum(), cancelling, {.tolerance = 0}).starts_with("not associative"));
  const td::Monoid nearly({1e-4}, [](V a, V b) { return a + b; });
  EXPECT_TRUE(verdict(stream, nearly, {{1.0F}}).starts_with("the identity is wrong"));
  EXPECT_EQ(verdict(stream, nearly, {{1.0F}}, {.tolerance = 1e-3}), "lawful");
}

TEST(LawArguments, AreRefusedByName) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Monoid sum = td::Monoid::sum();
  EXPECT_TRUE(throws<td::ArgumentError>("no samples", [&] { verdict(stream, sum, {}); }));
  EXPECT_TRUE(throws<td::ArgumentError>("and another", [&] { verdict(stream, sum, {{1}, {1.0F}}); }));
  EXPECT_TRUE(throws<td::ArgumentError>("tolerance", [&] { verdict(stream, sum, {{1}}, {.tolerance = -1}); }));
  EXPECT_TRUE(throws<td::ArgumentError>("the identity has 1", [&] { verdict(stream, affine::monoid(), {{1U, 2U}}); }));
}

}  // namespace
}  // namespace laws_test
