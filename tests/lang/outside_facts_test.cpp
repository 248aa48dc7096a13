// operators_test.cpp works out what it expects by the rules that the interpreter follows too, and takes f16 and bf16
// through the library's own host types. These bit patterns come from NumPy 2.4.6, ml_dtypes 0.7.0 and Python's
// integers.
#include "support/devices.hpp"

namespace outside_facts_test {
namespace {

using enum td::DType;
using enum td::ir::Op;
using Bits = std::vector<std::uint64_t>;

DEVICE_SUITE(OutsideFacts);

struct Facts {
  td::ir::Op op;
  td::DType from;
  td::DType to;
  Bits a;
  Bits b;
  Bits results;
};

std::vector<Facts> all_facts() {
  return {
      // NumPy and ml_dtypes: astype().
      {Cast,
       F32,
       F16,
       {0x3f801000, 0x3f803000, 0x3f801001, 0x477fefff, 0x477ff000, 0x33000000, 0x33000347, 0xb3c00000, 0x387fe000,
        0x3dcccccd},
       {},
       {0x3c00, 0x3c02, 0x3c01, 0x7bff, 0x7c00, 0, 1, 0x8002, 0x400, 0x2e66}},
      {Cast,
       F64,
       F16,
       {0x3ff0020000001000, 0x3ff005fffffff000, 0x3e60000000000080, 0xfe37e43c8800759c},
       {},
       {0x3c01, 0x3c01, 1, 0xfc00}},
      {Cast,
       F32,
       BF16,
       {0x3f808000, 0x3f818000, 0x3f808001, 0x7f7f7e82, 0x7f7f825c, 0xbdcccccd, 0x7f800000},
       {},
       {0x3f80, 0x3f82, 0x3f81, 0x7f7f, 0x7f80, 0xbdcd, 0x7f80}},
      {Cast,
       F16,
       F32,
       {1, 0x3ff, 0xfbff, 0x2e66, 0xfc00},
       {},
       {0x33800000, 0x387fc000, 0xc77fe000, 0x3dccc000, 0xff800000}},
      {Cast, F16, BF16, {3, 0x3c04, 0x3c0c, 0x7bff}, {}, {0x3440, 0x3f80, 0x3f82, 0x4780}},
      {Cast, BF16, F16, {0x4780, 0x3300, 0x33c0, 0xbdcd}, {}, {0x7c00, 0, 2, 0xae68}},
      {Cast,
       F64,
       F32,
       {0x3ff0000010000000, 0x3ff0000030000000, 0x3ff0000010000001, 0x47effffff0000000, 0x3fb999999999999a},
       {},
       {0x3f800000, 0x3f800002, 0x3f800001, 0x7f800000, 0x3dcccccd}},
      {Cast, I32, F16, {0x801, 0x803, 0xffffeffe, 0xffef, 0xfff0}, {}, {0x6800, 0x6802, 0xec00, 0x7bff, 0x7c00}},
      {Cast, I16, BF16, {0x101, 0x103, 0x8001}, {}, {0x4380, 0x4382, 0xc700}},
      {Cast,
       U32,
       F32,
       {0x1000001, 0x1000003, 0xffffffff, 0x80000081},
       {},
       {0x4b800000, 0x4b800002, 0x4f800000, 0x4f000001}},
      {Cast,
       I64,
       F32,
       {0x1000001000000000, 0x1000001000000001, 0x8000000000000000, 0xfffffefffffd0000},
       {},
       {0x5d800000, 0x5d800001, 0xdf000000, 0xd3800002}},
      {Cast,
       U64,
       F64,
       {0x20000000000001, 0x20000000000003, 0xffffffffffffffff, 0x8000000000000401},
       {},
       {0x4340000000000000, 0x4340000000000002, 0x43f0000000000000, 0x43e0000000000001}},
      {Cast, I8, U64, {0x80, 0xff, 0x7f}, {}, {0xffffffffffffff80, 0xffffffffffffffff, 0x7f}},
      {Cast, U64, I16, {0x10000008001, 0xffffffffffffffff}, {}, {0x8001, 0xffff}},
      // Python: math.trunc() of the float, held to the type's range; 0 for NaN.
      {Cast,
       F32,
       I8,
       {0x42ffcccd, 0x43000000, 0xc300e666, 0xc3010000, 0xbf666666, 0x7fc00000},
       {},
       {0x7f, 0x7f, 0x80, 0x80, 0, 0}},
      {Cast, F16, U8, {0x5bfc, 0x5c00, 0xbc00, 0x7c00}, {}, {0xff, 0xff, 0, 0xff}},
      {Cast, BF16, I16, {0x46ff, 0x4700, 0xc701, 0xc020}, {}, {0x7f80, 0x7fff, 0x8000, 0xfffe}},
      {Cast,
       F32,
       I32,
       {0x4effffff, 0x4f000000, 0xcf000001, 0xff800000, 0x7fc00000},
       {},
       {0x7fffff80, 0x7fffffff, 0x80000000, 0x80000000, 0}},
      {Cast, F32, U32, {0x4f7fffff, 0x4f800000, 0xbf000000, 0x4f000000}, {}, {0xffffff00, 0xffffffff, 0, 0x80000000}},
      {Cast,
       F64,
       I32,
       {0x41dfffffffe00000, 0xc1e0000000100000, 0x41dfffffffa00000},
       {},
       {0x7fffffff, 0x80000000, 0x7ffffffe}},
      {Cast,
       F32,
       I64,
       {0x5effffff, 0x5f000000, 0xdf000000, 0xd01502f9},
       {},
       {0x7fffff8000000000, 0x7fffffffffffffff, 0x8000000000000000, 0xfffffffdabf41c00}},
      {Cast,
       F64,
       U64,
       {0x43efffffffffffff, 0x43f0000000000000, 0x43e0000000000000, 0xbff0000000000000, 0x7ff8000000000000},
       {},
       {0xfffffffffffff800, 0xffffffffffffffff, 0x8000000000000000, 0, 0}},
      // NumPy and ml_dtypes: +, * and rint().
      {Add,
       F16,
       F16,
       {0x3c00, 0x3c01, 0x2e66, 0x7bff},
       {0x1000, 0x1000, 0x3266, 0x4c00},
       {0x3c00, 0x3c02, 0x34cc, 0x7c00}},
      {Multiply,
       F16,
       F16,
       {0x3c01, 0x2e66, 0xdcb0, 0x400},
       {0x3e00, 0x34cd, 0x5cb0, 0x34cd},
       {0x3e02, 0x27ae, 0xfc00, 0x133}},
      {Rint, F16, F16, {0x3e00, 0x4100, 0xc300, 0x57e8}, {}, {0x4000, 0x4000, 0xc400, 0x57e0}},
      {Add,
       BF16,
       BF16,
       {0x3f80, 0x3f81, 0x3dcd, 0x7f7e},
       {0x3b80, 0x3b80, 0x3e4d, 0x7cf1},
       {0x3f80, 0x3f82, 0x3e9a, 0x7f80}},
      {Multiply,
       BF16,
       BF16,
       {0x3f81, 0x3dcd, 0xc396, 0x3880},
       {0x3fc0, 0x3e9a, 0x4396, 0x3e9a},
       {0x3fc2, 0x3cf7, 0xc7b0, 0x379a}},
      {Rint, BF16, BF16, {0x3fc0, 0x4020, 0xc060, 0x42fd}, {}, {0x4000, 0x4000, 0xc080, 0x42fc}},
      // Python: a Fraction, truncated and wrapped, and 0 for a divisor of 0. NumPy: fmod(), << and >>. Python: a * b >>
      // width.
      {Divide, I8, I8, {0xf9, 7, 0x80, 0x7f, 5}, {2, 0xfe, 0xff, 0xa, 0}, {0xfd, 0xfd, 0x80, 0xc, 0}},
      {Remainder, I8, I8, {0xf9, 7, 0x80, 0x7f, 5}, {2, 0xfe, 0xff, 0xa, 0}, {0xff, 1, 0, 7, 0}},
      {ShiftLeft, I8, I8, {0xb3, 0x7d, 0xb3}, {3, 7, 5}, {0x98, 0x80, 0x60}},
      {ShiftRight, I8, I8, {0xb3, 0x7d, 0xb3}, {3, 7, 5}, {0xf6, 0, 0xfd}},
      {MultiplyHigh, I8, I8, {0xb3, 0x7d, 0xb3}, {0x7f, 0x7f, 0xe3}, {0xd9, 0x3e, 8}},
      {Divide,
       I32,
       I32,
       {0xfffffff9, 7, 0x80000000, 0x7fffffff, 5},
       {2, 0xfffffffe, 0xffffffff, 0xa, 0},
       {0xfffffffd, 0xfffffffd, 0x80000000, 0xccccccc, 0}},
      {Remainder,
       I32,
       I32,
       {0xfffffff9, 7, 0x80000000, 0x7fffffff, 5},
       {2, 0xfffffffe, 0xffffffff, 0xa, 0},
       {0xffffffff, 1, 0, 7, 0}},
      {ShiftLeft,
       I32,
       I32,
       {0xffffffb3, 0x7ffffffd, 0xffffffb3},
       {3, 0x1f, 0x11},
       {0xfffffd98, 0x80000000, 0xff660000}},
      {ShiftRight, I32, I32, {0xffffffb3, 0x7ffffffd, 0xffffffb3}, {3, 0x1f, 0x11}, {0xfffffff6, 0, 0xffffffff}},
      {MultiplyHigh,
       I32,
       I32,
       {0xffffffb3, 0x7ffffffd, 0xffffffb3},
       {0x7fffffff, 0x7fffffff, 0x80000063},
       {0xffffffd9, 0x3ffffffe, 0x26}},
      {Divide,
       I64,
       I64,
       {0xfffffffffffffff9, 7, 0x8000000000000000, 0x7fffffffffffffff, 5},
       {2, 0xfffffffffffffffe, 0xffffffffffffffff, 0xa, 0},
       {0xfffffffffffffffd, 0xfffffffffffffffd, 0x8000000000000000, 0xccccccccccccccc, 0}},
      {Remainder,
       I64,
       I64,
       {0xfffffffffffffff9, 7, 0x8000000000000000, 0x7fffffffffffffff, 5},
       {2, 0xfffffffffffffffe, 0xffffffffffffffff, 0xa, 0},
       {0xffffffffffffffff, 1, 0, 7, 0}},
      {ShiftLeft,
       I64,
       I64,
       {0xffffffffffffffb3, 0x7ffffffffffffffd, 0xffffffffffffffb3},
       {3, 0x3f, 0x21},
       {0xfffffffffffffd98, 0x8000000000000000, 0xffffff6600000000}},
      {ShiftRight,
       I64,
       I64,
       {0xffffffffffffffb3, 0x7ffffffffffffffd, 0xffffffffffffffb3},
       {3, 0x3f, 0x21},
       {0xfffffffffffffff6, 0, 0xffffffffffffffff}},
      {MultiplyHigh,
       I64,
       I64,
       {0xffffffffffffffb3, 0x7ffffffffffffffd, 0xffffffffffffffb3},
       {0x7fffffffffffffff, 0x7fffffffffffffff, 0x8000000000000063},
       {0xffffffffffffffd9, 0x3ffffffffffffffe, 0x26}},
      {Divide, U16, U16, {0xfff9, 7, 0xffff, 0xffff, 5}, {2, 0xfffe, 0xffff, 0xa, 0}, {0x7ffc, 0, 1, 0x1999, 0}},
      {Remainder, U16, U16, {0xfff9, 7, 0xffff, 0xffff, 5}, {2, 0xfffe, 0xffff, 0xa, 0}, {1, 7, 0, 5, 0}},
      {ShiftLeft, U16, U16, {0xffb3, 0xfffd, 0xffb3}, {3, 0xf, 9}, {0xfd98, 0x8000, 0x6600}},
      {ShiftRight, U16, U16, {0xffb3, 0xfffd, 0xffb3}, {3, 0xf, 9}, {0x1ff6, 1, 0x7f}},
      {MultiplyHigh, U16, U16, {0xffb3, 0xfffd, 0xffb3}, {0xffff, 0xffff, 0x63}, {0xffb2, 0xfffc, 0x62}},
      {Divide,
       U64,
       U64,
       {0xfffffffffffffff9, 7, 0xffffffffffffffff, 0xffffffffffffffff, 5},
       {2, 0xfffffffffffffffe, 0xffffffffffffffff, 0xa, 0},
       {0x7ffffffffffffffc, 0, 1, 0x1999999999999999, 0}},
      {Remainder,
       U64,
       U64,
       {0xfffffffffffffff9, 7, 0xffffffffffffffff, 0xffffffffffffffff, 5},
       {2, 0xfffffffffffffffe, 0xffffffffffffffff, 0xa, 0},
       {1, 7, 0, 5, 0}},
      {ShiftLeft,
       U64,
       U64,
       {0xffffffffffffffb3, 0xfffffffffffffffd, 0xffffffffffffffb3},
       {3, 0x3f, 0x21},
       {0xfffffffffffffd98, 0x8000000000000000, 0xffffff6600000000}},
      {ShiftRight,
       U64,
       U64,
       {0xffffffffffffffb3, 0xfffffffffffffffd, 0xffffffffffffffb3},
       {3, 0x3f, 0x21},
       {0x1ffffffffffffff6, 1, 0x7fffffff}},
      {MultiplyHigh,
       U64,
       U64,
       {0xffffffffffffffb3, 0xfffffffffffffffd, 0xffffffffffffffb3},
       {0xffffffffffffffff, 0xffffffffffffffff, 0x63},
       {0xffffffffffffffb2, 0xfffffffffffffffc, 0x62}},
  };
}

/// The bits of the result, from the bits of the operands.
td::Value<> result_of(const Facts& facts, const td::Value<>& a_bits, const td::Value<>& b_bits) {
  const td::Value<> a = bitcast(cast(a_bits, bits_type(facts.from)), facts.from);
  const td::Value<> b = bitcast(cast(b_bits, bits_type(facts.from)), facts.from);
  const auto result = [&] {
    if (facts.op == Cast) return cast(a, facts.to);
    return facts.b.empty() ? td::lang::unary(facts.op, a, {}) : td::lang::binary(facts.op, a, b, {});
  };
  return cast(bitcast(result(), bits_type(facts.to)), U64);
}

TEST_P(OutsideFacts, HoldOnTheDeviceAndWhenTheCompilerFolds) {
  std::vector<Facts> usable = all_facts();
  std::erase_if(usable, [&](const Facts& facts) { return !target.has_f64 && (facts.from == F64 || facts.to == F64); });
  Bits operands;
  for (const Facts& facts : usable) {
    for (std::size_t k = 0; k < facts.a.size(); ++k) {
      operands.insert(operands.end(), {facts.a[k], facts.b.empty() ? 0 : facts.b[k]});
    }
  }
  const td::Buffer<std::uint64_t> input = stream.upload(operands);
  const td::Buffer<std::uint64_t> output(device, operands.size());
  const auto body = [&] {
    std::size_t first = 0;
    for (const Facts& facts : usable) {
      td::if_(td::local_index() < facts.a.size(), [&] {
        const td::Value<> place = first + 2 * td::local_index();
        output.store(place, result_of(facts, input[place], input[place + 1]));
      });
      for (std::size_t k = 0; k < facts.a.size(); ++k, first += 2) {
        const td::Value<> folded = result_of(facts, td::Value<>(operands[first]), td::Value<>(operands[first + 1]));
        td::if_(td::local_index() == 0, [&] { output.store(first + 1, folded); });
      }
    }
  };
  stream.launch(td::Kernel({}, "outside_facts", {16}, body), 16);
  const Bits results = stream.download(output);
  std::size_t place = 0;
  for (const Facts& facts : usable) {
    for (std::size_t k = 0; k < 2 * facts.a.size(); ++k) {
      EXPECT_EQ(results[place++], facts.results[k / 2])
          << td::ir::info(facts.op).name << " from " << name_of(facts.from) << " to " << name_of(facts.to)
          << ", column " << k / 2 << (k % 2 == 0 ? "" : ", folded");
    }
  }
}

}  // namespace
}  // namespace outside_facts_test
