#include <algorithm>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace print_test {
namespace {

using Lines = std::vector<std::string>;

DEVICE_SUITE(Printing);

td::Stream printing_to(const std::string& device, Lines& lines) {
  return td::Stream(
      support::open_device(device, {.on_print = [&](const std::string& line) { lines.push_back(line); }}));
}

TEST_P(Printing, GivesEachTypesValueInEachThreadsOrderAndLeavesTheTextAlone) {
  Lines lines;
  td::Stream own = printing_to(GetParam(), lines);
  const td::Kernel talk("talk", {4}, [](const td::Value<float>& x) {
    const auto i = td::global_index();
    td::if_(i < 2, [&] {
      td::print("{}: {} {} {} {}", i, i == 1, -td::cast<std::int8_t>(i), td::cast<td::Half>(x),
                td::cast<std::int64_t>(x) << 40);
      td::print("{}: {{%s \"*/\\ {}}}", i, x);
    });
  });
  own.launch(talk, 4, -2.5F);
  EXPECT_EQ(lines, Lines());
  own.synchronize();
  std::ranges::stable_sort(lines, {}, [](const std::string& line) { return line[0]; });
  EXPECT_EQ(lines, (Lines{"0: false 0 -2.5 -2199023255552", "0: {%s \"*/\\ -2.5}", "1: true -1 -2.5 -2199023255552",
                          "1: {%s \"*/\\ -2.5}"}));
}

TEST_P(Printing, WorksInAPlanAndBesideAFailedCheck) {
  Lines lines;
  td::Stream own = printing_to(GetParam(), lines);
  const td::Param number(0);
  const td::Buffer<std::int32_t> out(own.device(), 1);
  const td::Plan plan(own.device(), [&](td::Stream& recorder) {
    td::KernelCall("tell").with(out, number).launch(recorder, 1, {1}, [&] {
      td::print("got {}", number.get());
      td::check(number.get() < 2, "too large");
      out.store(0, number.get());
    });
  });
  plan.replay(own, {{number, 1}});
  EXPECT_EQ(own.download(out)[0], 1);
  plan.replay(own, {{number, 2}});
  EXPECT_TRUE(support::throws<td::ExecutionError>("too large", [&] { own.synchronize(); }));
  EXPECT_EQ(lines, (Lines{"got 1", "got 2"}));
}

TEST_P(Printing, CountsTheLinesThatDoNotFit) {
  Lines lines;
  td::Stream own = printing_to(GetParam(), lines);
  own.launch(td::Kernel("flood", [] { td::print("{} {}", td::global_index(), td::local_index()); }), 1 << 17);
  own.synchronize();
  ASSERT_EQ(lines.size(), (1 << 16) + 1);
  EXPECT_EQ(lines.back(), "(65536 more lines did not fit)");
}

td::Kernel teller() {
  return {"teller", {1}, [](const td::Out<std::int32_t>& out, const td::Value<std::int32_t>& number) {
            td::print("{}", number);
            td::check(number >= 0, "negative");
            out.store(0, number);
          }};
}

TEST_P(Printing, LosesNoFailureWhenTheReceiverThrows) {
  td::Stream own(
      support::open_device(GetParam(), {.on_print = [](const std::string& line) { throw std::range_error(line); }}));
  const td::Buffer<std::int32_t> out(own.device(), 1);
  own.launch(teller(), 1, out, -1);
  EXPECT_THROW(own.synchronize(), std::range_error);
  EXPECT_TRUE(support::throws<td::ExecutionError>("negative", [&] { own.download(out); }));
}

TEST_P(Printing, NeedsMemoryForOneLogOnly) {
  unsigned lines = 0;
  td::Stream own(
      support::open_device(GetParam(), {.memory_limit = 3 << 19, .on_print = [&](const std::string&) { ++lines; }}));
  const td::Buffer<std::int32_t> out(own.device(), 1);
  for (int k = 0; k < 5; ++k) own.launch(teller(), 1, out, k);
  own.synchronize();
  EXPECT_EQ(lines, 5);
}

TEST_P(Printing, GivesEveryLineOfAPlanThatTwoStreamsReplay) {
  Lines lines;
  td::Stream own = printing_to(GetParam(), lines);
  td::Stream other(own.device());
  const td::Kernel chatter("chatter", [] { td::print("{}", td::local_index()); });
  const td::Plan plan(own.device(), [&](td::Stream& recorder) { recorder.launch(chatter, 4096); });
  for (int k = 0; k < 10; ++k) {
    plan.replay(own);
    plan.replay(other);
    own.synchronize();
    other.synchronize();
  }
  EXPECT_EQ(lines.size(), 20 * 4096);
}

TEST(PrintMistakes, AreRefusedAtTheirLine) {
  const auto refused = [](const std::string& words, const td::Body& body) {
    return support::throws<td::KernelError>(words, [&] { td::Kernel({}, "wrong", {}, body); });
  };
  EXPECT_TRUE(refused("print: the text has 2 places for 1 values", [] { td::print("{} {}", 1); }));
  EXPECT_TRUE(refused("print_test.cpp:", [] { td::print("{0}", 1); }));
  EXPECT_TRUE(refused("written twice", [] { td::print("}"); }));
}

}  // namespace
}  // namespace print_test
