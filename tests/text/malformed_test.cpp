#include "base/text.hpp"
#include "support/checks.hpp"
#include "text/samples.hpp"

namespace malformed_test {
namespace {

using support::throws;

/// The declarations start on line 6. With none, the code starts on line 9.
std::string kernel_text(const std::string& declarations, const std::string& code) {
  return "tir 1\nkernel \"k\"\nworkgroup threads 32\nargument buffer f32\nmemory m = buffer f32 argument 0\n" +
         declarations + "body {\n%i: index = global_index\n%t: u32 = local_index\n" + code + "}\n";
}

testing::AssertionResult refused(const std::string& text, const std::string& words) {
  return throws<td::KernelError>("dir/k.tir:" + words, [&] { td::Kernel::parse(text, "dir/k.tir"); });
}

std::string repeated(const std::string& piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(MalformedTir, NamesThePlaceOfAFaultInTheHeading) {
  const Cases cases = {{"", "1:1: expected 'tir 2'"},
                       {"tir 0\n", "1:5: expected the version"},
                       {"tir 1\nkernel \"k\n", "2:8: the string does not end"},
                       {"tir 1\nkernel \"a\\q\"\n", "2:10: the escapes"},
                       {"tir 1\nkernel \"a\\x4\"\n", "2:10: the escapes"},
                       {"tir 1\r\nkernel \xe2\x80\x9ck\n", "2:8: the byte 0xe2"},
                       {"tir 1\nkernel \"k\"\nworkgroup threads 2000\nbody {\n}", "3:1: a workgroup has 1 to 1024"},
                       {"tir 1\nkernel \"k\"\nworkgroup threads 8 rows 0\nbody {\n}", "3:1: 0 rows in 1 layers"},
                       {kernel_text("", "") + "tir 1\n", "10:1: expected the end of the file"}};
  for (const auto& [text, words] : cases) EXPECT_TRUE(refused(text, words)) << text;
  EXPECT_TRUE(throws<td::UnsupportedError>("text:1:5: this is version 3 of the .tir format",
                                           [] { td::Kernel::parse("tir 3 \xff"); }));
}

TEST(MalformedTir, NamesThePlaceOfAFaultInADeclaration) {
  const Cases cases = {{"argument buffer index", "6:1: no buffer holds uindex"},
                       {"argument tensor f32 rank 4000000000", "6:1: a tensor has at most 32 axes"},
                       {"argument scalar f32 struct \"S\"", "6:1: only a buffer holds structs"},
                       {"argument scalar float", "6:17: expected a type"},
                       {"memory m = shared f32 count 1", "6:8: expected a name that no other memory has"},
                       {"memory n = buffer f32 argument 1", "6:1: there is no buffer 1"},
                       {"memory n = buffer u8 argument 0", "6:1: buffer 0 of the arguments is f32, not u8"},
                       {"memory n = buffer f32 argument 0", "6:1: buffer 0 has a memory already"},
                       {"memory n = shared f32 count 0", "6:1: an array in a kernel holds 1 to 16777216"},
                       {"memory n = local f64 count 2305843009213693952", "6:1: an array in a kernel holds 1 to"},
                       {"memory n = table u8 [1, 256]", "6:25: expected a value of u8 but found '256'"},
                       {"parameter p = u32 argument 0", "6:1: there is no scalar 0"},
                       {"parameter p = u32 size 9", "6:1: only the compiler makes such a parameter"}};
  for (const auto& [line, words] : cases) EXPECT_TRUE(refused(kernel_text(line + "\n", ""), words)) << line;
}

TEST(MalformedTir, NamesThePlaceOfAFaultInTheCode) {
  const Cases cases = {
      {"%a: u32 = plus %t, %t", "9:11: expected an operation but found 'plus'"},
      {"%a: u32 = add %t, %a", "9:1: add: an operand is not in scope"},
      {"%a: u32 = add %t, %b", "9:19: expected the name of an earlier value"},
      {"  %a: u32 = add %t, %i", "9:3: add: expected u32 but got uindex"},
      {"%a: u32 = add %t", "9:1: add: takes 2 operands, not 1"},
      {"add %t, %t", "9:1: add gives a value"},
      {"%a: f16 = constant 70000", "9:20: expected a value of f16"},
      {"%a: u8 = constant 0x100", "9:19: expected a value of u8"},
      {"%a: f32 = local_index", "9:1: local_index: has the type u32, not f32"},
      {"%a: u32 = dispatch_index", "9:1: dispatch_index: only the compiler makes this"},
      {"%a: u32 = input 0", "9:1: input: belongs in a function"},
      {"%a: f32 = load m, %t", "9:1: load: buffer memory takes an index of type uindex or i64, not u32"},
      {"%a: f32x3 = load m, %i", "9:1: load: cannot have 3 lanes"},
      {"%a: u32 = atomic_add m, %i, %t", "9:1: atomic_add: the memory holds f32, not u32"},
      {"%a: u64 = address m, %i unchecked\n%b: u64 = not %a", "10:1: not: an address serves only"},
      {"barrier rare", "9:9: expected the end of the line but found 'rare'"},
      {"break_", "9:1: break_() is not inside a loop"},
      {"loop_ {", "11:1: expected an operation or '}' but found the end of the file"}};
  for (const auto& [code, words] : cases) EXPECT_TRUE(refused(kernel_text("", code + "\n"), words)) << code;
}

TEST(MalformedTir, NamesADivergentBarrierByItsPlaceInTheFile) {
  const std::string text =
      kernel_text("file f = \"a.cpp\"\n", "%c: bool = cast %t\nif_ %c { @ f:1:1\n  barrier @ f:2:1\n}\n");
  EXPECT_TRUE(refused(text, "12:3: barrier() depends on the if_ at k.tir:11"));
}

TEST(MalformedTir, IsRefusedAtOncePastEachLimit) {
  const auto nested = [](std::size_t levels) {
    return kernel_text("", "%c: bool = cast %t\n" + repeated("if_ %c {\n", levels) + repeated("}\n", levels));
  };
  EXPECT_NO_THROW(td::Kernel::parse(nested(48)));
  EXPECT_TRUE(refused(nested(100000), "58:1: branches and loops nest more than 48 deep"));
  EXPECT_TRUE(refused(kernel_text("", repeated("barrier\n", 1 << 20)), "1048583:1: a kernel has at most 1048576"));
  EXPECT_TRUE(refused(kernel_text(repeated("argument scalar u8\n", 1024), ""), "1029:1: a kernel has at most 1024"));
  EXPECT_TRUE(throws<td::KernelError>("at most 64 MiB", [] { td::Kernel::load("/dev/zero"); }));
}

void nest(unsigned levels) {
  if (levels > 0) td::if_(td::local_index() < levels, [&] { nest(levels - 1); });
}

td::Kernel with_returns(unsigned count) {
  return {"returns", [&](const td::InOut<std::uint32_t>& items) {
            for (unsigned k = 0; k < count; ++k) td::if_(items[k] == 0, [] { td::return_(); });
            items.store(0, 1);
          }};
}

TEST(Nesting, IsLimitedInTracedKernelsToo) {
  EXPECT_NO_THROW(td::Kernel("deep", [] { nest(48); }));
  EXPECT_TRUE(throws<td::KernelError>("nest more than 48 deep", [] { td::Kernel("deep", [] { nest(1000000); }); }));
  EXPECT_TRUE(throws<td::KernelError>("a level for each return_()", [] { with_returns(10000); }));
  EXPECT_NO_THROW(td::source_of(with_returns(100), td::Dialect::Cuda));
  EXPECT_TRUE(throws<td::UnsupportedError>("which WGSL does not allow",
                                           [] { td::source_of(with_returns(100), td::Dialect::StandardWgsl); }));
}

TEST(MalformedTir, CannotExhaustTheStackOrTheClockWithALongChain) {
  std::string code = "%n: index = size m\n%x0: bool = less %i, %n\n%y0: bool = cast %t\n%m0: index = cast %t\n";
  constexpr unsigned links = 100000;
  for (unsigned k = 1; k <= links; ++k) {
    code += td::concat("%y", k, ": bool = and %x", k - 1, ", %y", k - 1, "\n%x", k, ": bool = and %y", k, ", %x", k - 1,
                       "\n%m", k, ": index = min %m", k - 1, ", %m", k < 2 ? 0 : k - 2, "\n");
  }
  code += td::concat("%c: bool = less %i, %m", links, "\nif_ %x", links, " {\nif_ %c {\n%j: index = workgroup_index\n",
                     "%v: f32 = load m, %j\nstore f32 m, %i, %v\n}\n}\n");
  EXPECT_NO_THROW(td::source_of(td::Kernel::parse(kernel_text("", code)), td::Dialect::Cuda));
}

TEST(MalformedTir, FieldsThatNoTextCanSpellAreCheckedInBuiltCode) {
  const auto refuses = [](const td::ir::Node& node, const std::string& words) {
    td::ir::Function code;
    code.nodes = {node};
    code.body = {0};
    return throws<td::KernelError>(words, [&] { td::Kernel{code}; });
  };
  EXPECT_TRUE(refuses({.op = td::ir::Op::Constant, .type = td::DType::Bool, .immediate = 2}, "too many bits"));
  EXPECT_TRUE(refuses({.op = td::ir::Op::Barrier, .immediate = 2}, "no such choice"));
  EXPECT_TRUE(refuses({.op = td::ir::Op::Return, .immediate = 1}, "takes no immediate"));
}

}  // namespace
}  // namespace malformed_test
