#include "support/checks.hpp"
#include "support/devices.hpp"

namespace checker_test {
namespace {

using Items = td::InOut<std::uint32_t>;
using Array = td::Shared<std::uint32_t>;

/// What the checker says of two workgroups of 8 threads, on 16 items of which the first 12 have been written.
std::string verdict(const std::function<void(const Items&)>& body) {
  static const td::Device device("interpreter", {.checking = true});
  td::Stream stream(device);
  const td::Buffer<std::uint32_t> items(device, 16);
  stream.copy(items.slice(0, 12), stream.upload(std::vector(12, 1U)));
  try {
    stream.launch(td::Kernel("suspect", {8}, body), 16, items);
    stream.synchronize();
    return "sound";
  } catch (const td::ExecutionError& error) {
    return error.what();
  }
}

std::string here(const td::Where& where = td::Where::current()) {
  return "checker_test.cpp:" + std::to_string(where.line());
}

testing::AssertionResult says(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos ? testing::AssertionSuccess() : testing::AssertionFailure() << text;
}

TEST(Checker, NamesTheLineAndThreadOfAnAccessOutOfRange) {
  std::string line;
  const std::string text = verdict([&](const Items& items) { items.store(td::global_index() + 3, 1), line = here(); });
  EXPECT_TRUE(says(
      text,
      line +
          ": in kernel suspect, thread 5 of workgroup 1 writes item 16 of the kernel's buffer 1, which has 16 items"));
  EXPECT_EQ(verdict([](const Items& items) { items.clipped().store(td::global_index() + 3, 1); }), "sound");
}

TEST(Checker, FindsReadsOfUnwrittenMemoryOfEachKind) {
  EXPECT_TRUE(says(verdict([](const Items& items) { items.store(td::global_index(), items[td::global_index()] + 1); }),
                   "thread 4 of workgroup 1 reads item 12 of the kernel's buffer 1, which nothing has written"));
  EXPECT_TRUE(says(verdict([](const Items& items) { items.store(td::global_index(), Array(8).atomic_add(0, 1)); }),
                   "updates item 0 of a Shared array, which nothing"));
  EXPECT_TRUE(says(verdict([](const Items& items) {
                     const td::Local<std::uint32_t> own(2);
                     own.store(td::local_index() / 7, 1);
                     items.store(td::global_index(), own[0]);
                   }),
                   "thread 7 of workgroup 0 reads item 0 of a Local array"));
}

TEST(Checker, FindsAMissingBarrierOnEitherSideOfARead) {
  const auto exchange = [](bool before, bool after) {
    return verdict([=](const Items& items) {
      const Array shared(8);
      shared.store(td::local_index(), 1);
      if (before) td::shared_barrier();
      items.store(td::global_index(), shared[7 - td::local_index()]);
      if (after) td::shared_barrier();
      shared.store(td::local_index(), 2);
    });
  };
  EXPECT_EQ(exchange(true, true), "sound");
  EXPECT_TRUE(says(
      exchange(false, true),
      "reads item 7 of a Shared array, in a race with thread 7 of workgroup 0, which writes it at checker_test.cpp:"));
  EXPECT_TRUE(says(exchange(true, false), "writes item 0 of a Shared array, in a race with thread 7"));
}

TEST(Checker, KnowsWhatOrdersABuffer) {
  const auto hand_over = [](const td::Body& fence) {
    return verdict([&](const Items& items) {
      items.store(td::global_index(), 1);
      fence();
      td::check(items[td::global_index() ^ 1] == 1, "lost");
    });
  };
  EXPECT_EQ(hand_over([] { td::barrier(); }), "sound");
  EXPECT_TRUE(says(hand_over([] { td::shared_barrier(); }), "put a barrier() between them"));
  EXPECT_TRUE(says(verdict([](const Items& items) { items.store(td::local_index(), 1), td::barrier(); }),
                   "only atomics are safe between workgroups"));
  EXPECT_EQ(verdict([](const Items& items) { items.atomic_add(0, items[1]); }), "sound");
  EXPECT_TRUE(says(verdict([](const Items& items) { items.atomic_add(0, items[0]); }), "in a race"));
}

TEST(Checker, FindsAReadOfACopyThatHasNotArrived) {
  const auto staged = [](unsigned pending, bool joins) {
    return verdict([=](const Items& items) {
      const Array shared(32);
      td::copy_async(shared, 4 * td::local_index(), items, 0);
      td::commit_copies();
      td::barrier();
      td::wait_for_copies(pending);
      if (joins) td::barrier();
      td::check(shared[0] == 1, "lost");
    });
  };
  EXPECT_EQ(staged(0, true), "sound");
  EXPECT_TRUE(says(staged(1, true), "may still be writing"));
  EXPECT_TRUE(says(staged(0, false), "in a race with thread 0"));
}

TEST(Checker, FindsACopyThatDoesNotFitItsArray) {
  EXPECT_TRUE(says(verdict([](const Items& items) { td::copy_async(Array(30), 4 * td::local_index(), items, 0); }),
                   "writes item 31 of a Shared array, which has 30 items"));
  EXPECT_EQ(verdict([](const Items& items) { td::copy_async(Array(30).clipped(), 4 * td::local_index(), items, 0); }),
            "sound");
}

TEST(Checker, IsRefusedByOtherDevices) {
  EXPECT_TRUE(support::throws<td::ArgumentError>("for the interpreter", [] { td::Device("cpu", {.checking = true}); }));
}

}  // namespace
}  // namespace checker_test
