// Float arithmetic is evaluated as written, though WebGPU's drivers would rearrange it.
#include <cmath>

#include "base/lists.hpp"
#include "lang/numbers.hpp"
#include "support/checks.hpp"

namespace float_order_test {
namespace {

using enum td::DType;
using numbers::Exact;
using V = const td::Value<>&;

DEVICE_SUITE(FloatOrder);

std::vector<td::DType> wide_floats(const td::Target& target) {
  return target.has_f64 ? std::vector{F32, F64} : std::vector{F32};
}

TEST_P(FloatOrder, SumsAndProductsAreNotReassociated) {
  for (const td::DType type : wide_floats(target)) {
    const Exact large = type == F32 ? 0x1p100 : 0x1p1000;
    const auto results = numbers::evaluate(stream, type, {{large}, {1}}, [](V a, V b) {
      return td::Tuple{(a + b) - a, (b + 0x1p60) - 0x1p60, (a * a) / a, a * 0x1p60 * 0x1p-60, td::cast(a + b > a, F32)};
    });
    EXPECT_EQ(results[0], (std::vector<Exact>{0, 0, INFINITY, INFINITY, 0})) << td::name_of(type);
  }
}

TEST_P(FloatOrder, AProductIsRoundedBeforeItIsAdded) {
  const auto results =
      numbers::evaluate(stream, F32, {{1 + 0x1p-12}, {1 + 0x1p-11}}, [](V a, V b) { return a * a - b; });
  EXPECT_EQ(results[0][0], 0);
}

TEST_P(FloatOrder, AnF16IsRoundedBeforeTheNextOperation) {
  // Ties to even among normal and subnormal numbers, and on each side of zero and of infinity.
  const std::vector<std::pair<Exact, Exact>> roundings = {{1 + 0x1p-11, 1},
                                                          {1 + 0x3p-11, 1 + 0x1p-9},
                                                          {1 + 0x1p-11 + 0x1p-23, 1 + 0x1p-10},
                                                          {-2 + 0x1p-11, -2},
                                                          {0x1p-25, 0},
                                                          {0x1.000002p-25, 0x1p-24},
                                                          {-0x3p-25, -0x1p-23},
                                                          {0x1p-14 - 0x1p-25, 0x1p-14},
                                                          {65520 - 0x1p-8, 65504},
                                                          {-65520, -INFINITY},
                                                          {0x1p120, INFINITY},
                                                          {INFINITY, INFINITY},
                                                          {NAN, NAN}};
  const auto given = td::map_list(roundings, [](const auto& rounding) { return rounding.first; });
  const auto results = numbers::evaluate(stream, F32, {given, std::vector<Exact>(given.size(), 1)}, [](V a, V one) {
    const td::Value<> half = td::cast(a, F16);
    return td::Tuple{half, td::cast(half, F32), td::cast(half * td::cast(one, F16), F32)};
  });
  for (std::size_t k = 0; k < given.size(); ++k) {
    for (const Exact result : results[k]) {
      EXPECT_TRUE(numbers::identical(result, roundings[k].second)) << given[k] << " gave " << result;
    }
  }
}

TEST_P(FloatOrder, AKahanSumCompensates) {
  const auto results = numbers::evaluate(stream, F32, {{0.1F}, {20000}}, [](V item, V count) {
    td::Var<float> sum(0);
    td::Var<float> lost(0);
    td::for_(0, td::cast<std::uint32_t>(count), [&](V) {
      const td::Value<> corrected = item - lost;
      const td::Value<> next = sum + corrected;
      lost = (next - sum) - corrected;
      sum = next;
    });
    return sum.get();
  });
  EXPECT_EQ(results[0][0], static_cast<float>(20000.0 * 0.1F));
}

TEST_P(FloatOrder, OperandsThatOnlyTheDriverSeesThroughAreNotFolded) {
  for (const td::DType type : {F16, F32}) {
    const auto results = numbers::evaluate(stream, type, {{INFINITY}, {1}}, [&](V a, V b) {
      // A driver knows that these are 0 and `a`, and the passes do not.
      const td::Value<> bits = td::bitcast(b, td::bits_type(type));
      const td::Value<> zero = td::bitcast(bits ^ (bits | bits), type);
      const td::Value<> again = td::bitcast(td::bitcast(a, bits.type()) ^ bits ^ bits, type);
      const td::Value<> chosen = td::select(b > 0, 0, b);
      return td::Tuple{
          a * zero, zero / zero, a - again, a / again, a + -a, a * chosen, a * td::cast(bits - bits, type)};
    });
    for (const Exact result : results[0]) EXPECT_TRUE(std::isnan(result)) << td::name_of(type) << " " << result;
  }
}

TEST_P(FloatOrder, QuotientsAndRootsThatAreWholeNumbersAreExact) {
  std::vector<Exact> wholes;
  for (int k = 1; k <= 60; ++k) wholes.push_back(k * k % 4093);
  const auto pairs = numbers::all_pairs(wholes);
  // Without a fused multiply-add, a GPU's own rounding is all that there is.
  const bool is_exact = target.has_shortcuts || device.properties().kind != td::DeviceKind::Gpu;
  for (const td::DType type : wide_floats(target)) {
    const auto results = numbers::evaluate(
        stream, type, pairs, [](V a, V b) { return td::Tuple{a * b / b, a * 49 / 49, a * 3 / 3, td::sqrt(a * a)}; });
    for (std::size_t k = 0; k < results.size(); ++k) {
      const auto whole = static_cast<double>(pairs[0][k]);
      ASSERT_TRUE(support::near_items(results[k], std::vector(4, whole), 0, is_exact ? 0 : 0x1p-21)) << k;
    }
  }
}

TEST_P(FloatOrder, OpaqueAndStrictlyHoldInsideRelaxed) {
  const auto results = numbers::evaluate(stream, F32, {{1e8}, {1}}, [](V a, V b) {
    return td::relaxed([&] {
      td::Tuple values = {td::opaque(a + b) - a, a * b + a};
      values.push_back(td::bitcast<float>(td::opaque(td::bitcast<std::uint32_t>(td::opaque(a + b)))) - a);
      td::strictly([&] { values.push_back((b + a) - a); });
      return values;
    });
  });
  EXPECT_EQ(results[0], (std::vector<Exact>{0, 2e8, 0, 0}));
}

TEST(RelaxedFloats, AreSavedWithTheKernelAndHideNothingFromTheDriver) {
  const auto scaled = [](const td::InOut<float>& x) { x.store(0, (x[0] + 1) * 3); };
  const td::Kernel relaxed("scaled", [&](const td::InOut<float>& x) { td::relaxed([&] { scaled(x); }); });
  const td::Kernel loaded = td::Kernel::parse(relaxed.text());
  EXPECT_EQ(td::ir::digest_of(loaded.code()), td::ir::digest_of(relaxed.code()));

  const auto hides = [](const td::Kernel& kernel) {
    bool found = false;
    const auto look = [&](std::string_view, const td::ir::Function& code) {
      found |= code.any_node([](const td::ir::Node& node) { return node.op == td::ir::Op::Opaque; });
    };
    td::Stream stream(support::open_device("webgpu", {.on_pass = look}));
    stream.launch(kernel, 1, stream.upload(std::vector{1.0F}));
    return found;
  };
  EXPECT_FALSE(hides(loaded));
  EXPECT_TRUE(hides(td::Kernel("scaled", scaled)));
}

}  // namespace
}  // namespace float_order_test
