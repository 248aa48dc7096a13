#include <complex>

#include "lang/per_thread.hpp"

namespace variables_test {
namespace {

using namespace per_thread;
using Counter = td::Var<std::uint32_t>;

DEVICE_SUITE(Variables);

TEST_P(Variables, SwapAndExchangeActOnlyInTheThreadsThatReachThem) {
  const auto rows = run(stream, 4, 32, [](const Word& i, const Emit& emit) {
    Counter a(5);
    Counter b(2);
    td::if_(i % 2 == 1, [&] { std::swap(a, b); });
    emit(a);
    emit(b);
    emit(std::exchange(a, i));
    emit(a);
    // Euclid's algorithm, as people write it.
    Counter x(i * 6 + 6);
    Counter y(4);
    td::while_([&] { return y != 0; }, [&] { x = std::exchange(y, x % y); });
    emit(x);
  });
  EXPECT_TRUE(
      agree(rows, [](std::uint32_t i) -> Words { return i % 2 == 1 ? Words{2, 5, 2, i, 4} : Words{5, 2, 5, i, 2}; }));
}

TEST_P(Variables, KeepTheirStorageWhenAContainerMovesThem) {
  const auto rows = run(stream, 4, 32, [](const Word& i, const Emit& emit) {
    std::vector<Counter> counters;
    counters.reserve(3);
    for (std::uint32_t k = 0; k < 3; ++k) counters.emplace_back(k);
    td::if_(i >= 2, [&] {
      counters.reserve(100);
      std::ranges::rotate(counters, counters.begin() + 1);
    });
    for (const Counter& counter : counters) emit(counter);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) { return i >= 2 ? Words{1, 2, 0} : Words{0, 1, 2}; }));
}

TEST_P(Variables, IncrementAndDecrementAsInCpp) {
  const auto rows = run(stream, 3, 32, [](const Word& i, const Emit& emit) {
    Counter n(i + 10);
    emit(n++);
    emit(++n);
    emit(n--);
    emit(--n);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words { return {i + 10, i + 12, i + 12, i + 10}; }));
}

struct Nearest {
  float distance;
  std::uint32_t position;
};

TEST_P(Variables, HoldVectorsComplexNumbersAndRecords) {
  const auto rows = run(stream, 4, 32, [](const Word& i, const Emit& emit) {
    td::Var sum(td::Vector<std::uint32_t>{0, 100});
    td::Var other(td::Vector<std::uint32_t>{7, 8});
    td::Var z(td::Complex<float>{1, 0});
    td::Var best(td::Record<Nearest>().with(&Nearest::position, 99));
    td::for_(0, i, [&](const Word& k) {
      sum += td::Vector<std::uint32_t>{k, 1};
      z *= std::complex<float>(0, 2);
      best = best.get().with(&Nearest::position, k);
    });
    td::if_(i == 3, [&] { std::swap(sum, other); });
    emit(sum[0]);
    emit((other + sum)[1]);
    emit(z.get().real + 10);
    emit(best[&Nearest::position]);
  });
  EXPECT_EQ(rows, (std::vector<Words>{{0, 108, 11, 99}, {0, 109, 10, 0}, {1, 110, 6, 1}, {7, 111, 10, 2}}));
}

void expect_refused(const std::string& words, int line, const std::function<void(const td::InOut<int>&)>& body) {
  const auto trace = [&] { td::Kernel("assigns", body); };
  EXPECT_TRUE(support::throws<td::KernelError>(words, trace));
  EXPECT_TRUE(support::throws<td::KernelError>("variables_test.cpp:" + std::to_string(line) + ": ", trace));
}

TEST(OuterValues, AssignedInABranchAreRefusedAfterIt) {
  expect_refused("declare it as a Var", __LINE__ + 3, [](const td::InOut<int>& x) {
    td::Value<int> largest = x[0];
    const td::Value<int> next = x[1];
    td::if_(next > largest, [&] { largest = next; });
    x.store(0, largest);
  });
  expect_refused("would act for all threads", __LINE__ + 3, [](const td::InOut<int>& x) {
    td::Value<int> a = x[0];
    td::Value<int> b = x[1];
    td::if_(a > b, [&] { std::swap(a, b); });
    x.store(0, a);
  });
}

TEST(OuterValues, ThatWereEmptyOrNameVariablesAreRefusedToo) {
  expect_refused("declare it as a Var", __LINE__ + 3, [](const td::InOut<int>& x) {
    const td::Value<int> first = x[0];
    td::Value<int> found;
    td::if_(first > 0, [&] { found = first; });
    x.store(0, found);
  });
  expect_refused("would act for all threads", __LINE__ + 3, [](const td::InOut<int>& x) {
    td::TupleVar a({x[0]});
    td::TupleVar b({x[1]});
    td::if_(x[2] > 0, [&] { std::swap(a, b); });
    x.store(0, a.get()[0]);
  });
}

TEST(OuterValues, AssignedInALoopAreRefusedAtOnce) {
  expect_refused("would not reach the next iteration", __LINE__ + 2, [](const td::InOut<int>& x) {
    td::Value<int> n = x[0];
    td::while_([&] { return n > 0; }, [&] { n = n - 1; });
  });
  expect_refused("would not reach the next iteration", __LINE__ + 4, [](const td::InOut<int>& x) {
    td::Vector<int> v = {x[0], x[1]};
    td::for_(0, 9, [&](const Word& k) {
      x.store(k, v[0]);
      v = v + 1;
    });
  });
}

TEST_P(Variables, LeaveValuesFreeToBeRenamedWithinTheirOwnBlock) {
  const auto rows = run(stream, 4, 32, [](const Word& i, const Emit& emit) {
    Word scratch = i;
    Counter total(0);
    td::if_(i > 1, [&] {
      scratch = scratch * 2;
      total += scratch;
    });
    scratch = i + 1;
    td::for_(0, 2, [&](const Word& k) {
      Word own = scratch;
      own = own + k;
      total += own;
    });
    emit(total);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words { return {(i > 1 ? 2 * i : 0) + 2 * i + 3}; }));
}

}  // namespace
}  // namespace variables_test
