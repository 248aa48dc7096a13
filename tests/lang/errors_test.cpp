#include <array>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace errors_test {
namespace {

using Word = td::Value<std::uint32_t>;

Word thread() { return td::local_index(); }
td::Value<bool> diverges() { return td::local_index() < 5; }
void meet() { td::barrier(); }
constexpr int line_of_barrier = __LINE__ - 1;

std::string at_line(unsigned line) { return "errors_test.cpp:" + std::to_string(line); }

/// Expects the kernel to be refused with these words, and with the line that this call stands on.
void expect_refused(const std::string& words, const td::Body& body, const td::Where& where = td::Where::current()) {
  for (const std::string& part : {words, at_line(where.line())}) {
    EXPECT_TRUE(support::throws<td::KernelError>(part, [&] { td::Kernel("wrong", body); })) << at_line(where.line());
  }
}

template <class Condition>
concept FitsAHostIf = requires(const Condition& condition) { condition ? 1 : 0; };

static_assert(FitsAHostIf<bool> && FitsAHostIf<std::optional<int>>, "an explicit conversion is enough for an if");
static_assert(!FitsAHostIf<td::Value<bool>> && !FitsAHostIf<td::Value<>> && !FitsAHostIf<td::Var<bool>>);
static_assert(!FitsAHostIf<decltype(thread() < 5 && !diverges())>);
static_assert(!std::is_constructible_v<std::uint32_t, Word>, "nor can a traced value bound a host loop");
static_assert(!std::is_convertible_v<td::Value<float>, Word> && !std::is_convertible_v<td::In<float>, td::In<int>>);
static_assert(!std::is_convertible_v<td::In<float>, td::Out<float>>);

struct Pair {
  float first;
  std::array<float, 2> rest;
};

template <class Container, class Key = int>
concept TakesAssignment = requires(Container container, Key key) { container[key] = container[key]; };

static_assert(TakesAssignment<td::Tuple>);
static_assert(!TakesAssignment<td::InOut<float>> && !TakesAssignment<td::Shared<>>, "it would store nothing");
static_assert(!TakesAssignment<td::Vector<float>> && !TakesAssignment<td::InOut<Pair>>);
static_assert(!TakesAssignment<td::Record<Pair>, decltype(&Pair::first)>);
static_assert(!TakesAssignment<td::Record<Pair>, decltype(&Pair::rest)>);

TEST(KernelErrors, NameTheTypesThatDoNotFit) {
  expect_refused("expected u32 but got f32; convert it with cast()", [] { thread() + td::cast<float>(1); });
  expect_refused("the literal -1 is not a value of u32", [] { thread() * -1; });
  expect_refused("the literal 0.5 is not a value of u32", [] { 0.5 * thread(); });
  expect_refused("compare it with 0", [] { td::if_(thread(), [] {}); });
  expect_refused("sqrt: is not defined for u32", [] { td::sqrt(thread()); });
  expect_refused("is not defined for f32", [] { td::cast<float>(1) % 2; });
  expect_refused("differ in width", [] { td::bitcast<double>(thread()); });
  expect_refused("has no lane 2", [] { td::Vector<float>{1, 2}[2]; });
  expect_refused("'xq' is not made of the letters", [] { td::Vector<float>{1, 2}.swizzle("xq"); });
  expect_refused("has no lane 2", [] { td::Vector<float>{1, 2}.swizzle("z"); });
  const auto z = [] { return td::Complex<float>{1, 2}; };
  expect_refused("but got u32", [&] { z() * thread(); });
  expect_refused("vectors of 2 and 1 lanes", [] { td::dot(td::Vector<float>{1, 2}, td::Vector<float>{1}); });
}

TEST(KernelErrors, NameMisusedMemory) {
  expect_refused("the index is f32", [] { td::Local<float>(4)[td::cast<float>(1)]; });
  expect_refused("a run is 1, 2, 4, 8 or 16 items, not 3", [] { td::Local<float>(4).load_run(0, 3); });
  expect_refused("items, not 0", [] { const td::Shared<float> empty(0); });
  expect_refused("needs 32- or 64-bit integers, not f32", [] { td::Shared<float>(4).atomic_or(0, 1); });
  expect_refused("needs 32- or 64-bit numbers, not f16", [] { td::Shared<td::Half>(4).atomic_add(0, 1); });
  expect_refused("needs a buffer or workgroup memory", [] { td::Local<int>(4).atomic_add(0, 1); });
  expect_refused("before it was allocated", [] { td::Buffer<float>()[0]; });
}

TEST(KernelErrors, NameMisusedControlFlow) {
  expect_refused("break_() is not inside a loop", [] { td::break_(); });
  expect_refused("the label 2 comes twice", [] { td::switch_(thread(), {{2, [] {}}, {{1, 2}, [] {}}}); });
  expect_refused("the step is 0", [] { td::for_({0, 4, 0}, [](const Word&) {}); });
  expect_refused("counts in 32- or 64-bit integers", [] { td::for_(0, td::cast<float>(4), [](const auto&) {}); });
  const auto interrupted = [] { return std::pair{td::if_(diverges(), [] {}), thread()}.first; };
  expect_refused("does not follow its if_()", [&] { interrupted().else_([] {}); });
}

TEST(KernelErrors, NameAValueOutsideItsScope) {
  Word kept;
  expect_refused("before it was given one", [&] { kept + 1; });
  const auto from_branch = [&] {
    td::if_(diverges(), [&] { kept = thread(); });
    return kept;
  };
  expect_refused("carry it out in a Var", [&] { from_branch() + 1; });
  expect_refused("of another kernel", [&] { kept + 1; });
  EXPECT_TRUE(support::throws<td::KernelError>("outside a kernel", thread));
}

TEST(KernelErrors, NameWhateverElseEscapes) {
  Word kept;
  const auto count = [&] { td::for_(0, 4, [&](const Word& counter) { kept = counter; }); };
  expect_refused("after its branch or loop has ended", [&] { count(), kept + 1; });
  const td::Body make = [&] { kept = thread(); };
  expect_refused("after its branch", [&] { td::if_(diverges(), make).else_([&] { kept + 1; }); });
  std::optional<td::Var<int>> variable;
  const td::Body declare = [&] { variable.emplace(0); };
  expect_refused("after its branch", [&] { td::if_(diverges(), declare), variable.value() += 1; });
}

TEST(KernelErrors, StopARunawayUnroll) {
  const auto forever = [](const td::Body& turn) {
    for (;;) turn();
  };
  expect_refused("roll a host loop into for_", [&] { forever([] { td::local_index(); }); });

  // Either of these would fill any memory if it were tried before it was refused.
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<std::uint32_t> out(stream.device(), 1);
  for (const std::uint32_t turns : {2000U, ~0U}) {
    const td::Range range = {0, turns, 1, td::Unroll::Always};
    const td::Kernel nest("nest", [&] {
      td::for_(range, [&](const Word& i) {
        td::for_(range, [&](const Word& j) { td::for_(range, [&](const Word& k) { out.store(i ^ j, k); }); });
      });
    });
    EXPECT_TRUE(support::throws<td::KernelError>("let the loop stay rolled", [&] { stream.launch(nest, 1); }));
  }
}

TEST(KernelErrors, AFunctionOfOneItemTakesNoCollective) {
  const auto synchronising = [](const Word&) { meet(); };
  EXPECT_TRUE(support::throws<td::KernelError>(at_line(line_of_barrier) + ": barrier belongs in a kernel",
                                               [&] { td::Function({td::DType::U32}, synchronising); }));
  expect_refused("takes 1 values but is called with 0", [&] { td::Function({}, synchronising); });
}

TEST(Uniformity, TheErrorNamesTheCallAndTheBranch) {
  expect_refused(at_line(line_of_barrier) + ": barrier() depends on the if_ at ", [] { td::if_(diverges(), meet); });
  expect_refused("depends on the for_", [] { td::for_(0, thread(), [](const Word&) { meet(); }); });
  expect_refused("threads of a workgroup", [] { td::if_(td::subgroup_index() == 0, meet); });
  expect_refused("threads of a workgroup", [] { td::if_(td::subgroup_any(diverges()), meet); });
  expect_refused("threads of a subgroup", [] { td::if_(diverges(), [] { td::subgroup_sum(thread()); }); });
  expect_refused("threads of a subgroup", [] { td::if_(diverges(), [] { td::subgroup_any(diverges()); }); });
  expect_refused("the index differs between threads", [] { td::Shared<float>(4).load_uniform(thread()); });
}

TEST(Uniformity, FollowsVariablesMemoryAndJumps) {
  const std::vector<td::Body> kernels = {
      [] {
        td::if_(diverges(), [] { td::return_(); });
        meet();
      },
      [] {
        td::loop_([] {
          meet();
          td::if_(diverges(), [] { td::break_(); });
        });
      },
      [] {
        td::Var<bool> flag(false);
        td::for_(0, 4, [&](const Word&) {
          td::if_(flag, meet);
          td::if_(diverges(), [&] { flag = true; });
        });
      },
      [] {
        const td::Shared<std::uint32_t> shared(1);
        shared.store(0, 1);
        td::if_(shared[0] == 1, meet);
      },
  };
  for (const td::Body& body : kernels) {
    EXPECT_TRUE(support::throws<td::KernelError>("barrier() depends on", [&] { td::Kernel("wrong", body); }));
  }
}

TEST(Uniformity, AcceptsWhatAllThreadsReach) {
  EXPECT_NO_THROW(td::Kernel("right", [](const td::In<std::uint32_t>& counts, const Word& limit) {
    td::if_(td::workgroup_index() > limit, [] { td::return_(); });
    td::if_(diverges(), [] {});
    td::for_(0, counts[td::workgroup_index()], [](const Word&) { meet(); });
    td::if_(td::subgroup_any(diverges()), [] { td::subgroup_sum(thread()); });
  }));
}

TEST(Uniformity, ALaterReturnOfSomeThreadsDoesNotSpoilAnEarlierOneOfAll) {
  EXPECT_NO_THROW(td::Kernel("right", [](const Word& limit) {
    td::for_(0, limit, [](const Word& turn) { td::if_(turn == 3, [] { td::return_(); }); });
    meet();
    td::if_(diverges(), [] { td::return_(); });
  }));
}

}  // namespace
}  // namespace errors_test
