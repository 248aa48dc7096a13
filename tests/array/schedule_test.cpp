#include "array/schedule/schedule.hpp"

#include <algorithm>

#include "array/fixture.hpp"

namespace {

using td::lazy::Schedule;
using Op = td::lazy::Instruction::Op;

class Schedules : public support::OnArrays {
 protected:
  std::shared_ptr<const Schedule> schedule_of(const td::Array& array) const {
    const auto lock = td::lazy::lock_graph();
    return td::lazy::schedule({array.node()}, td::lazy::Form::Any, device.properties().target, true).steps;
  }

  static std::ptrdiff_t count_of(Op op, const td::lazy::FusedProgram& program) {
    return std::ranges::count(program.instructions, op, &td::lazy::Instruction::op);
  }
};
INSTANTIATE_TEST_SUITE_P(, Schedules, testing::ValuesIn(support::device_names()),
                         [](const auto& instance) { return support::test_suffix(instance.param); });

TEST_P(Schedules, GraphsThatDifferOnlyInDataAndNumbersShareOne) {
  const td::Array first = total(times(upload({1, 2, 3}), number(2)));
  const td::Array second = total(times(upload({4, 5, 6}), number(10)));
  EXPECT_EQ(schedule_of(first), schedule_of(second));
  EXPECT_NE(schedule_of(first), schedule_of(total(times(upload({1, 2}), number(2)))));
  EXPECT_EQ(read(first), Values{12});
  EXPECT_EQ(read(second), Values{150});
}

TEST_P(Schedules, AnOperandThatComesTwiceIsAnotherGraph) {
  const td::Array x = upload({1, 2});
  const td::Array y = upload({10, 20});
  EXPECT_EQ(read(plus(x, x)), (Values{2, 4}));
  EXPECT_EQ(read(plus(x, y)), (Values{11, 22}));
}

TEST_P(Schedules, AnIntermediateIsStoredOnlyWhileItIsHeld) {
  td::Array sums = running(upload({1, 2, 3}));
  const td::Array doubled = times(sums, number(2));
  EXPECT_EQ(schedule_of(doubled)->at(0).results.size(), 2U);
  sums = {};
  EXPECT_EQ(schedule_of(doubled)->at(0).results.size(), 1U);
}

TEST_P(Schedules, APendingReaderRunsBeforeAWriteInPlace) {
  for (const bool has_reader : {false, true, false}) {
    const td::ArrayRef x(upload(ramp(100)));
    const td::Array before = has_reader ? total(x) : td::Array();
    x.set({7}, 0);
    const auto steps = schedule_of(x);
    ASSERT_EQ(steps->size(), has_reader ? 2U : 1U);
    EXPECT_TRUE(steps->back().overwritten && !steps->back().needs_copy);
  }
}

TEST_P(Schedules, AStencilIsRewrittenAndItsBoundaryIsWrittenInPlace) {
  const td::ArrayRef u(upload(ramp(10'000)));
  u.set({td::Slice{1, -1}}, plus(u[td::Slice{2}], u[td::Slice{0, -2}]));
  u.set({0}, u[1]);
  u.set({-1}, u[-2]);
  const auto steps = schedule_of(u);
  ASSERT_EQ(steps->size(), 3U);
  EXPECT_FALSE(steps->at(0).overwritten);
  EXPECT_EQ(count_of(Op::Choose, steps->at(0).sources[0]), 1);
  EXPECT_TRUE(steps->at(1).overwritten && steps->at(2).overwritten && steps->at(2).joins_previous);
}

TEST_P(Schedules, AccessesShareTheirAxes) {
  const td::Array a = upload(ramp(6), {2, 3, 1});
  const td::Array b = upload(ramp(10), {2, 1, 5});
  const td::Array transposed = td::permute_dims(plus(a, b));
  const auto steps = schedule_of(plus(transposed, number(0)));
  EXPECT_EQ(count_of(Op::Coordinates, steps->at(0).sources[0]), 1);
  EXPECT_EQ(count_of(Op::Affine, steps->at(0).sources[0]), 2);
  EXPECT_EQ(read(transposed[4]), (Values{4, 12, 5, 13, 6, 14}));
}

}  // namespace
